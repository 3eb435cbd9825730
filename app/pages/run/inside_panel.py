"""Looking inside a search. While it is open it covers the front, and steers the plot of every guess."""

from collections import Counter
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, callback, clientside_callback, dcc, html, no_update
from dash.development.base_component import Component

from srcore.store.catalog import open_run
from srcore.store.run import Run
from srcore.store.stream import SOURCES
from srcore.store.timeline import Layer

from ...figures.sources import MEANINGS, source_colours, source_name
from ...figures.theme import Theme, message_figure, theme_named
from ...figures.trends import trends_figure
from ...views import wording
from ..ids import THEME
from . import ids
from .guess_panel import INSIDE, LENS, PLOT, horizon
from .live_plot import graph
from .reading import leave_as_it_is

_PANEL, _COLOUR, _ONLY, _OFFERED = "inside", "inside-colour", "inside-only", "inside-offered"
_TRENDS, _SOURCES = "trend-plot", "inside-sources"
_ALL = "all"


def layout() -> Component:
    """Empty until it is opened, so that it costs a closed page nothing."""
    return html.Section(id=_PANEL, className="panel inside-panel", hidden=True)


@callback(
    Output(_PANEL, "children"),
    Output(_PANEL, "hidden"),
    Output(INSIDE, "children"),
    Output(INSIDE, "aria-expanded"),
    Output(LENS, "data"),
    Input(INSIDE, "n_clicks"),
    prevent_initial_call=True,
)
def open_or_close(clicks: int) -> tuple[Any, ...]:
    if clicks % 2:
        return _contents(), False, "Show front", "true", no_update
    return None, True, "Look inside", "false", None


def _contents() -> list[Component]:
    colours: Any = [{"value": value, "label": value.capitalize()} for value in ("none", "origin", "island")]
    everything: Any = [{"value": _ALL, "label": "All guesses"}]
    label: dict[str, Any] = {"aria-label": "Show only the guesses of one origin or island"}
    head = [
        html.H2("Inside the search", className="panel-title"),
        html.Span(className="spacer"),
        html.Span("Colour by", className="caption"),
        dmc.SegmentedControl(id=_COLOUR, data=colours, value="none", size="xs", transitionDuration=0),
        dmc.Select(
            id=_ONLY,
            data=everything,
            value=_ALL,
            size="xs",
            w=160,
            allowDeselect=False,
            comboboxProps={"keepMounted": False},
            **label,
        ),
    ]
    legend = "Of the guesses: mean, standard deviation, least and most."
    trends = [html.Div(graph(_TRENDS), className="plot"), html.P(legend, className="caption")]
    body = [html.Div(trends, className="trends"), html.Div(id=_SOURCES, className="sources", tabIndex=0)]
    return [
        html.Div(head, className="panel-head"),
        html.Div(body, className="inside-body"),
        dcc.Store(id=_OFFERED),
    ]


clientside_callback(
    ClientsideFunction("races", "lens"),
    Output(_COLOUR, "disabled"),
    Input(_COLOUR, "value"),
    Input(_ONLY, "value"),
    prevent_initial_call=True,
)


@callback(
    Output(_TRENDS, "figure"),
    Output(_SOURCES, "children"),
    Output(_ONLY, "data"),
    Output(_OFFERED, "data"),
    Input(ids.PULSE, "data"),
    Input(PLOT.view, "data"),
    Input(THEME, "data"),
    State(ids.RUN, "data"),
    State(_OFFERED, "data"),
    on_error=leave_as_it_is,
    running=[(Output(ids.TICK, "max_intervals"), 0, -1)],
)
def look_inside(_: Any, view: dict[str, Any], theme_name: str, run_id: str, offered: Any) -> tuple[Any, ...]:
    run, theme = open_run(run_id), theme_named(theme_name)
    with run.snapshot():
        summary, trends = run.summary(), run.stream.trends(view.get("x"))
        made = {layer: run.stream.guesses_by(layer) for layer in (Layer.ORIGIN, Layer.ISLAND)}
        tables = [_origins(run, made[Layer.ORIGIN], theme), _islands(made[Layer.ISLAND], theme)]
    if trends:
        times = view.get("x") or (0, horizon(summary))
        figure = trends_figure(trends, summary.about.settings.objective.name, times, theme)
    else:
        figure = message_figure("No guesses here." if summary.front else wording.why_empty(summary), theme)
    choices = [{"value": _ALL, "label": "All guesses"}] + [
        {"value": f"{layer} {source}", "label": f"Only {source_name(layer, source)}"}
        for layer, sources in made.items()
        for source in sources
    ]
    return figure, tables, *([no_update] * 2 if choices == offered else [choices] * 2)


def _origins(run: Run, made: dict[int, int], theme: Theme) -> Component:
    improved = Counter(arrival.origin for arrival in run.arrivals())
    colours, guesses = source_colours(Layer.ORIGIN, theme), sum(made.values())
    rows = [
        html.Tr(
            [
                html.Td(source_name(Layer.ORIGIN, origin), className="swatch", title=MEANINGS[origin]),
                _share(made.get(origin, 0), guesses),
                _share(improved[origin], improved.total()),
            ],
            style={"--colour": colours[origin]},
        )
        for origin in MEANINGS
        if origin in made or origin in improved
    ]
    improvements = html.Th("Improvements", title="The guesses that reached the front")
    head = html.Thead(html.Tr([html.Th("Origin"), html.Th("Guesses"), improvements]))
    return html.Table([head, html.Tbody(rows)], id="origin-shares")


def _share(count: int, total: int) -> Component:
    share = count / (total or 1)
    text = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
    return html.Td(
        text, title=f"{count:,} of {total:,}", className="share", style={"--share": f"{share:.1%}"}
    )


def _islands(made: dict[int, int], theme: Theme) -> Component:
    colours = source_colours(Layer.ISLAND, theme)
    names = [
        html.Span(str(island + 1), className="swatch", style={"--colour": colours[island]})
        for island in made
        if island < SOURCES
    ]
    more = [f"The other {len(made) - len(names)} repeat these colours."] if len(made) > len(names) else []
    return html.P(["Islands", *names, *more], className="caption islands")
