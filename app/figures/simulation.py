"""The states of a simulation over time, with the rows that it should follow."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from srcore.dynamics.observations import Observations
from srcore.dynamics.simulation import Simulation
from srcore.tables.features import SECONDS_IN, Elapsed

from .rows import covering_axis, line, row_points
from .theme import Figure, Theme, base_layout, translucent

_REACH = 10
_GAP = 0.06
"""Between stacked plots, as a share of one."""


def simulation_figure(
    simulation: Simulation,
    state: int,
    rows: Observations | None,
    titles: tuple[str, str],
    theme: Theme,
    dates: Elapsed | None = None,
) -> Figure:
    values, traces, shapes = simulation.states[state], [], []
    time, covered = _along(simulation.time, dates), values
    if rows:
        shapes = _stretches(_along(rows.time, dates), rows.held_out, theme)
    if rows and state < len(rows.values):
        rows = rows.rows(np.isfinite(rows.values[state]))
        seen, names = rows.values[state], (None if dates else titles[0], titles[1])
        traces = row_points(
            _along(rows.time, dates), seen, rows.row_numbers, rows.held_out, names, theme.muted
        )
        covered = np.r_[in_reach(values, seen), seen]
    traces.append(line("simulation", time, values, theme.selected))
    x_axis = covering_axis(theme, titles[0], time, logarithmic=False, margin=0.02)
    y_axis = covering_axis(theme, titles[1], covered, logarithmic=False)
    layout = {"xaxis": x_axis | ({"type": "date"} if dates else {}), "yaxis": y_axis, "shapes": shapes}
    return {"data": traces, "layout": base_layout(theme) | layout}


def in_reach(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For an axis to cover. A simulation that runs away leaves the plot, rather than flatten the data."""
    known = np.r_[values[0], seen]
    low, high = np.nanmin(known), np.nanmax(known)
    has_run_away = np.nanmax(np.abs(values - values[0])) > _REACH * (high - low)
    return values.clip(2 * low - high, 2 * high - low) if has_run_away else values


def stacked(figures: Sequence[Figure]) -> Figure:
    """Above each other, on one axis of time."""
    count, layout, traces = len(figures), dict(figures[0]["layout"]), []
    for place, figure in enumerate(figures):
        suffix, top = str(place + 1) * bool(place), 1 - place / count
        domain = [max(top - (1 - _GAP * (place < count - 1)) / count, 0), top]
        layout[f"yaxis{suffix}"] = figure["layout"]["yaxis"] | {"domain": domain}
        layout["xaxis"] = layout["xaxis"] | {"anchor": f"y{suffix}"}
        traces += [each | {"yaxis": f"y{suffix}"} for each in figure["data"]]
    return {"data": traces, "layout": layout}


def _along(time: np.ndarray, dates: Elapsed | None) -> np.ndarray:
    """Plotly counts dates in milliseconds."""
    return 1000 * (dates.origin + time * SECONDS_IN[dates.unit]) if dates else time


def _stretches(time: np.ndarray, held_out: np.ndarray, theme: Theme) -> list[dict[str, Any]]:
    """A line where the data end, and a shade over those that were held out."""
    upright = {"yref": "paper", "y0": 0, "y1": 1, "x1": time[-1], "layer": "below"}
    shapes = [
        upright | {"type": "line", "x0": time[-1], "line": {"color": theme.line, "width": 1, "dash": "dot"}}
    ]
    if held_out.any():
        shade = {"fillcolor": translucent(theme.accent, 0.09), "line": {"width": 0}}
        shapes.append(upright | shade | {"type": "rect", "x0": time[held_out][0]})
    return shapes
