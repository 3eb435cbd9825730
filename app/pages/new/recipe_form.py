"""The form for a recipe: its fields, and the recipe that they stand for."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, Patch, State, callback, ctx, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.tables.recipe import Derived, Recipe, RowRange, Split, Task
from srcore.tables.roles import Roles
from srcore.tables.table import Table
from srcore.tables.validation import DEFAULT_SHARE, FEWEST_ROWS

from . import balance_form, bars_form, ids, task_form
from .balance_form import BALANCE
from .fields import HELP_BELOW, MANY_OPTIONS, number_field, number_from, options
from .task_form import POSITIVE, TASK

COLUMN_FIELDS = (ids.TARGET, ids.WEIGHTS, ids.SIGMA, ids.GROUP, ids.CATEGORIES)
_SPLITS = {Split.RANDOM: "at random", Split.LAST: "the last rows", Split.GROUPS: "whole groups"}
_DERIVED_PARTS = ("derived-name", "derived-formula")
_RANGE_PARTS = ("range-column", "range-low", "range-high", "range-mode")


def form(dependency: type) -> dict[str, Any]:
    """Every field of the form, as a callback's inputs or states."""
    single = (*COLUMN_FIELDS, ids.INPUTS, ids.VALIDATION, ids.SPLIT, TASK, POSITIVE)
    return {
        **{name: dependency(name, "value") for name in single},
        **{name: dependency(ids.part(name, ALL), "value") for name in (*_DERIVED_PARTS, *_RANGE_PARTS)},
        BALANCE: dependency(BALANCE, "checked"),
        ids.OFFERED: State(ids.OFFERED, "data"),
    }


