"""The table of columns: each one's plot against the target, its role, its symbol and its unit.

The server sends plain records and `assets/new/columns.js` draws them, so an update leaves the focus alone.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ClientsideFunction, Input, Output, callback, clientside_callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.problem.symbols import symbols_for
from srcore.problem.tasks import classes_for
from srcore.tables.classes import Classes
from srcore.tables.features import is_text
from srcore.tables.headings import split_heading
from srcore.tables.phrases import listed
from srcore.tables.recipe import Recipe
from srcore.tables.roles import Omission, Roles, assign_roles
from srcore.tables.table import Column, Kind, Table
from srcore.units.declaring import Offer, offers

from ...figures.rows import jittered
from ...figures.thumbnail import ends, thumbnail
from . import ids, recipe_form, sources
from .choices import ROLES, TEXTS, Choices, Use

COLUMNS_A_PAGE = 20
_ROWS, _FIND, _PAGE, _SHOWN = "column-rows", "find-column", "columns-page", "columns-shown"


def layout(typed: Mapping[str, Any]) -> Component:
    find: dict[str, Any] = {"placeholder": "Find a column", "aria-label": "Find a column"}
    head = [
        html.H2("Columns", className="panel-title"),
        html.Span("Formulas explain the target from the inputs.", className="hint"),
        html.Span(className="spacer"),
        dmc.TextInput(id=_FIND, value="", size="xs", debounce=250, w=120, **find),
        html.Button("Default inputs", id="all-inputs", className="button quiet"),
        html.Button("None", id="no-inputs", className="button quiet", title="Make every input unused"),
    ]
    offer = [html.Span(id="offered-units"), html.Button("Use them", id="take-units", className="button")]
    titles = ["Column", "Against the target", "Role", *map(str.capitalize, TEXTS)]
    return html.Section(
        [
            dcc.Store(id=ids.CHOICES),
            dcc.Store(id=_SHOWN),
            html.Div(head, className="panel-head"),
            html.Div(offer, id="units-offer", className="notice", hidden=True),
            html.Div(list(map(html.Span, titles)), className="column-row heading"),
            html.Div(id=_ROWS),
            dmc.Pagination(id=_PAGE, value=1, total=1, size="sm", hideWithOnePage=True, mt=10),
            recipe_form.DERIVED.layout(typed),
        ],
        className="panel columns-panel",
    )


clientside_callback(
    "() => ['', 1]",
    Output(_FIND, "value"),
    Output(_PAGE, "value", allow_duplicate=True),
    Input(ids.OPENED, "data"),
    prevent_initial_call=True,
)
clientside_callback(ClientsideFunction("columns", "draw"), Input(_SHOWN, "data"), prevent_initial_call=True)


@callback(
    output=[Output(_SHOWN, "data"), Output(_PAGE, "total"), Output(_PAGE, "value")],
    inputs={
        "opened": Input(ids.OPENED, "data"),
        "form": recipe_form.form(Input),
        "page": Input(_PAGE, "value"),
        "wanted": Input(_FIND, "value"),
    },
)
def show_columns(opened: dict[str, Any] | None, form: dict[str, Any], page: int, wanted: str) -> Any:
    if opened is None:
        return no_update
    try:
        table = sources.opened_table(opened)
        choices = recipe_form.settle(table, form)
        roles = _roles(table, form)
    except UserError as error:
        return {"rows": [], "message": str(error)}, 1, 1
    columns = [each for each in roles.table.columns if wanted.strip().casefold() in each.name.casefold()]
    pages = max(math.ceil(len(columns) / COLUMNS_A_PAGE), 1)
    page, inputs = min(page, pages), choices.inputs(roles)
    classes = _classes(roles, form)
    heights = jittered(classes.observed(roles.target)) if classes else roles.target.values
    offered = [] if classes else _offered(table, {*inputs, roles.target.name} - set(choices.said("unit")))
    hints = {
        "symbol": _symbols(roles, inputs, choices),
        "unit": {each.column: f"{each.unit}?" for each in offered},
    }
    said = {setting: choices.said(setting) for setting in TEXTS}
    rows = []
    for column in columns[(page - 1) * COLUMNS_A_PAGE :][:COLUMNS_A_PAGE]:
        name = column.name
        texts = {each: [said[each].get(name, ""), hints[each].get(name, "")] for each in TEXTS}
        rows.append(_row(column, roles, heights, choices.role_of(name, name in inputs)) | {"texts": texts})
    shown: dict[str, Any] = {
        "rows": rows,
        "roles": [asdict(role) | {"key": key} for key, role in ROLES.items()],
    }
    words = listed((f"{split_heading(each.column).label} in {each.meaning}" for each in offered), 8)
    shown |= {
        "units": {each.column: each.unit for each in offered},
        "offer": f"The file gives units: {words}.",
    }
    return shown | {"message": "" if rows else "No column matches."}, pages, page


def _roles(table: Table, typed: Mapping[str, Any]) -> Roles:
    """A slip in a formula or a role must not take away the table in which to mend it."""
    with suppress(UserError):
        return recipe_form.roles_from(table, typed)
    with suppress(UserError):
        return assign_roles(table, Recipe(target=typed[ids.TARGET]))
    return assign_roles(table, Recipe())


def _classes(roles: Roles, typed: Mapping[str, Any]) -> Classes | None:
    with suppress(UserError):  # the review shows it
        return classes_for(roles, recipe_form.recipe_from(roles, typed))
    return None


def _offered(table: Table, wanted: set[str]) -> list[Offer]:
    """A header's unit counts only once the user has confirmed it."""
    return [each for each in offers(table) if each.column in wanted]


