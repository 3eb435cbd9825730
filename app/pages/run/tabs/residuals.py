"""What the model misses, and which rows every model misses."""

from typing import Any

import numpy as np
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

from srcore.diagnostics.residuals import Residuals, residuals_of, row_errors
from srcore.store.catalog import open_run

from ....figures.residuals import residual_figure, row_error_figure
from ....figures.theme import Figure, message_figure, theme_named
from ....figures.weights import weights_figure
from ....views.goodness import share
from ....views.scales import floor
from ....views.subject import Subject, remembered
from ...ids import THEME
from .. import ids
from ..live_plot import graph
from ..reading import leave_as_it_is, subject
from .frame import digits_to_resolve, number, select, shown, table, views

SHOWN = shown("Residuals")
VIEW = "residual-view"
AGAINST = "residual-against"
PLOT = "residual-plot"
HINT = "residual-hint"
WORST = "worst-rows"
HEATMAP = "row-error-plot"
HEATMAP_DUE = "row-errors-due"
_VIEWS = ("This model", "Whole front")
_FIXED_CHOICES = [{"value": "prediction", "label": "prediction"}, {"value": "row", "label": "row order"}]
_HEATMAP_HELP = (
    "Each column is a row of your table, first those that all accurate models miss. "
    "Nothing explains a row whose colour stays strong all the way down."
)


def layout() -> list[Component]:
    against = select(AGAINST, "Plot residuals against", data=_FIXED_CHOICES, value="prediction", w=190)
    head = [
        views(VIEW, _VIEWS),
        html.Span(className="spacer"),
        html.Span([html.Span("against", className="hint"), against], className="menus for-model"),
    ]
    model = [
        html.Div(graph(PLOT), className="plot"),
        html.P(id=HINT, className="caption"),
        html.H3("Worst rows", className="panel-title"),
        html.Div(id=WORST, className="scrolls worst", tabIndex=0),
    ]
    front = [html.Div(graph(HEATMAP), className="plot"), html.P(_HEATMAP_HELP, className="caption")]
    return [
        html.Div(head, className="tab-head"),
        html.Div(model, className="view for-model"),
        html.Div(front, className="view for-front"),
        dcc.Store(id=HEATMAP_DUE),
    ]


@callback(
    Output(AGAINST, "data"),
    Output(VIEW, "data"),
    Input(SHOWN, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def offer_inputs(model_id: str, run_id: str) -> tuple[list[dict[str, str]], list[str]]:
    """Also those that the model leaves out: a trend along one of them shows what it lacks."""
    judged = subject(run_id, model_id)
    used = judged.factors
    return _FIXED_CHOICES + [
        {"value": factor.key, "label": factor.name + ("" if factor in used else " (not in the model)")}
        for factor in judged.all_factors
    ], [*_VIEWS, *["Weights"] * judged.is_weighted]


@callback(
    Output(PLOT, "figure"),
    Output(HINT, "children"),
    Output(WORST, "children"),
    Input(SHOWN, "data"),
    Input(AGAINST, "value"),
    Input(VIEW, "value"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_residuals(
    model_id: str, against: str, view: str, theme: str, run_id: str
) -> tuple[Figure, str, Component]:
    if view == "Whole front":
        raise PreventUpdate
    judged = subject(run_id, model_id)
    dataset = judged.dataset
    residuals = residuals_of(judged.tree, dataset, judged.settings)
    if factor := next((factor for factor in judged.all_factors if factor.key == against), None):
        along, name, levels = factor.read(dataset.x), factor.name, factor.levels
    elif against == "row":
        along, name, levels = dataset.row_numbers.astype(float), "row in the file", ()
    else:
        along, name, levels = residuals.predicted, f"predicted {judged.as_predicted[1].target}", ()
    if view == "Weights":
        figure = weights_figure(dataset, along, name, levels, judged.classes, theme_named(theme))
    else:
        figure = residual_figure(residuals, dataset, along, name, levels, theme_named(theme))
    figure["layout"]["uirevision"] = f"{model_id} {against} {view}"
    hint = ["● training", *["○ validation"] * bool(dataset.held_out.any())]
    if any(trace["name"] == "trend" and trace["x"] for trace in figure["data"]):
        hint.append(
            "— local mean" if residuals.quantile is None else f"— local {residuals.quantile:g} quantile"
        )
    if view == "Weights":
        hint.append("· larger dots count for more")
    elif len(residuals.shown) < len(dataset.y):
        hint.append(f"· {len(residuals.shown):,} of {len(dataset.y):,} rows")
    return figure, " ".join(hint), _worst_rows(residuals, judged)


def _worst_rows(residuals: Residuals, judged: Subject) -> Component:
    dataset, classes, weighted = judged.dataset, judged.classes, judged.is_weighted

    def cells(row: int) -> list[Any]:
        observed, predicted = dataset.y[row], residuals.predicted[row]
        digits = digits_to_resolve(observed, observed - predicted if np.isfinite(predicted) else observed)
        return [
            [
                str(dataset.row_numbers[row]),
                html.Span(" validation" * bool(dataset.held_out[row]), className="hint"),
            ],
            classes.labels[int(observed)] if classes else number(observed, digits),
            "no value" if np.isnan(predicted) else share(predicted) if classes else number(predicted, digits),
            number(residuals.values[row], 3),
            *[number(dataset.weights[row], 3)] * weighted,
        ]

    predicted = f"P({classes.positive})" if classes else "Predicted"
    headings = ["Row in the file", "Observed", predicted, "Residual", *["Weight"] * weighted]
    return table(headings, map(cells, residuals.worst))


@callback(
    Output(HEATMAP, "figure"),
    Input(HEATMAP_DUE, "data"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    on_error=leave_as_it_is,
)
def show_row_errors(due: dict[str, Any] | None, run_id: str) -> Figure:
    if due is None:
        raise PreventUpdate
    run, theme = open_run(run_id), theme_named(due["theme"])
    if not (front := run.summary().front):
        return message_figure("The front is empty.", theme)
    key = "row errors", run.about.settings, *(model.id for model in front)
    errors = remembered(run.dataset, key, lambda: row_errors(front, run.dataset, run.about.settings))
    figure = row_error_figure(errors, due["model"], floor(run), theme)
    figure["layout"]["uirevision"] = run_id
    return figure


clientside_callback(
    ClientsideFunction("tabs", "heatmapDue"),
    Output(HEATMAP_DUE, "data"),
    Input(ids.TAB, "value"),
    Input(VIEW, "value"),
    Input(SHOWN, "data"),
    Input(ids.PULSE, "data"),
    Input(THEME, "data"),
    State(HEATMAP_DUE, "data"),
    prevent_initial_call=True,
)
