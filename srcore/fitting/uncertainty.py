"""How well the data pin constants down: their covariance, from the formula's linearisation at the fit."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from srcore.fitting.objective import Objective
from srcore.fitting.template import Template, constants_of
from srcore.formulas.tree import Tree
from srcore.search.settings import Settings
from srcore.tables.dataset import Dataset

_FLAT = 1e-12
"""A direction in which the fit changes by less than this, against the steepest, is rounding noise."""
_Z = 1.96


@dataclass(frozen=True, eq=False)
class Uncertainty:
    values: np.ndarray
    stderr: np.ndarray
    """Infinite for a constant that others can stand in for, and NaN if no row is to spare or one fails."""
    root: np.ndarray
    """Constants by directions that the data determine. The covariance is `root @ root.T`."""
    freedom: int
    """Rows, less those directions."""

    def margins(self, level: float = 0.95) -> np.ndarray:
        """Half the width of each constant's interval."""
        return self.stderr * stdtrit(self.freedom, (1 + level) / 2)


def uncertainty(tree: Tree, dataset: Dataset, settings: Settings, fixed: Collection[int] = ()) -> Uncertainty:
    """Of `constants_of(tree, fixed)`, in that order, on the rows that are not held out."""
    template, values, numbers = Template.tied(tree, len(dataset.inputs), constants_of(tree, fixed))
    found = uncertainty_at(Objective.of(template, dataset, settings), values)
    return Uncertainty(values[numbers], found.stderr[numbers], found.root[numbers], found.freedom)


def uncertainty_at(objective: Objective, values: np.ndarray) -> Uncertainty:
    """Weights count as inverse variances, up to a common factor that the misses give."""
    misses, jacobian = objective.misses(values)
    if not len(values) or not (np.isfinite(misses).all() and np.isfinite(jacobian).all()):
        return Uncertainty(values, np.full(len(values), np.nan), np.empty((len(values), 0)), len(misses))
    scales = np.abs(jacobian).max(axis=1)
    scales[scales < np.finfo(float).tiny] = 1
    _, strengths, directions = np.linalg.svd(np.linalg.qr(jacobian.T / scales, mode="r"))
    rank = int(np.count_nonzero(strengths > _FLAT * strengths[0]))
    freedom = len(misses) - rank
    if freedom < 1:
        noise = np.nan
    elif objective.squared:
        noise = np.sqrt(misses @ misses / freedom)
    else:
        noise = _noise_about_median(misses, rank)
    root = noise * directions[:rank].T / strengths[:rank]
    with np.errstate(over="ignore"):
        stderr = np.linalg.norm(root, axis=1) / scales
        stderr[np.linalg.norm(directions[rank:], axis=0) > 1e-6] = np.inf
        return Uncertainty(values, stderr, root / scales[:, None], freedom)


def _noise_about_median(misses: np.ndarray, rank: int) -> float:
    """What stands for the standard deviation in a fit of absolute error: 1 / (2 × the density at 0).

    It is read from the width of the median's interval, without the rows that such a fit passes through.
    """
    free = misses[np.argsort(np.abs(misses))[rank:]]
    reach = min(_Z / (2 * np.sqrt(len(free))), 0.5)
    low, high = np.quantile(free, [0.5 - reach, 0.5 + reach])
    return float(high - low) / (4 * reach) if len(free) > 1 else np.nan
