"""How the noise of a measured column depends on its value."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

_FLOORS = (0.3, 0.1, 0.03, 0.01, 0.001)
_EVIDENCE = 2.0
"""In nats, for noise that is not even."""
_OUTLIER = 4.0
_ORDER = 6
_ALLOWANCE = 5.0
"""For chance in an estimate from one row."""


def variances(observed: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Even, or growing with the value above a floor, whichever is likelier. Outliers get more."""
    known = np.isfinite(observed)
    squares = np.where(known, observed - fitted, 0) ** 2 + np.finfo(float).tiny
    sizes = fitted**2 / (np.mean(fitted**2) or 1)
    profiles = np.array([np.ones_like(sizes), *(sizes + floor**2 for floor in _FLOORS)])
    profiles *= (squares / profiles)[:, known].mean(axis=1, keepdims=True)
    lengths = np.log(profiles[:, known]).sum(axis=1) / 2
    lengths[0] -= _EVIDENCE
    profile = profiles[lengths.argmin()]
    beside = np.pad(squares, 1)
    # A spike that the fit has missed spans several rows.
    is_outlier = squares > _OUTLIER**2 * np.max([profile, beside[:-2], beside[2:]], axis=0)
    return np.where(is_outlier, squares, profile)


def most_noise(time: np.ndarray, values: np.ndarray, pieces: np.ndarray, profile: np.ndarray) -> float:
    """The largest factor on a profile of variances that the rows allow. More would take motion for noise.

    Divided differences of a high order cancel smooth motion, and leave all noise (Gasser and others, 1986).
    """
    known = np.flatnonzero(np.isfinite(values))
    rows = sliding_window_view(known, min(_ORDER + 1, len(known)))
    rows = rows[pieces[rows[:, 0]] == pieces[rows[:, -1]]]
    if not rows.size:
        return np.inf
    times = time[rows] / np.ptp(time[rows], axis=1, keepdims=True)
    weights = 1 / (times[:, :, None] - times[:, None, :] + np.eye(rows.shape[1])).prod(axis=2)
    differences = (weights * (values[rows] - values[rows[:, :1]])).sum(axis=1)
    mean = np.mean(differences**2 / (weights**2 * profile[rows]).sum(axis=1))
    return float(mean * (1 + _ALLOWANCE / np.sqrt(len(rows))) ** 2)