def fitted_to(table: Table, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The form, without the choices that were made among another table's columns, or for another target."""
    offered, no_task = typed[ids.OFFERED], {TASK: "", POSITIVE: None, ids.SIGMA: None}
    if offered is None:
        return dict(typed)
    if offered["columns"] == list(table.names):
        return dict(typed) if offered.get("target") == typed[ids.TARGET] else {**typed, **no_task}
    blank: dict[str, Any] = dict.fromkeys((*COLUMN_FIELDS, ids.INPUTS, ids.OFFERED))
    return {**typed, **blank, **no_task, ids.CATEGORIES: []}


def recipe_from(typed: Mapping[str, Any]) -> Recipe:
    """All but the inputs, which `with_inputs` adds. Rows that are not yet filled in are passed over."""
    percent = number_from((typed[ids.VALIDATION] or "").removesuffix("%"), "The share to hold out")
    if percent is not None and not 0 <= percent < 100:
        raise UserError(f"The share to hold out must be at least 0% and below 100%, not {percent:g}%.")
    split = Split(typed[ids.SPLIT])
    derived = zip(*(typed[part] for part in _DERIVED_PARTS), strict=True)
    ranges = zip(*(typed[part] for part in _RANGE_PARTS), strict=True)
    return Recipe(
        target=typed[ids.TARGET],
        weights=typed[ids.WEIGHTS],
        validation=None if percent is None else percent / 100,
        split=split,
        group=typed[ids.GROUP] if split is Split.GROUPS else None,
        categories=tuple(typed[ids.CATEGORIES] or ()),
        derived=tuple(Derived(name.strip(), formula) for name, formula in derived if formula.strip()),
        ranges=tuple(
            RowRange(column, low.strip(), high.strip(), mode == "keep")
            for column, low, high, mode in ranges
            if column and (low.strip() or high.strip())
        ),
        task=Task(typed[TASK]) if typed[TASK] else None,
        positive=None if typed[TASK] == Task.REGRESSION else typed[POSITIVE],
        balance=bool(typed[BALANCE]),
        sigma=typed[ids.SIGMA],
    )


def with_inputs(recipe: Recipe, roles: Roles, typed: Mapping[str, Any]) -> Recipe:
    """The default inputs for this target, with the boxes that the user ticked or cleared."""
    ticked, offered = typed[ids.INPUTS], typed[ids.OFFERED]
    if ticked is None:
        return recipe
    if offered is None or offered["inputs"] is None:
        return replace(recipe, inputs=tuple(ticked))
    added, cleared = set(ticked) - set(offered["inputs"]), set(offered["inputs"]) - set(ticked)
    chosen = (set(roles.default_inputs) | added) - cleared
    inputs = tuple(name for name in roles.table.names if name in chosen and roles.is_usable(name))
    return recipe if inputs == roles.default_inputs else replace(recipe, inputs=inputs)


def target_field(recipe: Recipe) -> Component:
    target = _column_field(ids.TARGET, recipe.target, "Target", "The column to explain.", allowDeselect=False)
    return html.Div([target, *task_form.layout(recipe), bars_form.layout()], className="target")


def advanced_fields(recipe: Recipe) -> list[Component]:
    return [
        number_field(
            ids.VALIDATION,
            "Rows to hold out (%)",
            None if recipe.validation is None else round(recipe.validation * 100, 10),
            placeholder=f"{DEFAULT_SHARE * 100:g}",
            description="The search never sees them, so they show how well a formula holds. "
            f"If blank, none of a table under {FEWEST_ROWS} different rows.",
            debounce=True,
        ),
        dmc.Select(
            id=ids.SPLIT,
            label="Which to hold out",
            value=str(recipe.split),
            data=options(_SPLITS),
            description="The last rows for a time series; whole groups where rows come in batches.",
            allowDeselect=False,
            **HELP_BELOW,
        ),
        _column_field(ids.GROUP, recipe.group, "Groups", "The column that tells the groups apart."),
        _column_field(
            ids.WEIGHTS,
            recipe.weights,
            "Weights",
            "A column that says how much each row counts.",
            clearable=True,
        ),
        _column_field(
            ids.SIGMA,
            recipe.sigma,
            "Error bars",
            "A column with the standard deviation of each row's target. It weights the rows.",
            clearable=True,
        ),
        dmc.MultiSelect(
            id=ids.CATEGORIES,
            label="Categories",
            value=list(recipe.categories),
            data=list(recipe.categories),
            description="Columns whose numbers are codes, not amounts.",
            **MANY_OPTIONS,
            **HELP_BELOW,
        ),
        balance_form.layout(recipe),
        _list(
            "Derived columns",
            html.Div([_derived_row(each) for each in recipe.derived], id=ids.DERIVED),
            html.Button("Add a column", id=ids.ADD_DERIVED, className="button"),
            "Such as mass / length^2. Put a name that is not one word in backticks: log(`Post Hour`).",
        ),
        _list(
            "Ranges of rows",
            html.Div([_range_row(each, [each.column]) for each in recipe.ranges], id=ids.RANGES),
            html.Button("Add a range", id=ids.ADD_RANGE, className="button"),
            "Both ends are included, and either may be blank. Write dates as 2024-03-31.",
        ),
    ]


def _column_field(id: str, value: str | None, label: str, help: str, **more: Any) -> Component:
    data = [] if value is None else [value]
    return dmc.Select(
        id=id, label=label, description=help, value=value, data=data, **MANY_OPTIONS, **HELP_BELOW, **more
    )


def _list(title: str, rows: Component, add: Component, help: str) -> Component:
    footer = html.Div([add, html.Span(help, className="hint")], className="form-row")
    return html.Div([html.H4(title), rows, footer], className="wide")


def _derived_row(derived: Derived) -> Component:
    key = secrets.token_hex(4)
    return _row(
        key,
        _text("derived-name", key, derived.name, "name"),
        "=",
        _text("derived-formula", key, derived.formula, "formula", className="grow"),
    )


def _range_row(span: RowRange, columns: Sequence[str]) -> Component:
    key = secrets.token_hex(4)
    return _row(
        key,
        dmc.Select(
            id=ids.part("range-mode", key),
            value="keep" if span.keep else "leave",
            data=options({"leave": "Leave out", "keep": "Use only"}),
            allowDeselect=False,
            **_spoken("What to do with the rows"),
        ),
        dmc.Select(
            id=ids.part("range-column", key),
            value=span.column or None,
            data=list(columns),
            placeholder="column",
            className="grow",
            **MANY_OPTIONS,
            **_spoken("column"),
        ),
        _text("range-low", key, span.low, "from"),
        _text("range-high", key, span.high, "to"),
    )


def _text(part: str, key: str, value: str, hint: str, **more: Any) -> Component:
    return dmc.TextInput(
        id=ids.part(part, key), value=value, placeholder=hint, debounce=True, **_spoken(hint), **more
    )


def _spoken(label: str) -> dict[str, Any]:
    return {"aria-label": label}


def _row(key: str, *parts: Component | str) -> Component:
    remove = html.Button("Remove", id=ids.part("remove-row", key), className="button quiet")
    return html.Div([*parts, remove], id=f"row-{key}", className="form-row")


@callback(Output(ids.DERIVED, "children"), Input(ids.ADD_DERIVED, "n_clicks"), prevent_initial_call=True)
def add_derived(_: int) -> Patch:
    rows = Patch()
    rows.append(_derived_row(Derived("", "")))
    return rows


@callback(
    Output(ids.RANGES, "children"),
    Input(ids.ADD_RANGE, "n_clicks"),
    State(ids.WEIGHTS, "data"),
    prevent_initial_call=True,
)
def add_range(_: int, columns: list[str]) -> Patch:
    rows = Patch()
    rows.append(_range_row(RowRange(""), columns))
    return rows


@callback(
    Output(ids.DERIVED, "children", allow_duplicate=True),
    Output(ids.RANGES, "children", allow_duplicate=True),
    Input(ids.part("remove-row", ALL), "n_clicks"),
    State(ids.part("derived-name", ALL), "id"),
    State(ids.part("range-mode", ALL), "id"),
    prevent_initial_call=True,
)
def remove_row(clicks: list[int | None], *lists: list[dict[str, str]]) -> Any:
    if not any(clicks):
        return no_update
    changes: list[Any] = [no_update, no_update]
    for which, rows in enumerate(lists):
        for position, row in enumerate(rows):
            if row["index"] == ctx.triggered_id["index"]:
                changes[which] = Patch()
                del changes[which][position]
    return changes
