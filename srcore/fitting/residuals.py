"""A template's fit to some rows, as a vector of residuals whose squares or sizes are to be summed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from srcore.expressions.outputs import logarithm
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Penalty, probability
from srcore.problem.objective import Objective

_CERTAIN = 1e-13
"""A row's log loss counts as 0 below this, or classes that separate would drive parameters up without end."""


@dataclass(frozen=True, eq=False)
class FitProblem:
    template: Template
    """Of the logarithm, in a search on the logarithm. So is `y`."""
    x: np.ndarray
    y: np.ndarray
    """For classes, -2 or 2: least squares on these is the first Newton step of a logistic fit."""
    shares: np.ndarray
    """Each row's weight, as a share of the largest."""
    factors: np.ndarray
    """What each row's residual is multiplied by: its weight's share, over the target's magnitude."""
    objective: Objective

    @classmethod
    def of(cls, template: Template, dataset: Dataset, objective: Objective) -> Self:
        """On the rows that are not held out. A user's own function has no part in a fit."""
        rows, tree, objective = ~dataset.held_out, template.tree, replace(objective, function=None)
        y, shares = objective.linked(dataset.y[rows]), dataset.weights[rows] / dataset.weights[rows].max()
        if objective.log_target:
            tree = logarithm(tree)
        if objective.classifies:
            y, factors = 4 * y - 2, np.sqrt(shares)
        else:
            scales = objective.scales(y) if np.ndim(objective.scales(y)) else np.abs(y).max() or 1.0
            factors = shares**objective.weight_power / scales
        return cls(replace(template, tree=tree), dataset.x[:, rows], y, shares, factors, objective)

    @property
    def has_corner(self) -> bool:
        """Whether the residuals' sizes are summed, and not their squares."""
        return self.objective.loss.penalty == Penalty.ABSOLUTE

    def on(self, rows: np.ndarray) -> Self:
        arrays = {name: getattr(self, name)[..., rows] for name in ("x", "y", "shares", "factors")}
        return replace(self, **arrays)

    def smooth(self) -> Self:
        return self if self.objective.is_smooth else replace(self, objective=self.objective.smooth)

    def residuals(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With their Jacobian, as parameters by rows. Leading axes of `parameters` lead in both."""
        values, jacobian = values_and_jacobian(self.template, self.x, parameters)
        with np.errstate(all="ignore"):
            jacobian *= self.factors
            return (values - self.y) * self.factors, jacobian

    def losses(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Like `residuals`, but bent so that their squares, or with a corner their sizes, sum to the loss."""
        objective = self.objective
        if objective.loss.penalty == Penalty.SQUARED:
            return self.residuals(parameters)
        values, jacobian = values_and_jacobian(self.template, self.x, parameters)
        with np.errstate(all="ignore"):
            if objective.classifies:
                wrong = -np.sign(self.y) * values
                roots = np.sqrt(2 * np.logaddexp(0, wrong))
                factors = np.where(roots**2 < _CERTAIN, 0, self.factors)
                derivatives = -np.sign(self.y) * factors * probability(wrong) / np.maximum(roots, _CERTAIN)
                return np.where(np.isfinite(values), roots * factors, np.nan), jacobian * derivatives
            if objective.loss.penalty == Penalty.PROPORTIONAL:
                roots = np.sqrt(self.shares)
                slopes = roots * objective.proportional_slopes(values, self.y)
                return -roots * objective.residuals(values, self.y), jacobian * slopes[..., None, :]
            residuals = self.y - values
            sizes = objective.bent(residuals)
            derivatives = np.where(
                sizes > 0, np.abs(objective.influence(residuals)) / sizes ** (objective.power - 1), 1
            )
            return -np.sign(residuals) * sizes * self.factors, jacobian * (derivatives * self.factors)

    def cost(self, parameters: np.ndarray) -> float:
        """It rises with the error, and is infinite out of bounds or where the formula is undefined."""
        if (parameters != parameters.clip(*self.template.bounds)).any():
            return np.inf
        with np.errstate(all="ignore"):
            if measure := self.objective.loss.measure:
                values = values_and_jacobian(self.template, self.x, parameters)[0]
                classifies = self.objective.classifies
                given, observed = (values, 1.0 * (self.y > 0)) if classifies else (self.y - values, self.y)
                total = measure(given, observed, self.shares) if np.isfinite(values).all() else np.inf
            else:
                total = float((np.abs(self.losses(parameters)[0]) ** (1 if self.has_corner else 2)).sum())
        return total if np.isfinite(total) else np.inf
