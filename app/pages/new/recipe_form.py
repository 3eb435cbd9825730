"""The form for a recipe: its fields, and the recipe that they stand for."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.tables.recipe import Derived, Recipe, RowRange, Split, Task
from srcore.tables.roles import Roles, assign_roles, default_target
from srcore.tables.table import Table
from srcore.tables.validation import DEFAULT_SHARE, FEWEST_ROWS

from . import balance_form, bars_form, ids, row_lists, task_form
from .balance_form import BALANCE
from .choices import Choices
from .fields import HELP_BELOW, MANY_OPTIONS, folded_panel, number_field, number_from, options
from .task_form import POSITIVE, TASK

DERIVED = row_lists.RowList(
    "derived",
    "Derived columns",
    "Add a column",
    "Such as mass / length^2. Put a name that is not one word in backticks: log(`Post Hour`).",
    {"name": row_lists.text("name"), "formula": row_lists.text("formula", className="grow", leftSection="=")},
)
RANGES = row_lists.RowList(
    "range",
    "Ranges of rows",
    "Add a range",
    "Both ends are included, and either may be blank. Write dates as 2024-03-31.",
    {
        "mode": row_lists.one_of({"leave": "Leave out", "keep": "Use only"}, "What to do with the rows"),
        "column": row_lists.column(),
        "low": row_lists.text("from"),
        "high": row_lists.text("to"),
    },
)
PROPS = dict.fromkeys(
    (ids.TARGET, TASK, POSITIVE, ids.VALIDATION, ids.SPLIT, ids.EXTREMES, ids.LAGS, ids.ORDER), "value"
) | {
    BALANCE: "checked",
    ids.CHOICES: "data",
}
"""By id, the property that holds each single field."""
_SPLITS = {
    Split.RANDOM: "at random",
    Split.LAST: "the last rows",
    Split.EXTREMES: "a column's extremes",
    Split.GROUPS: "whole groups",
}


def form(dependency: type) -> dict[str, Any]:
    """Every field of the form, as a callback's inputs or states."""
    single = {id: dependency(id, prop) for id, prop in PROPS.items()}
    return single | DERIVED.form(dependency) | RANGES.form(dependency)


def typed_for(recipe: Recipe, choices: Choices) -> dict[str, Any]:
    """The form as it is filled in for a recipe."""
    ranges = [("keep" if each.keep else "leave", each.column, each.low, each.high) for each in recipe.ranges]
    return {
        ids.TARGET: recipe.target or next(iter(recipe.targets + recipe.rates), None),
        TASK: recipe.task or "",
        POSITIVE: recipe.positive,
        ids.VALIDATION: "" if recipe.validation is None else f"{recipe.validation * 100:.12g}",
        ids.SPLIT: str(recipe.split),
        ids.EXTREMES: recipe.extremes,
        ids.LAGS: str(recipe.lags or ""),
        ids.ORDER: str(recipe.order or ""),
        BALANCE: recipe.balance,
        ids.CHOICES: asdict(choices),
        **DERIVED.typed([(each.name, each.formula) for each in recipe.derived]),
        **RANGES.typed(ranges),
    }


def is_for_another(table: Table, typed: Mapping[str, Any]) -> bool:
    """A file with the same columns, such as a corrected one, keeps the form."""
    return typed[ids.CHOICES]["names"] not in (None, list(table.names))


def names_in(table: Table, typed: Mapping[str, Any]) -> list[str]:
    return [*table.names, *(each.name for each in _derived(typed) if each.name)]


def settle(table: Table, typed: dict[str, Any]) -> Choices:
    """Changes the form so that it has a target, and nothing that was chosen for another table or target."""
    if is_for_another(table, typed):
        typed |= typed_for(Recipe(), Choices())
    choices = replace(Choices(**typed[ids.CHOICES]), names=list(table.names))
    if (states := choices.states(names_in(table, typed))) and typed[ids.TARGET] not in states:
        typed[ids.TARGET] = states[0]
    if choices.target not in (None, typed[ids.TARGET]):
        typed |= {TASK: "", POSITIVE: None}
        if typed[ids.TARGET]:
            choices.posts.pop("sigma", None)
    typed[ids.CHOICES] = asdict(choices)
    if typed[ids.TARGET] is None:
        spoken_for = (*choices.uses, *choices.posts.values())
        task = Task(typed[TASK]) if typed[TASK] else None
        so_far = Recipe(inputs=spoken_for, sigma=choices.posts.get("sigma"), task=task)
        typed[ids.TARGET] = default_target(table, so_far)
    choices = choices.settled(names_in(table, typed), typed[ids.TARGET])
    if "group" in choices.posts or typed[ids.SPLIT] == Split.GROUPS:
        typed[ids.SPLIT] = str(Split.GROUPS if "group" in choices.posts else Split.RANDOM)
    if typed[ids.SPLIT] == Split.RANDOM and choices.posts.keys() & {"time", "series"}:
        typed[ids.SPLIT] = str(Split.LAST)
    typed[ids.CHOICES] = asdict(choices)
    return choices


