"""Every guess: error over time."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from srcore.expressions.origins import Origin
from srcore.store.marks import Mark
from srcore.store.models import Arrival
from srcore.store.spots import Spot
from srcore.store.stream import SOURCES, Density, Points
from srcore.store.timeline import Layer

from .errors import ErrorScale, density_trace, sources_trace, spots_trace
from .sources import origin_name, source_colours
from .theme import Figure, Theme, as_thumbnail, axis, base_layout, plain, translucent

COLUMNS, ROWS = 320, 120
MOST_MARKERS = 3000
"""More would be slow to draw without WebGL, which remote desktops often lack."""
MOST_STEPS = 400
MOST_MARKS = 40
_WORD_WIDTH = 0.08
"""Of a mark's word, as a share of the time axis."""


@dataclass(frozen=True)
class History:
    guesses: Density | Points
    best: Sequence[Arrival]
    seconds: float
    horizon: float
    """Where the time axis ends."""
    linear_error: float | None
    singles_since: float
    random_error: float | None = None
    random_guesses: int = 0
    marks: Sequence[Mark] = ()
    spots: Sequence[Spot] = ()
    """The guesses that can be opened."""


@dataclass(frozen=True)
class Colouring:
    """By origin or by island. With `only`, the guesses are all of that one."""

    layer: Layer
    only: int | None = None


def guess_figure(
    history: History, scale: ErrorScale, theme: Theme, colouring: Colouring | None = None
) -> Figure:
    drawn = [*_levels(history, scale, theme), *_moments(history, theme)]
    layout = {
        "xaxis": axis(theme, "seconds", range=[-0.008 * history.horizon, history.horizon]),
        "yaxis": replace(scale, name=f"estimated {scale.name}").axis(theme),
        "shapes": [line for line, _ in drawn],
        "annotations": [label for _, label in drawn],
    }
    traces = [_guess_trace(history.guesses, scale, theme, colouring), _best_trace(history, scale, theme)]
    if history.spots:
        traces.append(spots_trace(history.spots, "time", scale, translucent(theme.ink, 0.75), 3.5))
    return {"data": traces, "layout": base_layout(theme) | layout}


def as_strip(figure: Figure) -> Figure:
    """For a low room: with few labels, and with finer dots."""
    strip = as_thumbnail(figure)
    layout = strip["layout"]
    layout["meta"]["large"]["annotations"], layout["annotations"] = layout["annotations"], []
    layout["xaxis"] |= {"ticksuffix": " s", "nticks": 6, "showgrid": False, "automargin": False}
    layout["yaxis"] |= {"title": {"text": "error", "standoff": 4}, "nticks": 3, "showgrid": False}
    for trace in strip["data"][2:]:
        trace["marker"]["size"] = 2
    return strip


def thinned(best: Sequence[Arrival], most: int = MOST_STEPS) -> list[Arrival]:
    """The largest steps of a staircase, in order. Its ends and any step up always stay."""
    if len(best) <= most:
        return list(best)
    drops = -np.diff(np.log([max(step.train_error, math.ulp(0)) for step in best]), prepend=math.inf)
    drops[drops < 0] = drops[-1] = math.inf
    return [best[place] for place in np.sort(np.argsort(-drops)[:most])]


