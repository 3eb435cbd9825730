"""Rows that lie further from a formula than its noise allows."""

import math

import numpy as np

CHANCE = 0.001
"""How often even, normal noise may bring a warning."""
_MOST_OUTLIERS = 0.15
"""More than this share are no exceptions, but another kind of noise, or a formula that fits only in part."""
_MAD_TO_DEVIATION, _MAD_EFFICIENCY = 1.4826, 0.37
_SLIGHT = 1e-3
"""Beside the largest residual. It keeps rounding out where most rows fit exactly."""


def robust_scale(residuals: np.ndarray) -> float:
    """The standard deviation of normal noise with the same median size."""
    return _MAD_TO_DEVIATION * float(np.median(np.abs(residuals)))


def outliers(residuals: np.ndarray, fitted_numbers: int) -> np.ndarray:
    """Their places, the worst first. Few rows leave the scale uncertain, which Student's t allows for."""
    sizes, rows = np.abs(residuals), len(residuals)
    freedom = _MAD_EFFICIENCY * (rows - fitted_numbers)
    if freedom < 1 or not np.isfinite(sizes).all():
        return np.zeros(0, int)
    scale = robust_scale(sizes) * math.sqrt(rows / (rows - fitted_numbers))
    with np.errstate(all="ignore"):
        is_rare = _log_tail(sizes / scale, freedom) < math.log(CHANCE / rows)
    found = np.flatnonzero(is_rare & (sizes > _SLIGHT * sizes.max()))
    return (
        found[:0] if len(found) > _MOST_OUTLIERS * rows else found[np.argsort(-sizes[found], kind="stable")]
    )


def _log_tail(t: np.ndarray, freedom: float) -> np.ndarray:
    """Of Student's distribution, by Mills' ratio: too high by a share under 1/t².

    SciPy's exact one would add a fifth to the time of a short search, just to load.
    """
    peak = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2) - math.log(freedom * math.pi) / 2
    return peak - (freedom - 1) / 2 * np.log1p(np.minimum(t, 1e150) ** 2 / freedom) - np.log(t)
