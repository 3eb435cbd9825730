"""A run's error as a vector of misses, whose squares or sizes are to be summed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from srcore.expressions.tree import Call, call
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.problem.class_scoring import class_error, probability
from srcore.problem.dataset import Dataset
from srcore.problem.settings import CLASS_LOSSES, Loss, Settings

CORNERED = (Loss.ABSOLUTE, Loss.RELATIVE, Loss.QUANTILE)
"""These sum the misses' sizes, and so have a corner at 0."""
COUNTING = (Loss.ACCURACY, Loss.F1, Loss.AUC)
"""These count rows, and so have no slope."""
_CERTAIN = 1e-13
"""A row's log loss counts as 0 below this, or classes that separate would drive constants up without end."""


@dataclass(frozen=True, eq=False)
class Objective:
    template: Template
    """Of the logarithm, in a search on the logarithm. So is `y`."""
    x: np.ndarray
    y: np.ndarray
    """For classes, -2 or 2: least squares on these is the first Newton step of a logistic fit."""
    shares: np.ndarray
    """Each row's weight, as a share of the largest."""
    factors: np.ndarray
    """What each row's miss is multiplied by: its weight's share, over the target's magnitude."""
    settings: Settings

    @classmethod
    def of(cls, template: Template, dataset: Dataset, settings: Settings) -> Self:
        """On the rows that are not held out."""
        rows, tree, loss = ~dataset.held_out, template.tree, settings.loss
        y, shares = dataset.y[rows], dataset.weights[rows] / dataset.weights[rows].max()
        if settings.log_target:
            is_exp = isinstance(tree, Call) and tree.operator.name == "exp"
            tree, y = tree.operands[0] if isinstance(tree, Call) and is_exp else call("log", tree), np.log(y)
        factors = shares ** (1 if loss in CORNERED else 0 if loss == Loss.WORST else 0.5)
        if settings.classifies:
            y = 4 * y - 2
        else:
            factors = factors / (np.abs(y) if loss == Loss.RELATIVE else np.abs(y).max() or 1.0)
        return cls(replace(template, tree=tree), dataset.x[:, rows], y, shares, factors, settings)

    @property
    def loss(self) -> Loss:
        return self.settings.loss

    def on(self, rows: np.ndarray) -> Self:
        arrays = {name: getattr(self, name)[..., rows] for name in ("x", "y", "shares", "factors")}
        return replace(self, **arrays)

    def smooth(self) -> Self:
        """The nearest objective that has a useful slope."""
        if self.loss not in (Loss.WORST, *COUNTING):
            return self
        loss = Loss.SQUARED if self.loss == Loss.WORST else Loss.LOG
        return replace(self, settings=replace(self.settings, loss=loss))

    def misses(self, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With their derivatives, as constants by rows. Leading axes of `constants` lead in both."""
        values, jacobian = values_and_jacobian(self.template, self.x, constants)
        with np.errstate(all="ignore"):
            jacobian *= self.factors
            return (values - self.y) * self.factors, jacobian

    def losses(self, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Like `misses`, but bent so that their squares, or their sizes if `CORNERED`, sum to the loss."""
        with np.errstate(all="ignore"):
            if self.loss in CLASS_LOSSES:
                values, jacobian = values_and_jacobian(self.template, self.x, constants)
                wrong = -np.sign(self.y) * values
                roots = np.sqrt(2 * np.logaddexp(0, wrong))
                factors = np.where(roots**2 < _CERTAIN, 0, self.factors)
                slopes = -np.sign(self.y) * factors * probability(wrong) / np.maximum(roots, _CERTAIN)
                return np.where(np.isfinite(values), roots * factors, np.nan), jacobian * slopes
            misses, jacobian = self.misses(constants)
            if self.loss == Loss.QUANTILE:
                tilts = np.where(misses < 0, self.settings.quantile, 1 - self.settings.quantile)
                return misses * tilts, jacobian * tilts
            if self.loss == Loss.HUBER:
                near = np.minimum(np.abs(misses), self.thresholds)
                roots = np.sqrt(near * (2 * np.abs(misses) - near))
                return np.sign(misses) * roots, jacobian * np.where(roots > 0, near / roots, 1)
            return misses, jacobian

    @property
    def thresholds(self) -> np.ndarray:
        """The miss of each row beyond which Huber's loss is linear."""
        return self.factors * (self.settings.huber_threshold or np.inf)

    def cost(self, constants: np.ndarray) -> float:
        """It rises with the run's error, and is infinite where the formula is undefined on a row."""
        if (constants != constants.clip(*self.template.bounds)).any():
            return np.inf
        if self.loss in COUNTING:
            values = values_and_jacobian(self.template, self.x, constants)[0]
            if not np.isfinite(values).all():
                return np.inf
            return class_error(values, (self.y > 0).astype(float), self.shares, self.loss)
        with np.errstate(all="ignore"):
            sizes = np.abs(self.losses(constants)[0]) ** (1 if self.loss in CORNERED else 2)
            total = float(sizes.max() if self.loss == Loss.WORST else sizes.sum())
        return total if np.isfinite(total) else np.inf
