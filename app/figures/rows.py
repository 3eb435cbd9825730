"""What the plots of a table's rows share: points, lines, and axes that cover them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from srcore.problem.rows import spans_decades

from .theme import Theme, axis, log_axis, plain

Trace = dict[str, Any]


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
    ticks = {"tickvals": list(range(len(levels))), "ticktext": [plain(level[:16]) for level in levels]}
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
            "marker": {"color": colour, "opacity": 0.75, "size": size + extra, "symbol": symbol},
            "hovertemplate": hover,
        }
        for name, rows, symbol, extra in (
            ("training", ~held_out, "circle", 0),
            ("validation", held_out, "circle-open", 2),
        )
        if rows.any()
    ]
