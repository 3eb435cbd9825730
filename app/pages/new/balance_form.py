"""The choice to balance rows, with a picture of the weights that it gives."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Input, Output, callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.problem.balancing import balanced
from srcore.problem.dataset import Dataset
from srcore.problem.preparation import prepare
from srcore.problem.rows import effective_rows, some_rows, spread, subset
from srcore.tables.classes import Classes
from srcore.tables.recipe import Recipe

from ...figures.theme import GRAPH_CONFIG, LIGHT, message_figure, theme_named
from ...figures.weights import weights_figure
from ..ids import THEME
from . import sources
from .fields import MANY_OPTIONS

BALANCE = "balance"
WANTED = "balance-wanted"
"""A store: the opened table and the whole recipe as JSON, or None if there is nothing to draw."""
PICTURE, PLOT, AGAINST, CAPTION = "balance-picture", "balance-plot", "balance-against", "balance-caption"
_MOST_ROWS = 20_000


def layout() -> Component:
    box = dmc.Checkbox(
        id=BALANCE,
        label="Balance the rows",
        description="Rows count for more where the inputs are sparse, so that crowded regions do not drown "
        "them. This multiplies any weights.",
    )
    aria: dict[str, Any] = {"aria-label": "Plot the weights against"}
    against = dmc.Select(id=AGAINST, size="xs", allowDeselect=False, **MANY_OPTIONS, **aria)
    figure = message_figure("", LIGHT)
    picture = [
        html.Div([html.Span("Weights against", className="hint"), against], className="form-row"),
        dcc.Graph(id=PLOT, figure=figure, config=GRAPH_CONFIG, responsive=True, style={"height": 340}),
        html.Div(id=CAPTION, className="hint"),
    ]
    return html.Div([box, html.Div(picture, id=PICTURE, hidden=True), dcc.Store(id=WANTED)], className="wide")


@callback(
    Output(PICTURE, "hidden"),
    Output(PLOT, "figure"),
    Output(CAPTION, "children"),
    Output(AGAINST, "data"),
    Output(AGAINST, "value"),
    Input(WANTED, "data"),
    Input(AGAINST, "value"),
    Input(THEME, "data"),
)
def show_weights(wanted: str | None, against: str | None, theme: str) -> tuple[Any, ...]:
    try:
        found = wanted and _balanced(wanted)
    except UserError:  # the review shows it
        found = None
    if not found:
        return True, *[no_update] * 4
    dataset, classes, is_sample = found
    name = against if against in dataset.inputs else dataset.inputs[_most_widened(dataset)]
    figure = weights_figure(
        dataset, dataset.x[dataset.inputs.index(name)], name, (), classes, theme_named(theme)
    )
    weights = dataset.weights[~dataset.held_out]
    caption = (
        f"The heaviest row counts {weights.max() / np.median(weights):,.1f} times as much as a typical one. "
        f"Together, {'a sample of' if is_sample else 'the'} {len(weights):,} training rows "
        f"tell as much as {effective_rows(weights):,.0f} of equal weight."
    )
    return False, figure, caption, list(dataset.inputs), name


@lru_cache(maxsize=1)
def _balanced(wanted: str) -> tuple[Dataset, Classes | None, bool]:
    opened, recipe, seed = json.loads(wanted)
    dataset, encoding = prepare(
        sources.opened_table(opened), replace(Recipe.from_json(recipe), balance=False), seed
    )
    rows = some_rows(len(dataset.y), _MOST_ROWS)
    return balanced(subset(dataset, rows)), encoding.classes, len(rows) < len(dataset.y)


def _most_widened(dataset: Dataset) -> int:
    even = np.ones(len(dataset.y))
    return int(np.argmax([spread(x, dataset.weights) / (spread(x, even) or 1) for x in dataset.x]))
