"""From each row's error bar to its weight, so that the least squared error is the least χ²."""

from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.objective import Objective

_WIDEST_RATIO = 1e50
"""Beyond this, a weight's square would overflow, and the row counts for all or nothing anyway."""


def bar_weights(sigma: np.ndarray) -> np.ndarray:
    """Inverse variances, of which a typical one is 1."""
    with np.errstate(over="ignore"):
        return np.square((np.median(sigma) / sigma).clip(1 / _WIDEST_RATIO, _WIDEST_RATIO))


def check_takes_bars(dataset: Dataset, objective: Objective) -> None:
    if dataset.sigma is not None and objective.is_relative and not objective.log_target:
        raise UserError(
            f"The error '{objective.loss}' takes the noise to grow with the target, but the error bars say "
            "how large it is. Choose 'squared', or leave out the bars (--sigma)."
        )


def weighted_for(dataset: Dataset, objective: Objective) -> Dataset:
    """A new dataset's weights, on the scale of the search: the bar of log y is sigma / y."""
    check_takes_bars(dataset, objective)
    if dataset.sigma is None or not objective.log_target:
        return dataset
    balancing = dataset.weights / bar_weights(dataset.sigma)
    # A target that has no logarithm is refused with the settings.
    with np.errstate(all="ignore"):
        return replace(dataset, weights=balancing * bar_weights(dataset.sigma / dataset.y))
