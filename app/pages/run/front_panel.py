"""The panel of the Pareto front: its plot, its replay and its table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html
from dash.development.base_component import Component

from srcore.boosting.outline import outline
from srcore.expressions.printing import short_text
from srcore.problem.model import Model
from srcore.selection.pick_names import Pick, pick_labels
from srcore.store.about import About
from srcore.store.catalog import open_run
from srcore.store.run import Run

from ...figures.errors import ErrorScale
from ...figures.front import ROWS, front_figure
from ...figures.theme import Figure, message_figure, theme_named
from ...views import wording
from ...views.scales import digits, error_scale
from ..ids import THEME
from . import ids
from .live_plot import LivePlot
from .reading import leave_as_it_is

PLOT = LivePlot(ids.FRONT_PLOT)
PLOT.connect()
_NOW = 100
_MOST_DECADES_FOR_OWN = 1


def layout(about: About) -> Component:
    legend = "● training   ○ validation" if about.validation_rows else "● training; no rows are held out"
    head = [
        html.H2("Pareto front", className="panel-title"),
        html.Span(legend, className="hint legend"),
        PLOT.reset_button(),
        *(
            html.Button(
                pick.label.capitalize(), id=ids.PICK.format(pick), className="button", title=pick.help
            )
            for pick in Pick
        ),
    ]
    replay = [
        html.Button("Replay", id=ids.PLAY, className="button quiet play"),
        dmc.Slider(
            id=ids.REPLAY, value=_NOW, max=_NOW, size="sm", label=None, updatemode="drag", thumbLabel="Replay"
        ),
        html.Span("now", id=ids.REPLAY_LABEL, className="hint"),
    ]
    columns = ("Complexity", "Formula", "", "Training", *["Validation"] * bool(about.validation_rows))
    aria: dict[str, Any] = {"aria-label": "Models on the front"}
    table = html.Div(id=ids.FRONT_TABLE, className="models", tabIndex=0, role="listbox", **aria)
    return html.Section(
        [
            html.Div(head, className="panel-head"),
            PLOT.layout(),
            html.Div(replay, className="replay"),
            html.Div([html.Span(column) for column in columns], className="model-row heading"),
            table,
            dcc.Store(id=ids.REPLAY_TIME),
            dcc.Store(id=ids.FRONT_ROWS),
        ],
        className="panel front-panel",
    )


@callback(
    Output(ids.REPLAY_TIME, "data"),
    Output(ids.REPLAY_LABEL, "children"),
    Input(ids.REPLAY, "value"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    on_error=leave_as_it_is,
)
def go_back_in_time(position: float, run_id: str) -> tuple[float | None, str]:
    """The slider runs over the front's changes. Over time, most would crowd into its first pixels."""
    arrivals = open_run(run_id).arrivals()
    if position >= _NOW or not arrivals:
        return None, "now"
    time = arrivals[int(position / _NOW * len(arrivals))].time
    return time, f"at {wording.duration(time)}"


@callback(
    Output(PLOT.figure, "data"),
    Output(ids.FRONT_ROWS, "data"),
    Input(ids.PULSE, "data"),
    Input(ids.REPLAY_TIME, "data"),
    Input(PLOT.view, "data"),
    Input(THEME, "data"),
    Input(ids.SAVED, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_front(
    _: Any, time: float | None, view: dict[str, Any], theme: str, saved: Any, run_id: str
) -> tuple[Figure, list[dict[str, Any]]]:
    run = open_run(run_id)
    with run.snapshot():
        summary = run.summary()
        scale = error_scale(run, summary, view.get("y"), for_front=True)
        if not scale:
            return message_figure(wording.why_empty(summary), theme_named(theme)), []
        if (own := run.own_models()) and not view.get("y"):
            scale = _with_room_for(own, scale)
        cloud = run.stream.over_complexity(scale.span, rows=ROWS)
        front = summary.front if time is None else run.front_at(time)
    labels = pick_labels(summary.state.picks)
    figure = front_figure(front, labels, cloud, scale, run.about.settings.complexity, theme_named(theme), own)
    labels |= {model.id: "yours, on all rows" if model.all_rows else "yours" for model in own}
    labels |= {id: ", ".join(filter(None, [labels.get(id), "pinned"])) for id in run.pinned()}
    return figure, _rows(run, sorted([*front, *own], key=lambda model: model.complexity), labels)


def _with_room_for(own: Sequence[Model], scale: ErrorScale) -> ErrorScale:
    """One far above the front would squash it, and is drawn at the top edge instead."""
    logs = [math.log10(max(model.train_error, scale.floor)) for model in own]
    low, high = scale.span
    least, most = min(logs), min(max(logs), high + _MOST_DECADES_FOR_OWN)
    growth = max(low - least, 0) + max(most - high, 0)
    room = 0.06 * (high - low + growth)
    return replace(scale, span=(min(low - 0.2 * growth, least - room), max(high, most + room)))


def _rows(run: Run, front: Sequence[Model], labels: Mapping[str, str]) -> list[dict[str, Any]]:
    about = run.about
    return [
        {
            "id": model.id,
            "cells": [
                model.complexity,
                outline(model.tree, about.inputs, about.settings)
                or short_text(model.tree, about.inputs, digits(run, model.tree)),
                labels.get(model.id, ""),
                *wording.errors(model, bool(about.validation_rows)),
            ],
        }
        for model in front
    ]


clientside_callback(
    ClientsideFunction("front", "list"),
    Input(ids.FRONT_ROWS, "data"),
    Input(ids.SELECTED, "data"),
    Input(ids.CHOSEN, "data"),
)
clientside_callback(
    ClientsideFunction("front", "play"),
    Input(ids.PLAY, "n_clicks"),
    Input(PLOT.figure, "data"),
    State(ids.REPLAY, "value"),
    prevent_initial_call=True,
)
