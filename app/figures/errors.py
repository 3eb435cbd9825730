"""What the two plots of errors share: the logarithmic axis and the picture of counts."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.store.spots import Spot
from srcore.store.stream import Density, Span

from .theme import CLEAR, Theme, log_axis

_LEAST_DECADES = 0.1
_SHADES = 255


@dataclass(frozen=True)
class ErrorScale:
    name: str
    floor: float
    """Lower errors are rounding noise, and are drawn here."""
    span: Span
    """The logarithms that the axis covers."""

    def drawn(self, error: float | None) -> float | None:
        return max(error, self.floor) if error is not None and math.isfinite(error) else None

    def axis(self, theme: Theme) -> dict[str, Any]:
        return log_axis(theme, self.name, self.span[1] - self.span[0], range=list(self.span))


def padded(low: float, high: float, below: float = 0.07) -> Span:
    decades = max(high - low, _LEAST_DECADES)
    return low - below * decades, high + 0.05 * decades


def density_trace(density: Density, colours: tuple[str, ...]) -> dict[str, Any]:
    """Shades follow the logarithm of the count, and take a byte a cell. One guess is always visible."""
    widths = np.diff(density.x_edges)
    rates = np.log1p(density.counts * (np.median(widths) / np.maximum(widths, 1e-300)))
    filled = density.counts > 0
    darkest = max(float(np.quantile(rates[filled], 0.995)) if filled.any() else 0, math.log(8))
    shades = np.where(filled, np.clip(rates / darkest * _SHADES, 1, _SHADES).round(), 0).astype(np.uint8)
    faintest = 0.5 / _SHADES
    stops = zip(np.linspace(faintest, 1, len(colours)).tolist(), colours, strict=True)
    return _heatmap(density, shades, _SHADES, [(0, CLEAR), (faintest, CLEAR), *stops])


def sources_trace(density: Density, colours: Sequence[str]) -> dict[str, Any]:
    """Each cell in the colour of its source."""
    assert density.sources is not None
    places = np.where(density.counts > 0, density.sources + 1, 0).astype(np.uint8)
    stops = [(place / len(colours), colour) for place, colour in enumerate([CLEAR, *colours])]
    return _heatmap(density, places, len(colours), stops)


def spots_trace(
    spots: Sequence[Spot], across: str, scale: ErrorScale, colour: str, size: float
) -> dict[str, Any]:
    """The guesses that can be opened, by their `time` or their `complexity`."""
    return {
        "type": "scatter",
        "name": "can be opened",
        "mode": "markers",
        "x": [getattr(spot, across) for spot in spots],
        "y": [scale.drawn(10**spot.log_error) for spot in spots],
        "customdata": [spot.id for spot in spots],
        "text": ["" if spot.exact else "about " for spot in spots],
        "marker": {"size": size, "color": colour},
        "hovertemplate": f"%{{customdata}}: {scale.name} %{{text}}%{{y:.4~g}}<br>Click it<extra></extra>",
    }


def _heatmap(
    density: Density, shades: np.ndarray, top: int, stops: list[tuple[float, str]]
) -> dict[str, Any]:
    return {
        "type": "heatmap",
        "name": "guesses",
        "x": density.x_edges.tolist(),
        "y": (10.0**density.log_error_edges).tolist(),
        "z": {
            "dtype": "u1",
            "shape": ",".join(map(str, shades.shape)),
            "bdata": base64.b64encode(shades.tobytes()).decode(),
        },
        "zmin": 0,
        "zmax": top,
        "colorscale": stops,
        "showscale": False,
        "hoverinfo": "skip",
    }
