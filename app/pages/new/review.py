"""Keeping the form in step with the table, and saying what a search would be given."""

import json
from dataclasses import replace
from typing import Any

from dash import ALL, Input, Output, State, callback, no_update, set_props

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.preparation import prepare
from srcore.problem.settings import Settings
from srcore.problem.symbols import symbols_for
from srcore.tables.phrases import counted
from srcore.tables.recipe import Recipe, Split
from srcore.tables.table import Table
from srcore.units.columns import unit_of

from ...examples import EXAMPLES
from . import balance_form, bars_form, ids, knowledge_form, recipe_form, settings_form, sources, task_form
from .choices import Choices
from .fields import column_options, note_items, worded
from .recipe_form import PROPS
from .task_form import POSITIVE, TASK


@callback(
    output={
        "values": {id: Output(id, prop) for id, prop in PROPS.items()},
        "options": {id: Output(id, "data") for id in (ids.TARGET, ids.EXTREMES)},
        "range_options": Output(ids.part("range-column", ALL), "data"),
        "no_target": Output(ids.TARGET, "disabled"),
        "no_split": Output(ids.SPLIT, "disabled"),
        "no_extremes": Output(ids.EXTREMES, "disabled"),
        "inputs": Output(knowledge_form.INPUTS, "data"),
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
        "seeds": settings_form.SEED_INPUTS,
        "loss": State(task_form.LOSS, "value"),
    },
)
def review(opened: dict[str, Any] | None, form: dict[str, Any], seeds: Any, loss: str) -> Any:
    if opened is None:
        return no_update
    typed = dict(form)
    shown: dict[str, Any] = dict.fromkeys(("summary", "notes", "error", "weights"))
    shown |= {"inputs": no_update, "task": dict.fromkeys(task_form.OUTPUTS, no_update)}
    shown["bars"] = bars_form.offer(None)
    names: list[str] = []
    try:
        table = sources.opened_table(opened)
        names = list(table.names)
        if recipe_form.is_for_another(table, form):
            _forget_the_last_table()
        example = EXAMPLES.get(str(opened["source"].get("example")))
        if example and example.recipe and form[ids.CHOICES]["names"] != names:
            typed |= recipe_form.typed_for(example.recipe, Choices.of(example.recipe, Settings()))
        choices = recipe_form.settle(table, typed)
        names = recipe_form.names_in(table, typed)
        roles = recipe_form.roles_from(table, typed)
        recipe = recipe_form.recipe_from(roles, typed)
        if recipe.rates:
            shown |= _of_rates(table, recipe, settings_form.seed_from(seeds))
            target = recipe.rates[0]
        else:
            task, typed[POSITIVE], shown["task"] = task_form.settled(roles, recipe, loss)
            typed[TASK] = task or ""
            shown["bars"] = bars_form.offer(None if typed[POSITIVE] else roles.offered_bars(recipe))
            recipe, seed = (
                replace(recipe, task=task, positive=typed[POSITIVE]),
                settings_form.seed_from(seeds),
            )
            dataset, _ = prepare(table, replace(recipe, balance=False), seed)
            summary = f"{len(recipe.targets)} targets · " * bool(recipe.targets) + _summary(dataset)
            summary += " · error bars" * bool(recipe.sigma) + " · balanced" * recipe.balance
            shown |= {
                "summary": summary,
                "notes": note_items(dataset.notes),
                "inputs": dataset.formula_inputs,
            }
            shown["weights"] = json.dumps([opened, recipe.to_json(), seed]) if recipe.balance else None
            target = dataset.target
        symbols = {name: text for name, text in choices.said("symbol").items() if name in names}
        symbols_for([each for each in shown["inputs"] if each != target], target, symbols, names)
        for name, text in choices.said("unit").items():
            if name in names:
                unit_of(name, text)
        _check_options(Choices(**form[ids.CHOICES]), roles.table)
    except UserError as error:
        shown["error"] = worded(error)
    return shown | {
        "values": {id: no_update if typed[id] == form[id] else typed[id] for id in PROPS},
        "options": {id: column_options(names, typed[id]) for id in (ids.TARGET, ids.EXTREMES)},
        "range_options": [column_options(names, chosen) for chosen in form["range-column"]],
        "no_target": bool(Choices(**typed[ids.CHOICES]).states(names)),
        "no_split": typed[ids.SPLIT] == Split.GROUPS,
        "no_extremes": typed[ids.SPLIT] != Split.EXTREMES,
    }


def _forget_the_last_table() -> None:
    """The fields that are not among the review's outputs."""
    for rows in (recipe_form.DERIVED, recipe_form.RANGES, *knowledge_form.LISTS.values()):
        set_props(rows.id, {"children": []})
    for id, props in knowledge_form.blanks().items():
        set_props(id, props)


def _check_options(choices: Choices, table: Table) -> None:
    """Those of the command line may name a column that has no row in which the user would see that."""
    if choices.names is None:
        for name in choices.mentioned:
            table.column(name)


def _of_rates(table: Table, recipe: Recipe, seed: int) -> dict[str, Any]:
    from srcore.dynamics.preparation import record_from  # this loads SciPy

    record, notes = record_from(table, recipe, seed)
    names, held_out = record.names, record.observations.held_out
    parts = [counted(len(names.measured), "differential equation"), counted(len(names.drivers), "driver")]
    parts.append(f"{counted(int((~held_out).sum()), 'row')} to fit")
    parts += [f"{held_out.sum():,} held out"] * bool(held_out.any())
    return {"summary": " · ".join(parts), "notes": note_items(notes), "inputs": names.inputs}


def _summary(dataset: Dataset) -> str:
    held_out = int(dataset.held_out.sum())
    inputs, rows = counted(len(dataset.formula_inputs), "input"), counted(len(dataset.y) - held_out, "row")
    inputs += f" · {len(dataset.groups):,} groups" * bool(dataset.groups)
    return f"{inputs} · {rows} to fit" + (f" · {held_out:,} held out" if held_out else "")