def _levels(history: History, scale: ErrorScale, theme: Theme) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    linear, size_penalty = scale.drawn(history.linear_error), scale.drawn(history.random_error)
    levels: list[tuple[float, str, dict[str, Any]]] = []
    if linear is not None:
        levels.append((linear, "4px,3px", {"text": "linear fit"}))
    if size_penalty is not None:
        meaning = (
            f"The least training error among {history.random_guesses:,} random formulas,<br>"
            "fitted and scored like the rest. They were made before the search,<br>"
            "and are not among its guesses. More of them would get lower."
        )
        label: dict[str, Any] = {
            "text": f"best of {history.random_guesses:,} random guesses",
            "hovertext": meaning,
        }
        # The two levels can coincide, so their labels stand side by side.
        levels.append((size_penalty, "1px,3px", label | {"xshift": 0 if linear is None else -64}))
    place = {"xref": "paper", "x": 1, "xanchor": "right"}
    return [
        (
            _line(theme, dash) | {"xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level},
            _label(theme) | place | _beside(math.log10(level), scale) | label,
        )
        for level, dash, label in levels
    ]


def _beside(log_level: float, scale: ErrorScale) -> dict[str, Any]:
    """Under its line, unless that is near the bottom, where the best guesses are."""
    above = log_level < 0.75 * scale.span[0] + 0.25 * scale.span[1]
    return {"y": log_level, "yanchor": "bottom" if above else "top", "yshift": 1 if above else -1}


def _moments(history: History, theme: Theme) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    moments: list[tuple[float, str, dict[str, Any]]] = []
    if since := history.singles_since:
        moments.append(
            (since, "4px,3px", {"text": "counts only", "y": 0, "yanchor": "bottom", "xanchor": "right"})
        )
    at_once: dict[float, list[Mark]] = {}
    for mark in history.marks[-MOST_MARKS:]:
        # A change that rescores the front is stored a hair after the pause that it was made in.
        at_once.setdefault(round(mark.time, 6), []).append(mark)
    last_word = -math.inf
    for time, marks in at_once.items():
        lines = [line for mark in marks for line in textwrap.wrap(mark.text or mark.kind, 60, max_lines=4)]
        word = "changed" if any(mark.kind == "changed" for mark in marks) else marks[-1].kind
        if crowded := time - last_word < _WORD_WIDTH * history.horizon:
            word = "▾"
        room = time > _WORD_WIDTH * history.horizon
        if not crowded:
            last_word = time if room else time + _WORD_WIDTH * history.horizon
        label = {"text": plain(word), "hovertext": "<br>".join(map(plain, lines)), "y": 1, "yanchor": "top"}
        moments.append(
            (time, "1px,3px", label | {"xanchor": "center" if crowded else "right" if room else "left"})
        )
    return [
        (
            _line(theme, dash) | {"yref": "paper", "y0": 0, "y1": 1, "x0": time, "x1": time},
            _label(theme) | {"yref": "paper", "x": time} | label,
        )
        for time, dash, label in moments
    ]


def _line(theme: Theme, dash: str) -> dict[str, Any]:
    return {"type": "line", "line": {"color": theme.ink, "width": 1, "dash": dash}}


def _label(theme: Theme) -> dict[str, Any]:
    hover = base_layout(theme)["hoverlabel"]
    return {"showarrow": False, "bgcolor": theme.panel, "opacity": 0.9, "hoverlabel": hover}


def _guess_trace(
    guesses: Density | Points, scale: ErrorScale, theme: Theme, colouring: Colouring | None
) -> dict[str, Any]:
    colours = source_colours(colouring.layer, theme) if colouring else []
    if isinstance(guesses, Density):
        if colouring is None:
            return density_trace(guesses, theme.density)
        if colouring.only is None:
            return sources_trace(guesses, colours)
        colour = colours[colouring.only % SOURCES]
        return density_trace(guesses, (translucent(colour, 0.4), colour))
    log_errors = guesses.guesses["log_error"].astype(float)
    by_origin = colouring and colouring.layer == Layer.ORIGIN
    sources = (guesses.guesses["origin"] if by_origin else guesses.islands).astype(int) % SOURCES
    if len(log_errors) > MOST_MARKERS:
        cells: Any = np.arange(SOURCES + 1), ROWS, COLUMNS
        counts, (_, error_edges, times) = np.histogramdd((sources, log_errors, guesses.times), cells)
        return _guess_trace(Density.of_sources(times, error_edges, counts), scale, theme, colouring)
    marker: dict[str, Any] = {"size": 4, "color": translucent(theme.accent, 0.4)}
    if colouring:
        marker |= {"color": [colours[source] for source in sources], "opacity": 0.85, "line": {"width": 0}}
    return {
        "type": "scatter",
        "name": "guesses",
        "mode": "markers",
        "x": guesses.times.round(7).tolist(),
        "y": [float(f"{error:.7g}") for error in 10**log_errors],
        "text": [
            f"complexity {guess['complexity']}, {origin_name(Origin(guess['origin']))}, island {island + 1}"
            for guess, island in zip(guesses.guesses, guesses.islands.astype(int).tolist(), strict=True)
        ],
        "marker": marker,
        "hovertemplate": f"{scale.name} about %{{y:.3~g}}<br>%{{text}}<br>Not kept<extra></extra>",
    }


def _best_trace(history: History, scale: ErrorScale, theme: Theme) -> dict[str, Any]:
    best = thinned(history.best)
    steps = [*best, *best[-1:]]
    return {
        "type": "scatter",
        "name": "best so far",
        "mode": "lines",
        "x": [*(step.time for step in best), history.seconds],
        "y": [scale.drawn(step.train_error) for step in steps],
        "customdata": [step.id for step in steps],
        "line": {"shape": "hv", "color": theme.ink, "width": 1.6},
        "hovertemplate": f"best so far: %{{customdata}}<br>{scale.name} %{{y:.4~g}}<extra></extra>",
    }
