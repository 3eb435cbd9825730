"""Simple fits that a formula should beat, scored on the training rows under the run's loss."""

import math

import numpy as np

from srcore.search.scoring import error
from srcore.search.settings import Loss, Settings
from srcore.tables.dataset import Dataset

_WORK = 2e8
"""Rows times squared columns. Beyond this the fit takes evenly spaced rows, so that it stays quick."""
_REWEIGHTINGS = 20


def constant_error(dataset: Dataset, settings: Settings) -> float:
    return _error_of_fit(dataset.x[:0], dataset, settings)


def linear_error(dataset: Dataset, settings: Settings) -> float | None:
    """None if a linear fit would pass through every row merely for having as many constants."""
    if np.count_nonzero(~dataset.held_out) <= len(dataset.inputs) + 1:
        return None
    found = _error_of_fit(dataset.x, dataset, settings)
    return found if math.isfinite(found) else None


def _error_of_fit(x: np.ndarray, dataset: Dataset, settings: Settings) -> float:
    train = ~dataset.held_out
    return error(linear_fit(x, dataset, settings)[train], dataset.y[train], dataset.weights[train], settings)


def linear_fit(x: np.ndarray, dataset: Dataset, settings: Settings) -> np.ndarray:
    """Predictions for all rows from the inputs `x`. With no inputs, the best constant."""
    train = np.flatnonzero(~dataset.held_out)
    steps = 1 if settings.loss == Loss.SQUARED else _REWEIGHTINGS
    most = max(int(_WORK / steps / (len(x) + 10) ** 2), 4 * len(x))
    rows = train[:: math.ceil(len(train) / most)]
    y = np.log(dataset.y[rows]) if settings.log_target else dataset.y[rows]
    weights = dataset.weights[rows] / (np.abs(y) if settings.loss == Loss.RELATIVE else 1)
    # Centring and scaling keep columns near 1e12 or 1e-30 from drowning the others.
    columns = np.vstack([x[:, rows], y])
    centres = columns.mean(axis=1)
    scales = np.ptp(columns, axis=1)
    scales[scales == 0] = 1
    columns = (columns - centres[:, None]) / scales[:, None]
    fit = _solve(np.vstack([np.ones(len(rows)), columns[:-1]]).T, columns[-1], weights, steps)
    with np.errstate(all="ignore"):
        fitted = np.full(len(dataset.y), fit[0])
        for values, slope, centre, scale in zip(x, fit[1:], centres, scales, strict=False):
            fitted += slope * ((values - centre) / scale)
        fitted = fitted * scales[-1] + centres[-1]
        return np.exp(fitted) if settings.log_target else fitted


def _solve(design: np.ndarray, y: np.ndarray, weights: np.ndarray, steps: int) -> np.ndarray:
    """Least squares in one step; further steps reweight it towards least absolute error."""
    misses = np.ones_like(y)
    for _ in range(steps):
        roots = np.sqrt(weights / weights.max() / misses)
        fit = np.linalg.lstsq(design * roots[:, None], y * roots)[0]
        misses = np.maximum(np.abs(design @ fit - y), 1e-9)
    return fit
