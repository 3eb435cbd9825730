"""A card for each column, with its plot against the target and a box that makes it an input."""

import json
import math
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.problem.tasks import classes_for
from srcore.tables.features import is_text
from srcore.tables.recipe import Recipe
from srcore.tables.roles import Omission, Roles, assign_roles
from srcore.tables.table import Column, Kind

from ...figures.rows import jittered
from ...figures.thumbnail import thumbnail
from . import ids, sources

CARDS_A_PAGE = 20


def layout(recipe: Recipe) -> Component:
    head = [
        html.H2("Inputs", className="panel-title"),
        html.Span("Each is plotted against the target. Formulas may use the ticked ones.", className="hint"),
        html.Span(className="spacer"),
        dmc.TextInput(
            id=ids.FIND_COLUMN, value="", placeholder="Find a column", size="xs", debounce=250, w=120
        ),
        html.Button("Default", id=ids.ALL_INPUTS, className="button quiet", title="Tick every usable column"),
        html.Button("None", id=ids.NO_INPUTS, className="button quiet"),
    ]
    ticked = None if recipe.inputs is None else list(recipe.inputs)
    return html.Section(
        [
            dcc.Store(id=ids.OFFERED),
            dcc.Store(id=ids.CARDS_RECIPE),
            html.Div(head, className="panel-head"),
            dmc.CheckboxGroup(html.Div(id=ids.CARDS, className="cards"), id=ids.INPUTS, value=ticked),
            dmc.Pagination(id=ids.CARDS_PAGE, value=1, total=1, size="sm", hideWithOnePage=True, mt=10),
        ],
        className="panel inputs-panel",
    )


clientside_callback(
    "() => ''", Output(ids.FIND_COLUMN, "value"), Input(ids.OPENED, "data"), prevent_initial_call=True
)


@callback(
    Output(ids.CARDS, "children"),
    Output(ids.CARDS_PAGE, "total"),
    Output(ids.CARDS_PAGE, "value"),
    Input(ids.CARDS_RECIPE, "data"),
    Input(ids.CARDS_PAGE, "value"),
    Input(ids.FIND_COLUMN, "value"),
)
def show_cards(drawn: str | None, page: int, wanted: str) -> tuple[Any, int, int]:
    if drawn is None:
        return None, 1, 1
    opened, recipe = json.loads(drawn)
    try:
        roles = assign_roles(sources.opened_table(opened), Recipe.from_json(recipe))
    except UserError as error:
        return html.P(str(error), className="hint wide"), 1, 1
    columns = [
        column
        for column in roles.table.columns
        if column is not roles.target and wanted.strip().casefold() in column.name.casefold()
    ]
    target = _heights(roles, Recipe.from_json(recipe))
    if not columns:
        return html.P("No other column matches.", className="hint wide"), 1, 1
    pages = math.ceil(len(columns) / CARDS_A_PAGE)
    page = min(page, pages)
    return (
        [_card(column, roles, target) for column in columns[(page - 1) * CARDS_A_PAGE :][:CARDS_A_PAGE]],
        pages,
        page,
    )


def _heights(roles: Roles, recipe: Recipe) -> np.ndarray:
    """The target's values. Classes are two bands, with the positive one above."""
    with suppress(UserError):  # the review shows it
        if classes := classes_for(roles, recipe):
            return jittered(classes.observed(roles.target))
    return roles.target.values


def _card(column: Column, roles: Roles, target: np.ndarray) -> Component:
    omission = roles.omissions.get(column.name)
    plot = {}
    if omission not in (Omission.EMPTY, Omission.FREE_TEXT):
        plot = {"maskImage": f'url("{thumbnail(column.values, target)}")'}
    return html.Div(
        [
            dmc.Checkbox(
                label=column.name, value=column.name, size="xs", disabled=not roles.is_usable(column.name)
            ),
            html.Div(html.Div(style=plot, className="dots") if plot else None, className="thumbnail"),
            html.Div(
                [html.Span(text) for text in ([omission] if omission else _ends(column))], className="ends"
            ),
        ],
        className="card",
        title=column.name,
    )


def _ends(column: Column) -> list[str]:
    if is_text(column):
        return list(column.labels) if len(column.labels) <= 4 else [f"{len(column.labels):,} values"]
    rows = [int(np.nanargmin(column.values)), int(np.nanargmax(column.values))]
    if column.kind in (Kind.DATE, Kind.BOOLEAN):
        return [column.cell(row)[:16] for row in rows]
    return [f"{value:,.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:.4g}" for value in column.values[rows]]