def roles_from(table: Table, typed: Mapping[str, Any]) -> Roles:
    """Of a settled form. They need only the fields that are about columns."""
    return assign_roles(table, _about_columns(typed))


def recipe_from(roles: Roles, typed: Mapping[str, Any]) -> Recipe:
    """Rows that are not yet filled in are passed over."""
    percent = number_from((typed[ids.VALIDATION] or "").removesuffix("%"), "The share to hold out")
    if percent is not None and not 0 <= percent < 100:
        raise UserError(f"The share to hold out must be at least 0% and below 100%, not {percent:g}%.")
    choices = Choices(**typed[ids.CHOICES])
    split, inputs = Split(typed[ids.SPLIT]), choices.inputs(roles)
    recipe = replace(
        _about_columns(typed),
        inputs=None if inputs == roles.default_inputs else inputs,
        validation=None if percent is None else percent / 100,
        split=split,
        extremes=typed[ids.EXTREMES] if split is Split.EXTREMES else None,
        ranges=tuple(
            RowRange(column, low.strip(), high.strip(), mode == "keep")
            for mode, column, low, high in RANGES.rows_in(typed)
            if column and (low.strip() or high.strip())
        ),
        task=Task(typed[TASK]) if typed[TASK] else None,
        positive=None if typed[TASK] == Task.REGRESSION else typed[POSITIVE],
        balance=bool(typed[BALANCE]),
    )
    if not (states := choices.states(roles.table.names)):
        return recipe
    targets = tuple(name for name in recipe.targets if name not in states)
    order = int(typed[ids.ORDER]) if typed[ids.ORDER] else None
    unasked: dict[str, Any] = dict.fromkeys(("target", "task", "positive"))
    return replace(recipe, rates=states, order=order, targets=targets, inputs=inputs, **unasked)


def _about_columns(typed: Mapping[str, Any]) -> Recipe:
    choices, derived = Choices(**typed[ids.CHOICES]), _derived(typed)
    chosen = choices.recipe_fields([*(choices.names or ()), *(each.name for each in derived)])
    lags = int(number_from(typed[ids.LAGS], "Lags", whole=True) or 0)
    return Recipe(target=typed[ids.TARGET], derived=derived, lags=lags, **chosen)


def _derived(typed: Mapping[str, Any]) -> tuple[Derived, ...]:
    return tuple(
        Derived(name.strip(), formula) for name, formula in DERIVED.rows_in(typed) if formula.strip()
    )


def target_field() -> Component:
    target = _column_field(ids.TARGET, "Target", "The column to explain.")
    return html.Div([target, *task_form.layout(), bars_form.layout()], className="target")


def rows_panel(typed: Mapping[str, Any], settings: list[Any]) -> Component:
    splits = [each | {"disabled": each["value"] == Split.GROUPS} for each in options(_SPLITS)]
    fields = [
        number_field(
            ids.VALIDATION,
            "Rows to hold out (%)",
            None,
            placeholder=f"{DEFAULT_SHARE * 100:g}",
            description="The search never sees them, so they show how well a formula holds. "
            f"If blank, none of a table under {FEWEST_ROWS} different rows.",
            debounce=True,
        ),
        dmc.Select(
            id=ids.SPLIT,
            label="Which to hold out",
            data=splits,
            description="The last rows for a time series. For batches, give their column the role Group.",
            allowDeselect=False,
            **HELP_BELOW,
        ),
        _column_field(
            ids.EXTREMES, "Extremes of", "Its lowest and highest values test a formula beyond its rows."
        ),
        number_field(
            ids.LAGS,
            "Lags",
            None,
            placeholder="0",
            description="For rows in order of time: how many earlier values of each column are inputs too.",
            debounce=True,
        ),
        dmc.Select(
            id=ids.ORDER,
            label="Order of the equations",
            data=options({"": "from the rows", "1": "first", "2": "second: the states are positions"}),
            description="For columns with the role State, whose differential equations are sought.",
            allowDeselect=False,
            **HELP_BELOW,
        ),
        *settings,
        RANGES.layout(typed),
        balance_form.layout(),
    ]
    blank = typed_for(Recipe(), Choices())
    is_used = any(
        typed[id] != blank[id]
        for id in (ids.VALIDATION, ids.SPLIT, ids.LAGS, ids.ORDER, BALANCE, *RANGES.keys)
    )
    is_used |= any(typed[each.id] for each in settings)
    body = [html.Div(fields, className="form-grid")]
    return folded_panel("rows", "Rows", "validation, lags, ranges and balancing", body, is_used)


def _column_field(id: str, label: str, help: str) -> Component:
    more = MANY_OPTIONS | HELP_BELOW
    return dmc.Select(id=id, label=label, description=help, data=[], allowDeselect=False, **more)
