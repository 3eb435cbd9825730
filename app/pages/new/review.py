"""Keeping the form in step with the table, and saying what a search would be given."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, no_update

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.preparation import prepare
from srcore.tables.phrases import counted
from srcore.tables.recipe import Split
from srcore.tables.roles import assign_roles

from . import balance_form, bars_form, ids, recipe_form, settings_form, sources, task_form
from .fields import note_items, worded
from .recipe_form import COLUMN_FIELDS
from .task_form import POSITIVE, TASK

_VALUES = (*COLUMN_FIELDS, ids.INPUTS, TASK, POSITIVE)


@callback(
    output={
        "values": {name: Output(name, "value") for name in _VALUES},
        "options": {name: Output(name, "data") for name in COLUMN_FIELDS},
        "range_options": Output(ids.part("range-column", ALL), "data"),
        "no_groups": Output(ids.GROUP, "disabled"),
        "offered": Output(ids.OFFERED, "data"),
        "cards": Output(ids.CARDS_RECIPE, "data"),
        "task": task_form.OUTPUTS,
        "weights": Output(balance_form.WANTED, "data"),
        "bars": bars_form.OUTPUTS,
        "summary": Output(ids.SUMMARY, "children"),
        "notes": Output(ids.NOTES, "children"),
        "error": Output(ids.ERROR, "children"),
    },
    inputs={
        "opened": Input(ids.OPENED, "data"),
        "form": recipe_form.form(Input),
        "buttons": [Input(each, "n_clicks") for each in (ids.ALL_INPUTS, ids.NO_INPUTS, bars_form.TAKE)],
        "seeds": settings_form.SEED_INPUTS,
        "cards": State(ids.CARDS_RECIPE, "data"),
        "loss": State(task_form.LOSS, "value"),
    },
)
def review(
    opened: dict[str, Any] | None, form: dict[str, Any], buttons: Any, seeds: Any, cards: Any, loss: str
) -> Any:
    if opened is None:
        return no_update
    typed = dict(form)
    shown: dict[str, Any] = dict.fromkeys(("summary", "notes", "error", "weights"))
    shown |= {"cards": no_update, "task": dict.fromkeys(task_form.OUTPUTS, no_update)}
    shown["bars"] = bars_form.offer(None)
    names: list[str] = []
    try:
        table = sources.opened_table(opened)
        typed = recipe_form.fitted_to(table, form)
        names = [*table.names, *filter(None, map(str.strip, typed["derived-name"]))]
        typed[ids.OFFERED] = typed[ids.OFFERED] or {
            "columns": list(table.names),
            "inputs": None,
            "target": typed[ids.TARGET],
        }
        recipe = recipe_form.recipe_from(typed)
        roles = assign_roles(table, recipe)
        if ctx.triggered_id == bars_form.TAKE and (bars := roles.offered_bars(recipe)):
            typed[ids.SIGMA], recipe = bars, replace(recipe, sigma=bars)
            roles = assign_roles(table, recipe)
        task, typed[POSITIVE], shown["task"] = task_form.settled(roles, recipe, loss)
        typed[TASK] = task or ""
        shown["bars"] = bars_form.offer(None if typed[POSITIVE] else roles.offered_bars(recipe))
        # With a task, the default target could be another column.
        target = roles.target.name if task or typed[POSITIVE] else recipe.target
        recipe = replace(recipe, target=target, task=task, positive=typed[POSITIVE])
        if (
            drawn := json.dumps([opened, replace(recipe, target=roles.target.name, balance=False).to_json()])
        ) != cards:
            shown["cards"] = drawn
        if ctx.triggered_id in (ids.ALL_INPUTS, ids.NO_INPUTS):
            typed[ids.INPUTS] = None if ctx.triggered_id == ids.ALL_INPUTS else []
        recipe = recipe_form.with_inputs(recipe, roles, typed)
        typed[ids.TARGET] = roles.target.name
        typed[ids.INPUTS] = list(roles.default_inputs if recipe.inputs is None else recipe.inputs)
        typed[ids.OFFERED] = {
            "columns": list(table.names),
            "inputs": list(roles.default_inputs),
            "target": roles.target.name,
        }
        seed = settings_form.seed_from(seeds)
        dataset, _ = prepare(table, replace(recipe, balance=False), seed)
        summary = _summary(dataset) + " · error bars" * bool(recipe.sigma) + " · balanced" * recipe.balance
        shown |= {"summary": summary, "notes": note_items(dataset.notes)}
        shown["weights"] = json.dumps([opened, recipe.to_json(), seed]) if recipe.balance else None
    except UserError as error:
        shown["error"] = worded(error)
        if form[ids.OFFERED] and typed[ids.INPUTS] is None:
            shown["cards"] = None
    return shown | {
        "values": {name: no_update if typed[name] == form[name] else typed[name] for name in _VALUES},
        "options": {name: _offer(names, typed[name]) for name in COLUMN_FIELDS},
        "range_options": [_offer(names, chosen) for chosen in typed["range-column"]],
        "no_groups": typed[ids.SPLIT] != Split.GROUPS,
        "offered": typed[ids.OFFERED],
    }


def _offer(names: Iterable[str], chosen: str | list[str] | None) -> list[str]:
    """A choice stays on offer even if it names no column, so that the error about it makes sense."""
    return list(dict.fromkeys([*names, *([chosen] if isinstance(chosen, str) else chosen or [])]))


def _summary(dataset: Dataset) -> str:
    held_out = int(dataset.held_out.sum())
    inputs, rows = counted(len(dataset.inputs), "input"), counted(len(dataset.y) - held_out, "row")
    return f"{inputs} · {rows} to fit" + (f" · {held_out:,} held out" if held_out else "")
