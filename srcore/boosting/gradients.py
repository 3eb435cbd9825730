"""Which way each row's prediction should move to lower the loss."""

from dataclasses import dataclass

import numpy as np

from srcore.problem.class_scoring import probability
from srcore.problem.settings import Loss, Settings

LEAST_CURVATURE = 0.03
"""Of log loss. Without it, a confident mistake would ask for an endless step."""


@dataclass(frozen=True, eq=False)
class Descent:
    """The weighted least-squares problem that has the same gradient as the loss."""

    target: np.ndarray
    weights: np.ndarray
    noise: float
    """What one row adds to the weighted sum of squares when there is nothing left to find, in `unit`²."""
    unit: float
    """A power of two near the size of a weighted residual. Squares are taken in it, lest they overflow."""


def descent(predicted: np.ndarray, y: np.ndarray, weights: np.ndarray, settings: Settings) -> Descent:
    curvature = _curvature(predicted, y, settings)
    target = downhill(predicted, y, settings) / curvature
    if settings.classifies:
        return Descent(target, weights * curvature, 1.0, 1.0)
    unit = float(np.ldexp(0.5, np.frexp(np.abs(np.sqrt(curvature) * target).max())[1]))
    noise = float(np.average(curvature * (target / unit) ** 2, weights=weights))
    return Descent(target, weights * curvature, noise, unit)


def downhill(predicted: np.ndarray, y: np.ndarray, settings: Settings) -> np.ndarray:
    """The negative gradient, for a loss that has one."""
    if settings.classifies:
        return y - probability(predicted)
    residuals = y - predicted
    match settings.loss:
        case Loss.SQUARED:
            return residuals
        case Loss.HUBER:
            threshold = settings.huber_threshold or np.inf
            return residuals.clip(-threshold, threshold)
        case Loss.QUANTILE:
            return np.where(residuals > 0, settings.quantile, settings.quantile - 1) * (residuals != 0)
    return np.sign(residuals) / (np.abs(y) if settings.loss == Loss.RELATIVE else 1)


def _curvature(predicted: np.ndarray, y: np.ndarray, settings: Settings) -> np.ndarray:
    """Where the loss is straight, that of the parabola from a row's own value through its prediction."""
    if settings.classifies:
        chance = probability(predicted)
        return np.maximum(chance * (1 - chance), LEAST_CURVATURE)
    misses = np.abs(y - predicted)
    if settings.loss == Loss.SQUARED or not misses.any():
        return np.ones_like(y)
    if settings.loss == Loss.HUBER:
        return 1 / np.maximum(misses / (settings.huber_threshold or np.inf), 1)
    sizes = np.abs(y) if settings.loss == Loss.RELATIVE else 1
    typical = np.median((misses / sizes)[misses > 0]) * sizes
    return np.abs(downhill(np.where(misses > 0, predicted, -np.inf), y, settings)) / np.maximum(
        misses, typical
    )
