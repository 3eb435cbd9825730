"""Runs side by side: every guess on shared axes, the best so far of each strategy, and their fronts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.library.standings import Entrant, best_by
from srcore.problem.front import front_of
from srcore.store.stream import Density, Sketch

from .errors import ErrorScale, density_trace, padded
from .theme import Figure, Theme, axis, base_layout, log_axis, plain, translucent

COLUMNS, ROWS = 100, 56
MOST_PLOTS = 40
_PLOT_PIXELS, _TITLE_PIXELS, _AXIS_PIXELS = 112, 26, 42
_GAP = 0.014
_CURVE_POINTS = 150
_CURVE_DECADES = 3


@dataclass(frozen=True, eq=False)
class Lane:
    """What is drawn of one run."""

    sketch: Sketch
    times: np.ndarray
    errors: np.ndarray
    """With `times`, the steps of the best so far."""


@dataclass(frozen=True)
class Course:
    """What all runs share."""

    by_guesses: bool
    end: float
    scale: ErrorScale

    @property
    def unit(self) -> str:
        return "guesses" if self.by_guesses else "seconds"

    def places(self, lane: Lane, times: np.ndarray) -> np.ndarray:
        return np.interp(times, lane.sketch.density.x_edges, lane.sketch.made) if self.by_guesses else times


def colour_of(place: int, theme: Theme) -> str:
    return theme.series[place % len(theme.series)]


def guesses_figure(
    entrants: Sequence[Entrant],
    lanes: Mapping[str, Lane],
    notes: Mapping[str, str],
    course: Course,
    most_columns: int,
    theme: Theme,
) -> Figure:
    """A small plot for each run. Lanes and notes go by run id. The layout has the `height` that it needs."""
    cells = _cells(entrants, most_columns)
    rows, columns = (max(cell[side] for cell in cells) + 1 for side in (0, 1))
    pitch = _PLOT_PIXELS + _TITLE_PIXELS
    layout: dict[str, Any] = base_layout(theme) | {"height": rows * pitch + _AXIS_PIXELS, "annotations": []}
    layout["margin"] |= {"t": 0, "b": _AXIS_PIXELS}
    layout["uirevision"] = course.unit
    for column in range(columns):
        left = column * (1 + _GAP) / columns
        shared = {"matches": "x"} if column else {}
        ticks = {"nticks": 4, "tickformat": "~s" if course.by_guesses else "~g", "tickangle": 0}
        place = {"domain": [left, min(left + (1 + _GAP) / columns - _GAP, 1)], "anchor": _id("y", rows - 1)}
        # A label at the very end would touch the next plot's.
        extent = [-0.015 * course.end, 0.999 * course.end]
        layout[_id("xaxis", column)] = axis(theme, course.unit, range=extent, **place, **ticks, **shared)
    for row in range(rows):
        bottom = (rows - 1 - row) / rows
        place = {"domain": [bottom, bottom + _PLOT_PIXELS / pitch / rows], "anchor": "x"}
        layout[_id("yaxis", row)] = course.scale.axis(theme) | place | ({"matches": "y"} if row else {})
    traces = []
    for (row, column), (number, run_id) in cells.items():
        x, y, colour = _id("x", column), _id("y", row), colour_of(number, theme)
        drawn = _lane_traces(lanes[run_id], course, colour, theme) if run_id in lanes else []
        # Plotly leaves out the axes of a plot that has no trace.
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in drawn or [{"type": "scatter", "x": [None]}]]
        place = {"xref": "paper", "x": layout[_id("xaxis", column)]["domain"][0], "xanchor": "left"}
        place |= {"yref": "paper", "y": layout[_id("yaxis", row)]["domain"][1], "yanchor": "bottom"}
        title = _title(
            run_id, notes[run_id] or (entrants[number].name if most_columns > 2 else ""), colour, theme
        )
        layout["annotations"].append(place | title)
    return {"data": traces, "layout": layout}


def _cells(entrants: Sequence[Entrant], most_columns: int) -> dict[tuple[int, int], tuple[int, str]]:
    """By row and column, an entrant's number and a run. Each has a column, if that leaves few gaps."""
    stacked = {
        (row, number): (number, run.id)
        for number, entrant in enumerate(entrants)
        for row, run in enumerate(entrant.runs[: max(MOST_PLOTS // len(entrants), 1)])
    }
    rows = max(row for row, _ in stacked) + 1
    if 1 < len(entrants) <= most_columns and rows * len(entrants) <= 1.5 * len(stacked):
        return stacked
    runs = [
        (turn, number, run.id) for number, each in enumerate(entrants) for turn, run in enumerate(each.runs)
    ]
    shown = sorted(sorted(runs)[:MOST_PLOTS], key=lambda run: run[1])
    columns = math.ceil(len(shown) / math.ceil(len(shown) / most_columns))
    return {divmod(place, columns): (number, id) for place, (_, number, id) in enumerate(shown)}


def _id(name: str, place: int) -> str:
    return f"{name}{place + 1 if place else ''}"


def _title(run_id: str, words: str, colour: str, theme: Theme) -> dict[str, Any]:
    link = f'<a href="/runs/{run_id}" target="_self" style="color:{theme.ink}">{run_id}</a>'
    short = words if len(words) <= 20 else words[:19] + "…"
    return {"text": f'<span style="color:{colour}">●</span> {link} {plain(short)}', "showarrow": False}


def _lane_traces(lane: Lane, course: Course, colour: str, theme: Theme) -> list[dict[str, Any]]:
    density = lane.sketch.density
    edges = course.places(lane, density.x_edges)
    wide = np.diff(edges) > 0
    if not wide.any():
        return []
    density = Density(
        np.append(edges[:-1][wide], edges[-1]), density.log_error_edges, density.counts[:, wide]
    )
    best = {
        "type": "scatter",
        "name": "best so far",
        "mode": "lines",
        "x": [*course.places(lane, lane.times).tolist(), float(edges[-1])],
        "y": [course.scale.drawn(error) for error in (*lane.errors.tolist(), *lane.errors[-1:].tolist())],
        "line": {"shape": "hv", "color": theme.ink, "width": 1.3},
        "hovertemplate": f"best so far: {course.scale.name} %{{y:.4~g}}<extra></extra>",
    }
    return [density_trace(density, (translucent(colour, 0.2), colour)), best]


def medians_figure(
    entrants: Sequence[Entrant], lanes: Mapping[str, Lane], course: Course, theme: Theme
) -> Figure:
    """Most progress comes early, so the axis is logarithmic. A run keeps its error once it has ended."""
    first = max(course.end / 10**_CURVE_DECADES, 1 if course.by_guesses else 0)
    traces: list[dict[str, Any]] = []
    drawn: list[float] = []
    for number, entrant in enumerate(entrants):
        ended = [lanes[run.id] for run in entrant.counted if run.id in lanes]
        if not ended:
            continue
        last = max(float(course.places(lane, lane.sketch.density.x_edges)[-1]) for lane in ended)
        places = np.geomspace(min(first, last), last, _CURVE_POINTS)
        curves = best_by(places, [(course.places(lane, lane.times), lane.errors) for lane in ended])
        known = np.isfinite(curves).all(axis=0)
        least, median, most = np.maximum(curves[:, known], course.scale.floor).tolist()
        drawn += least + most
        x, colour = places[known].tolist(), colour_of(number, theme)
        band = {"fill": "toself", "fillcolor": translucent(colour, 0.16), "line": {"width": 0}}
        line = {"type": "scatter", "mode": "lines", "name": plain(entrant.name)}
        traces.insert(0, line | band | {"x": x + x[::-1], "y": least + most[::-1], "hoverinfo": "skip"})
        hover = f"{plain(entrant.name)}<br>median {course.scale.name} %{{y:.4~g}}<extra></extra>"
        traces.append(
            line | {"x": x, "y": median, "line": {"color": colour, "width": 2}, "hovertemplate": hover}
        )
    span = [math.log10(first), math.log10(max(course.end, 2 * first))]
    x_axis = log_axis(theme, course.unit, _CURVE_DECADES, range=span)
    x_axis |= {"tickformat": "~s"} if course.by_guesses else {}
    layout = {"xaxis": x_axis, "yaxis": _error_axis(drawn, course.scale, theme), "uirevision": course.unit}
    return {"data": traces, "layout": base_layout(theme) | layout}


def fronts_figure(entrants: Sequence[Entrant], scale: ErrorScale, theme: Theme) -> Figure:
    """Points carry the ids of their run and model as `customdata`."""
    traces: list[dict[str, Any]] = []
    for number, entrant in enumerate(entrants):
        # One trace for all of an entrant's runs, with a gap after each front.
        points = [(run.id, model) for run in entrant.runs for model in (*front_of(run.front), None)]
        colour = colour_of(number, theme)
        hover = "%{customdata[0]} %{customdata[1]}, complexity %{x}<br>" + f"{scale.name} %{{y:.4~g}}"
        trace = {
            "type": "scatter",
            "name": plain(entrant.name),
            "mode": "lines+markers",
            "x": [model and model.complexity for _, model in points],
            "y": [model and scale.drawn(model.train_error) for _, model in points],
            "customdata": [[run_id, model and model.id] for run_id, model in points],
            "line": {"shape": "hv", "color": translucent(colour, 0.6), "width": 1.2},
            "marker": {"size": 4, "color": colour},
            "hovertemplate": f"{plain(entrant.name)}<br>{hover}<extra></extra>",
        }
        traces.insert(0, trace)
    measure = entrants[0].runs[0].about.settings.complexity
    errors = [error for trace in traces for error in trace["y"] if error]
    layout = {"xaxis": axis(theme, f"complexity ({measure})"), "yaxis": _error_axis(errors, scale, theme)}
    return {"data": traces, "layout": base_layout(theme) | layout | {"uirevision": scale.name}}


def _error_axis(errors: Sequence[float], scale: ErrorScale, theme: Theme) -> dict[str, Any]:
    if not errors:
        return scale.axis(theme)
    low, high = padded(math.log10(min(errors)), min(math.log10(max(errors)), scale.span[1]))
    return log_axis(theme, f"training {scale.name}", high - low, range=[low, high])
