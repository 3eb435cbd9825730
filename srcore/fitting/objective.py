"""A run's error as a vector of misses, whose squares or sizes are to be summed."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.formulas.tree import Call, call
from srcore.search.settings import Loss, Settings
from srcore.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Objective:
    template: Template
    """Of the logarithm, in a search on the logarithm. So is `y`."""
    x: np.ndarray
    y: np.ndarray
    factors: np.ndarray
    """What each row's miss is multiplied by: its weight's share, over the target's magnitude."""
    squared: bool

    @classmethod
    def of(cls, template: Template, dataset: Dataset, settings: Settings) -> Self:
        """On the rows that are not held out."""
        rows, tree = ~dataset.held_out, template.tree
        y, shares = dataset.y[rows], dataset.weights[rows] / dataset.weights[rows].max()
        if settings.log_target:
            is_exp = isinstance(tree, Call) and tree.operator.name == "exp"
            tree, y = tree.operands[0] if isinstance(tree, Call) and is_exp else call("log", tree), np.log(y)
        squared = settings.loss == Loss.SQUARED
        unit = np.abs(y) if settings.loss == Loss.RELATIVE else np.abs(y).max() or 1.0
        factors = (np.sqrt(shares) if squared else shares) / unit
        return cls(replace(template, tree=tree), dataset.x[:, rows], y, factors, squared)

    def on(self, rows: np.ndarray) -> Self:
        return replace(self, x=self.x[:, rows], y=self.y[rows], factors=self.factors[rows])

    def misses(self, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With their derivatives, as constants by rows. Leading axes of `constants` lead in both."""
        values, jacobian = values_and_jacobian(self.template, self.x, constants)
        with np.errstate(all="ignore"):
            jacobian *= self.factors
            return (values - self.y) * self.factors, jacobian

    def cost(self, constants: np.ndarray) -> float:
        """Infinite where the formula is undefined on a row."""
        with np.errstate(all="ignore"):
            total = float(np.sum(np.abs(self.misses(constants)[0]) ** (2 if self.squared else 1)))
        return total if np.isfinite(total) else np.inf
