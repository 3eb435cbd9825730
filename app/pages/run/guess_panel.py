"""The panel of every guess."""

import math
from typing import Any

from dash import Input, Output, State, callback, html
from dash.development.base_component import Component

from srcore.store.catalog import open_run
from srcore.store.run import Summary
from srcore.store.state import Status

from ...figures.guesses import COLUMNS, ROWS, History, guess_figure
from ...figures.theme import Figure, message_figure, theme_named
from ...ids import THEME
from .. import wording
from . import ids
from .live_plot import LivePlot
from .reading import error_scale, leave_as_it_is

PLOT = LivePlot(ids.GUESS_PLOT)
PLOT.connect()


def layout() -> Component:
    head = [
        html.H2("Every guess", className="panel-title"),
        html.Span(id=ids.GUESS_HINT, className="hint"),
        PLOT.reset_button(),
    ]
    return html.Section(
        [html.Div(head, className="panel-head"), PLOT.layout()], className="panel guess-panel"
    )


@callback(
    Output(PLOT.figure, "data"),
    Output(ids.GUESS_HINT, "children"),
    Input(ids.PULSE, "data"),
    Input(PLOT.view, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
    # Dash drops an answer when the next request overtakes it, so the clock waits for a slow one.
    running=[(Output(ids.TICK, "max_intervals"), 0, -1)],
)
def show_guesses(_: Any, view: dict[str, Any], theme: str, run_id: str) -> tuple[Figure, str]:
    run = open_run(run_id)
    with run.snapshot():
        summary = run.summary()
        scale = error_scale(run, summary, view.get("y"))
        guesses = scale and run.stream.over_time(view.get("x"), scale.span, columns=COLUMNS, rows=ROWS)
        if not scale or not guesses:
            return message_figure(wording.why_empty(summary), theme_named(theme)), ""
        best, totals = run.best_so_far(), run.stream.totals()
    state = summary.state
    history = History(
        guesses, best, state.seconds, _horizon(summary), state.linear_error, totals.singles_since
    )
    hints = [f"{totals.failed / totals.guesses:.1%} failed"]
    zoomed = view.get("x") or view.get("y")
    if zoomed:
        hints.append("few dots keep their formula: a click opens the nearest that did")
    else:
        hints.append("click for the nearest kept formula")
    if totals.singles_since:
        hints.append(f"zooming ends at counts before {wording.duration(totals.singles_since)}")
    elif not zoomed:
        hints.append("drag to zoom in to single guesses")
    return guess_figure(history, scale, theme_named(theme)), " · ".join(hints)


def _horizon(summary: Summary) -> float:
    """The time axis of a live run grows by doubling, so that the picture mostly stands still."""
    seconds, limit = summary.state.seconds, summary.about.settings.seconds
    if summary.state.status != Status.RUNNING:
        return seconds
    first = 60 if limit else 7.5
    doubled = first * 2 ** math.ceil(math.log2(max(seconds / first, 1)))
    return max(min(doubled, limit or math.inf), seconds)
