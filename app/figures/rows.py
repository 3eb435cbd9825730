"""What the plots of a table's rows share: points, lines, and axes that cover them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from srcore.problem.rows import some_rows, spans_decades

from .theme import Theme, axis, log_axis, plain, translucent

Trace = dict[str, Any]
_MOST_LEVELS = 40
"""Of more, as groups can be, an axis names a few."""
_MOST_BARS = 150
"""More would hide the points, and each is a shape that the browser must draw."""


def covering_axis(
    theme: Theme, title: str, values: np.ndarray, logarithmic: bool | None = None, margin: float = 0.06
) -> dict[str, Any]:
    """It covers these values only. A pole of a curve between two rows would flatten the picture."""
    values = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    if logarithmic is None:
        logarithmic = spans_decades(values)
    ends = np.array([values.min(), values.max()])
    low, high = (np.log10(ends) if logarithmic else ends).tolist()
    room = margin * ((high - low) or abs(high) or 1)
    covered = [low - room, high + room]
    if logarithmic:
        return log_axis(theme, title, high - low, range=covered)
    return axis(theme, title, type="linear", range=covered)


def level_axis(theme: Theme, title: str, levels: Sequence[str]) -> dict[str, Any]:
    named = range(0, len(levels), 1 if len(levels) <= _MOST_LEVELS else len(levels) // 4 + 1)
    ticks = {"tickvals": list(named), "ticktext": [plain(levels[place][:16]) for place in named]}
    return axis(theme, title, type="linear", range=[-0.5, len(levels) - 0.5], showgrid=False, **ticks)


def jittered(levels: np.ndarray, seed: int = 0) -> np.ndarray:
    """Rows of one level are spread out, so that they can be told apart."""
    return levels + np.random.default_rng(len(levels) + seed).uniform(-0.25, 0.25, len(levels))


def line(name: str, x: np.ndarray, y: np.ndarray, colour: str) -> Trace:
    style = {"color": colour, "width": 2}
    return {
        "name": name,
        "mode": "lines",
        "x": x.tolist(),
        "y": y.tolist(),
        "line": style,
        "hoverinfo": "skip",
    }


def error_bars(
    x: np.ndarray, y: np.ndarray, bars: np.ndarray | None, colour: str, along: str = "y"
) -> list[Trace]:
    """One standard deviation to each side. Of many points, a sample has them."""
    if bars is None:
        return []
    rows = some_rows(len(x), _MOST_BARS)
    style = {"array": bars[rows].tolist(), "color": colour, "thickness": 1, "width": 0}
    return [
        {
            "name": "error bars",
            "mode": "markers",
            "x": x[rows].tolist(),
            "y": y[rows].tolist(),
            "marker": {"opacity": 0},
            "opacity": 0.7,
            f"error_{along}": style,
            "hoverinfo": "skip",
        }
    ]


def with_bars(values: np.ndarray, bars: np.ndarray | None) -> np.ndarray:
    """For an axis to cover. A few long bars run off it, rather than flatten the picture."""
    if bars is None or not len(bars):
        return values
    reach = np.minimum(bars, np.quantile(bars, 0.8))
    return np.concatenate([values - reach, values + reach])


def row_points(
    x: np.ndarray,
    y: np.ndarray,
    row_numbers: np.ndarray,
    held_out: np.ndarray,
    names: tuple[str | None, str | None],
    colour: str,
) -> list[Trace]:
    """A value whose name is None is left out of the hover label."""
    size = 8 if len(x) < 40 else 5 if len(x) < 600 else 4
    values = (f"<br>{plain(name)}: %{{{key}:.6~g}}" for key, name in zip("xy", names, strict=True) if name)
    hover = f"row %{{customdata}}{''.join(values)}<extra></extra>"
    return [
        {
            "name": name,
            "mode": "markers",
            "x": x[rows].tolist(),
            "y": y[rows].tolist(),
            "customdata": row_numbers[rows].tolist(),
            # A clear colour paints much faster than an opacity, which takes a layer for each point.
            "marker": {"color": translucent(colour, 0.65), "size": size + extra, "symbol": symbol},
            "hovertemplate": hover,
        }
        for name, rows, symbol, extra in (
            ("training", ~held_out, "circle", 0),
            ("validation", held_out, "circle-open", 2),
        )
        if rows.any()
    ]
