"""Every guess: error over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.formulas.origins import Origin
from srcore.store.models import Arrival
from srcore.store.stream import Density, Points

from .errors import ErrorScale, density_trace
from .theme import Figure, Theme, axis, base_layout

COLUMNS, ROWS = 320, 120
MOST_MARKERS = 3000
"""More would be slow to draw without WebGL, which remote desktops often lack."""


@dataclass(frozen=True)
class History:
    guesses: Density | Points
    best: Sequence[Arrival]
    seconds: float
    horizon: float
    """Where the time axis ends."""
    linear_error: float | None
    singles_since: float


def guess_figure(history: History, scale: ErrorScale, theme: Theme) -> Figure:
    shapes, labels = [], []
    small = {"showarrow": False, "bgcolor": theme.panel, "opacity": 0.9}
    dashed = {"type": "line", "line": {"color": theme.ink, "width": 1, "dash": "4px,3px"}}
    if (linear := scale.drawn(history.linear_error)) is not None:
        shapes.append(dashed | {"xref": "paper", "x0": 0, "x1": 1, "y0": linear, "y1": linear})
        place = {"xref": "paper", "x": 1, "xanchor": "right", "y": np.log10(linear), "yanchor": "top"}
        labels.append(small | place | {"text": "linear fit", "yshift": -1})
    if since := history.singles_since:
        shapes.append(dashed | {"yref": "paper", "y0": 0, "y1": 1, "x0": since, "x1": since})
        place = {"yref": "paper", "y": 0, "yanchor": "bottom", "x": since, "xanchor": "right"}
        labels.append(small | place | {"text": "counts only"})
    layout = {
        "xaxis": axis(theme, "seconds", range=[-0.008 * history.horizon, history.horizon]),
        "yaxis": scale.axis(theme),
        "shapes": shapes,
        "annotations": labels,
    }
    traces = [_guess_trace(history.guesses, scale, theme), _best_trace(history, scale, theme)]
    return {"data": traces, "layout": base_layout(theme) | layout}


def _guess_trace(guesses: Density | Points, scale: ErrorScale, theme: Theme) -> dict[str, Any]:
    if isinstance(guesses, Density):
        return density_trace(guesses, theme.density)
    log_errors = guesses.guesses["log_error"].astype(float)
    if len(log_errors) > MOST_MARKERS:
        counts, error_edges, times = np.histogram2d(log_errors, guesses.times, (ROWS, COLUMNS))
        return density_trace(Density(times, error_edges, counts), theme.density)
    return {
        "type": "scatter",
        "name": "guesses",
        "mode": "markers",
        "x": guesses.times.round(7).tolist(),
        "y": [float(f"{error:.7g}") for error in 10**log_errors],
        "text": [
            f"complexity {guess['complexity']}, {origin_name(Origin(guess['origin']))}"
            for guess in guesses.guesses
        ],
        "marker": {"size": 4, "color": theme.accent, "opacity": 0.55},
        "hovertemplate": f"{scale.name} %{{y:.4~g}}<br>%{{text}}<extra></extra>",
    }


def _best_trace(history: History, scale: ErrorScale, theme: Theme) -> dict[str, Any]:
    steps = [*history.best, *history.best[-1:]]
    return {
        "type": "scatter",
        "name": "best so far",
        "mode": "lines",
        "x": [*(step.time for step in history.best), history.seconds],
        "y": [scale.drawn(step.train_error) for step in steps],
        "customdata": [step.id for step in steps],
        "line": {"shape": "hv", "color": theme.ink, "width": 1.6},
        "hovertemplate": f"best so far: %{{customdata}}<br>{scale.name} %{{y:.4~g}}<extra></extra>",
    }


def origin_name(origin: Origin) -> str:
    return origin.name.lower().replace("_", " ")
