"""The panel of every guess."""

import math
from dataclasses import replace
from typing import Any

from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from srcore.expressions.origins import Origin
from srcore.store import marks
from srcore.store.catalog import open_run
from srcore.store.run import Summary
from srcore.store.timeline import Layer

from ...figures.errors import ErrorScale, padded
from ...figures.guesses import COLUMNS, ROWS, Colouring, History, guess_figure
from ...figures.sources import source_name
from ...figures.theme import Figure, message_figure, theme_named
from ...views import wording
from ...views.scales import error_scale
from ..ids import THEME
from . import ids
from .live_plot import LivePlot
from .reading import leave_as_it_is

PLOT = LivePlot(ids.GUESS_PLOT)
PLOT.connect()
INSIDE = "look-inside"
LENS = "guess-lens"
"""A store: None, or the `layer` to colour the guesses by, with the `only` origin or island to show."""


def layout() -> Component:
    closed: dict[str, Any] = {"aria-expanded": "false"}
    head = [
        html.H2("Every guess", className="panel-title"),
        html.Span(id=ids.GUESS_HINT, className="hint"),
        PLOT.reset_button(),
        html.Button("Look inside", id=INSIDE, className="button quiet", **closed),
        dcc.Store(id=LENS),
    ]
    return html.Section(
        [html.Div(head, className="panel-head"), PLOT.layout()], className="panel guess-panel"
    )


@callback(
    Output(PLOT.figure, "data"),
    Output(ids.GUESS_HINT, "children"),
    Input(ids.PULSE, "data"),
    Input(PLOT.view, "data"),
    Input(LENS, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
    # Dash drops an answer when the next request overtakes it, so the clock waits for a slow one.
    running=[(Output(ids.TICK, "max_intervals"), 0, -1)],
)
def show_guesses(
    _: Any, view: dict[str, Any], lens: dict[str, Any] | None, theme: str, run_id: str
) -> tuple[Figure, str]:
    run = open_run(run_id)
    colouring = Colouring(Layer(lens["layer"]), lens["only"]) if lens else None
    with run.snapshot():
        summary = run.summary()
        scale = error_scale(run, summary, view.get("y"))
        if scale and not view.get("y"):
            scale = _down_to(summary.state.random_error, scale)
        guesses = scale and run.stream.over_time(
            view.get("x"), scale.span, columns=COLUMNS, rows=ROWS, **_narrowing(colouring)
        )
        if not scale or not guesses:
            return message_figure(wording.why_empty(summary), theme_named(theme)), ""
        best, totals, changes = run.best_so_far(), run.stream.totals(), marks.read(run.results)
    state = summary.state
    history = History(
        guesses,
        best,
        state.seconds,
        horizon(summary),
        state.linear_error,
        totals.singles_since,
        state.random_error,
        state.random_guesses,
        changes,
    )
    hints = [f"{totals.failed / totals.guesses:.1%} failed"]
    zoomed = view.get("x") or view.get("y")
    if colouring and colouring.only is not None:
        hints = [f"only {source_name(colouring.layer, colouring.only)}", "a click may open any other guess"]
    elif zoomed:
        hints.append("few dots keep their formula: a click opens the nearest that did")
    else:
        hints.append("click for the nearest kept formula")
    if totals.singles_since:
        hints.append(f"zooming ends at counts before {wording.duration(totals.singles_since)}")
    elif not zoomed:
        hints.append("drag to zoom in to single guesses")
    return guess_figure(history, scale, theme_named(theme), colouring), " · ".join(hints)


def _narrowing(colouring: Colouring | None) -> dict[str, Any]:
    if colouring is None:
        return {}
    if colouring.only is None:
        return {"by": colouring.layer}
    return (
        {"origin": Origin(colouring.only)} if colouring.layer == Layer.ORIGIN else {"island": colouring.only}
    )


def _down_to(error: float | None, scale: ErrorScale) -> ErrorScale:
    """Random guessing may have beaten the search."""
    level = scale.drawn(error)
    if level is None or math.log10(level) > scale.span[0]:
        return scale
    return replace(scale, span=(padded(math.log10(level), scale.span[1])[0], scale.span[1]))


def horizon(summary: Summary) -> float:
    """The time axis of a live run grows by doubling, so that the picture mostly stands still."""
    seconds, limit = summary.state.seconds, summary.about.settings.seconds
    if not summary.state.live:
        return seconds
    first = 60 if limit else 7.5
    doubled = first * 2 ** math.ceil(math.log2(max(seconds / first, 1)))
    return max(min(doubled, limit or math.inf), seconds)
