"""A phase portrait: the flow, its fixed points, and a simulation's path through it."""

from collections.abc import Sequence

import numpy as np

from srcore.dynamics.observations import Observations
from srcore.dynamics.portrait import FixedPoint, Portrait, Stability
from srcore.dynamics.simulation import Simulation

from .rows import Trace, covering_axis, line, row_points
from .theme import Figure, Theme, base_layout, plain

MARKS = {
    Stability.STABLE: ("circle", "●"),
    Stability.UNSTABLE: ("diamond-open", "◇"),
    Stability.SADDLE: ("x", "✕"),
    Stability.NEUTRAL: ("circle-open-dot", "⊙"),
}
"""For Plotly, and for text."""
_ARROW = 0.045
"""Its length, as a share of the axes."""


def portrait_figure(
    portrait: Portrait,
    fixed_points: Sequence[FixedPoint],
    simulation: Simulation,
    rows: Observations,
    titles: tuple[str, str],
    theme: Theme,
) -> Figure:
    """Of a single state, it is the rate against the state, and the path runs along the axis."""
    axes, points = list(portrait.axes), portrait.points
    if len(axes) == 1:
        covered = np.array([points[0], portrait.rates[0]])
        path = simulation.states[axes] * [[1], [0]]
        traces = [line("flow", covered[0], covered[1], theme.accent)]
        places = [(each.states[0], 0.0) for each in fixed_points]
    else:
        covered, path, traces = points, simulation.states[axes], [_arrows(portrait, theme)]
        if max(axes) < len(rows.values):
            x, y = rows.values[axes]
            traces += row_points(x, y, rows.row_numbers, rows.held_out, titles, theme.muted)
        places = [(each.states[axes[0]], each.states[axes[1]]) for each in fixed_points]
    traces += [
        line("simulation", path[0], path[1], theme.selected),
        _marks("start", [path[:, 0]], ["start"], {"color": theme.selected, "size": 9}),
        _marks(
            "fixed points",
            places,
            [plain(each.kind) for each in fixed_points],
            {
                "color": theme.accent,
                "size": 11,
                "symbol": [MARKS[each.stability][0] for each in fixed_points],
            },
        ),
    ]
    covered = np.hstack([covered, np.reshape(places, (-1, 2)).T])
    x_axis, y_axis = (covering_axis(theme, *each, False, 0.04) for each in zip(titles, covered, strict=True))
    at_rest = {"zeroline": len(axes) == 1, "zerolinecolor": theme.muted}
    layout = {"xaxis": x_axis | {"showgrid": False}, "yaxis": y_axis | at_rest | {"showgrid": False}}
    return {"data": traces, "layout": base_layout(theme) | layout}


def _arrows(portrait: Portrait, theme: Theme) -> Trace:
    """All are equally long, since the speed spans decades. Every other point of the grid has one."""
    side = round(portrait.points.shape[1] ** 0.5)
    points, rates = (
        each.reshape(2, side, side)[:, ::2, ::2].reshape(2, -1) for each in (portrait.points, portrait.rates)
    )
    spans = np.ptp(points, axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        along = _ARROW * rates / spans / np.hypot(*rates / spans)
    across = np.array([-along[1], along[0]])
    # As markers, the heads would be a shape each for the browser to draw.
    tip, barbs = along / 2, (along / 6 + across / 5, along / 6 - across / 5)
    corners = np.stack([-tip, tip, barbs[0], tip, barbs[1], tip * np.nan], axis=-1)
    x, y = (points[..., None] + spans[..., None] * corners).reshape(2, -1)
    return line("flow", x, y, theme.line) | {"line": {"color": theme.line, "width": 1, "simplify": False}}


def _marks(
    name: str, places: Sequence[Sequence[float] | np.ndarray], texts: list[str], marker: Trace
) -> Trace:
    x, y = np.array(places).reshape(-1, 2).T.tolist()
    hover = "%{text}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>"
    return {
        "name": name,
        "mode": "markers",
        "x": x,
        "y": y,
        "text": texts,
        "marker": marker,
        "hovertemplate": hover,
    }
