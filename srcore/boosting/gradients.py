"""Which way each row's prediction should move to lower the loss."""

from dataclasses import dataclass

import numpy as np

from srcore.problem.losses import Penalty, probability
from srcore.problem.objective import Objective

LEAST_CURVATURE = 0.03
"""Of a loss that flattens out. Without it, a confident mistake would ask for an endless step."""


@dataclass(frozen=True, eq=False)
class Descent:
    """The weighted least-squares problem that has the same gradient as the loss."""

    target: np.ndarray
    weights: np.ndarray
    noise: float
    """What one row adds to the weighted sum of squares when there is nothing left to find, in `unit`²."""
    unit: float
    """A power of two near the size of a weighted residual. Squares are taken in it, lest they overflow."""


def descent(predicted: np.ndarray, y: np.ndarray, weights: np.ndarray, objective: Objective) -> Descent:
    """Of a smooth objective, with `predicted` and `y` on the scale of the search."""
    curvature = _curvature(predicted, y, objective)
    target = negative_gradient(predicted, y, objective) / curvature
    if objective.classifies:
        return Descent(target, weights * curvature, 1.0, 1.0)
    unit = float(np.ldexp(0.5, np.frexp(np.abs(np.sqrt(curvature) * target).max())[1]))
    noise = float(np.average(curvature * (target / unit) ** 2, weights=weights))
    return Descent(target, weights * curvature, noise, unit)


def negative_gradient(predicted: np.ndarray, y: np.ndarray, objective: Objective) -> np.ndarray:
    if objective.loss.penalty == Penalty.PROPORTIONAL:
        return objective.residuals(predicted, y) * objective.proportional_slopes(predicted, y)
    fitted = probability(predicted) if objective.classifies else predicted
    return objective.influence(y - fitted) / objective.scales(y)


def _curvature(predicted: np.ndarray, y: np.ndarray, objective: Objective) -> np.ndarray:
    """Unless the loss is a parabola, that of the one from a row's own value through its prediction."""
    if objective.classifies:
        chance = probability(predicted)
        return np.maximum(chance * (1 - chance), LEAST_CURVATURE)
    if objective.loss.penalty == Penalty.PROPORTIONAL:
        chords = 2 / (objective.scales(y) + objective.scales(predicted))
        return chords * np.maximum(objective.proportional_slopes(predicted, y), LEAST_CURVATURE * chords)
    sizes, scales = np.abs(y - predicted), objective.scales(y)
    if objective.power == 2 or not sizes.any():
        return objective.trust(sizes)
    typical = np.median((sizes / scales)[sizes > 0]) * scales
    pulls = np.abs(negative_gradient(np.where(sizes > 0, predicted, -np.inf), y, objective))
    return pulls / np.maximum(sizes, typical)
