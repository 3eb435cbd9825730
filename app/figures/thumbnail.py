"""A small scatter plot as an SVG image. A page can hold dozens, where as many Plotly graphs would crawl."""

from urllib.parse import quote

import numpy as np

WIDTH, HEIGHT, MARGIN = 200, 100, 5
MOST_POINTS = 600


def thumbnail(x: np.ndarray, y: np.ndarray) -> str:
    """A data URL of black dots, for use as a mask. Of many rows it draws a sample, and the extremes."""
    rows = np.flatnonzero(~(np.isnan(x) | np.isnan(y)))
    if len(rows) > MOST_POINTS:
        extremes = rows[[pick(values[rows]) for values in (x, y) for pick in (np.argmin, np.argmax)]]
        rows = np.r_[extremes, np.random.default_rng(0).choice(rows, MOST_POINTS - 4, replace=False)]
    across, up = _placed(x[rows], WIDTH), HEIGHT - _placed(y[rows], HEIGHT)
    dots = "".join(f"M{left:.1f} {top:.1f}h0" for left, top in zip(across, up, strict=True))
    svg = (
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {HEIGHT}' preserveAspectRatio='none'>"
        f"<path d='{dots}' "
        f"stroke='black' stroke-linecap='round' stroke-width='{6 if len(rows) < 60 else 3}'/></svg>"
    )
    return "data:image/svg+xml," + quote(svg, safe=" '=/:")


def ends(values: np.ndarray) -> list[str]:
    """The least and the greatest, to label a thumbnail's axis."""
    extremes = np.nanmin(values), np.nanmax(values)
    texts = (f"{each:,.0f}" if 1e3 <= abs(each) < 1e7 else f"{each:.4g}" for each in extremes)
    return [text.replace("-", "−") for text in texts]


def _placed(values: np.ndarray, length: int) -> np.ndarray:
    if not values.size or values.min() == values.max():
        return np.full(len(values), length / 2)
    # Halves keep the span of the largest floats finite.
    share = (values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2)
    return MARGIN + share * (length - 2 * MARGIN)