def _symbols(roles: Roles, inputs: tuple[str, ...], choices: Choices) -> dict[str, str]:
    """As the run will have them."""
    names, target = roles.table.names, roles.target.name
    try:
        chosen = {name: text for name, text in choices.said("symbol").items() if name in names}
        symbols = symbols_for(inputs, target, chosen, names)
    except UserError:  # the review shows it
        symbols = symbols_for(inputs, target, others=names)
    return {each.column: each.name for each in (*symbols.inputs, symbols.target)}


def _row(column: Column, roles: Roles, heights: np.ndarray, role: str) -> dict[str, Any]:
    omission = roles.omissions.get(column.name)
    is_drawn = column is not roles.target and omission not in (Omission.EMPTY, Omission.FREE_TEXT)
    facts = [_extent(column), "derived" * (column.name in roles.derived)]
    facts.append(f"{column.missing:,} missing" if column.missing else "")
    return {
        "name": column.name,
        "facts": " · ".join(filter(None, facts)),
        "caution": omission
        if omission and not ROLES[role].post and role not in (Use.TARGET, Use.STATE)
        else "",
        "plot": thumbnail(column.values, heights) if is_drawn else None,
        "role": role,
        "open": [key for key in ROLES if key == role or _suits(key, column, roles)],
    }


def _suits(key: str, column: Column, roles: Roles) -> bool:
    role, omission = ROLES[key], roles.omissions.get(column.name)
    if column.kind is Kind.EMPTY:
        return False
    needs_numbers = role.post in ("sigma", "weights") or role.use is Use.STATE
    if needs_numbers and (is_text(column) or column.kind is Kind.DATE):
        return False
    if role.use is Use.TARGET and column is roles.target:
        return False
    if role.use is Use.CATEGORY:
        return column.name not in roles.derived and column.kind is not Kind.CATEGORY
    return role.use is not Use.INPUT or (
        omission is not Omission.FROM_TARGET and column.kind is not Kind.TEXT
    )


def _extent(column: Column) -> str:
    if np.isnan(column.values).all():
        return ""
    if is_text(column):
        return ", ".join(column.labels)[:80] if len(column.labels) <= 4 else f"{len(column.labels):,} labels"
    if column.kind in (Kind.DATE, Kind.BOOLEAN):
        rows = int(np.nanargmin(column.values)), int(np.nanargmax(column.values))
        return " to ".join(column.cell(row)[:16] for row in rows)
    return " to ".join(ends(column.values))
