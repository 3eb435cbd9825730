"""How well the model tells the classes apart, at a threshold of the user's choice."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from srcore.diagnostics.classes import Confusion, Outcomes
from srcore.tables.classes import Classes
from srcore.tables.phrases import counted

from ....figures.classes import calibration_figure, roc_figure
from ....figures.theme import theme_named
from ....views.goodness import area, share
from ....views.subject import Subject
from ...ids import THEME
from .. import ids
from ..live_plot import graph
from ..reading import leave_as_it_is, subject
from .frame import shown, views

SHOWN = shown("Classes")
ROWS = "class-rows"
COUNT = "class-count"
ROC, ROC_TITLE = "roc-plot", "roc-title"
CALIBRATION = "calibration-plot"
THRESHOLD, RULE = "threshold", "threshold-rule"
CONFUSION = "confusion"
_RARE = 0.05
"""Below this share of either class, useful thresholds lie too near an end for steps of 1%."""


def layout() -> list[Component]:
    roc = [html.H3("ROC", className="panel-title"), html.Span(id=ROC_TITLE, className="hint")]
    calibration = [html.H3("Calibration", className="panel-title"), html.Span("95% bars", className="hint")]
    plots = [
        html.Div(
            [html.Div(head, className="panel-head"), html.Div(graph(id), className="plot")], className="view"
        )
        for head, id in ((roc, ROC), (calibration, CALIBRATION))
    ]
    slider = dmc.Slider(
        id=THRESHOLD, value=50, min=0, max=100, step=1, updatemode="drag", label=None, thumbLabel="Threshold"
    )
    return [
        html.Div(
            [views(ROWS, ["Validation", "Training"]), html.Span(id=COUNT, className="hint")],
            className="tab-head",
        ),
        html.Div(plots, className="pair"),
        html.Div([html.Span(id=RULE), slider], className="threshold"),
        html.Div(id=CONFUSION, className="confusion"),
    ]


def _outcomes(judged: Subject, rows: str) -> Outcomes:
    return judged.class_fit.train if rows == "Training" else judged.class_fit.judged


@callback(
    Output(CALIBRATION, "figure"),
    Output(ROC_TITLE, "children"),
    Output(COUNT, "children"),
    Output(ROWS, "style"),
    Output(THRESHOLD, "step"),
    Input(SHOWN, "data"),
    Input(ROWS, "value"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_calibration(model_id: str, rows: str, theme: str, run_id: str) -> tuple[Any, ...]:
    judged = subject(run_id, model_id)
    fit, outcomes = judged.class_fit, _outcomes(judged, rows)
    count = counted(outcomes.rows, "row" if fit.validation else "training row")
    count += ", weighted" * judged.is_weighted + f"; {outcomes.undefined:,} more have no value" * bool(
        outcomes.undefined
    )
    return (
        calibration_figure(fit, theme_named(theme), outcomes),
        "" if outcomes.auc is None else f"AUC {area(outcomes.auc)}",
        count,
        {} if fit.validation else {"display": "none"},
        1 if _RARE < judged.dataset.y.mean() < 1 - _RARE else 0.1,
    )


@callback(
    Output(ROC, "figure"),
    Output(RULE, "children"),
    Output(CONFUSION, "children"),
    Input(SHOWN, "data"),
    Input(ROWS, "value"),
    Input(THRESHOLD, "value"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_threshold(model_id: str, rows: str, percent: float, theme: str, run_id: str) -> tuple[Any, ...]:
    judged = subject(run_id, model_id)
    assert judged.classes
    outcomes, threshold = _outcomes(judged, rows), percent / 100
    confusion = outcomes.confusion(threshold)
    scores = {
        "accuracy": confusion.accuracy,
        "precision": confusion.precision,
        "recall": confusion.recall,
        "F1": confusion.f1,
    }
    tiles = html.Div(
        [html.Div([html.B(share(value)), name]) for name, value in scores.items()], className="shares"
    )
    caption = html.P(
        ["Export › Predictions uses it. In a terminal: ", html.Code(f"predict --threshold {threshold:g}")],
        className="caption",
    )
    return (
        roc_figure(judged.class_fit, theme_named(theme), outcomes, threshold),
        ["Call it ", html.B(judged.classes.positive), " above ", html.B(f"{percent:g}%")],
        [_matrix(confusion, judged.classes, judged.is_weighted), tiles, caption],
    )


def _matrix(confusion: Confusion, classes: Classes, weighted: bool) -> Component:
    def heading(word: str, label: str) -> Component:
        return html.Th([f"{word} ", html.B(label)], title=f"{word} {label}")

    def cell(value: float, kind: str) -> Component:
        return html.Td(f"{value:z,.{int(weighted)}f}", className=kind)

    rows = [
        [html.Td(), *(heading("called", label) for label in classes.labels)],
        [
            heading("is", classes.negative),
            cell(confusion.true_negatives, "right"),
            cell(confusion.false_positives, "wrong"),
        ],
        [
            heading("is", classes.positive),
            cell(confusion.false_negatives, "wrong"),
            cell(confusion.true_positives, "right"),
        ],
    ]
    return html.Table(html.Tbody([html.Tr(row) for row in rows]))
