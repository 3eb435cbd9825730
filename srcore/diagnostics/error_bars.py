"""Whether a formula passes as close to the rows as their error bars say that it should."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.expressions.printing import short_number
from srcore.expressions.tree import Parameter, Tree, constants_of, further_values
from srcore.problem.dataset import Dataset
from srcore.problem.rows import predictions

_CHANCE = 0.005
"""How often chance alone may take χ² for too large, and how often for too small."""
_TOLERANCE = 0.1
"""Bars are seldom known to within this share, however many rows show the difference."""


@dataclass(frozen=True)
class ChiSquared:
    value: float
    """On the training rows. Infinite if the formula has no value on one."""
    freedom: int
    """Those rows, less the fitted constants."""
    validation: float | None
    """The mean for a held-out row, which compares with the reduced χ²."""

    @property
    def reduced(self) -> float | None:
        """None if no row is to spare."""
        return self.value / self.freedom if self.freedom else None

    @property
    def p_value(self) -> float | None:
        """The chance of a χ² this large, if the formula and the bars are right."""
        from scipy.special import chdtrc  # slow to load, and most runs have no error bars

        return float(chdtrc(self.freedom, self.value)) if self.freedom else None

    @property
    def scatter(self) -> float:
        """How many error bars a typical row lies from the formula. NaN if no row is to spare."""
        return math.nan if self.reduced is None else math.sqrt(self.reduced)

    @property
    def is_too_large(self) -> bool:
        return self.scatter > 1 + _TOLERANCE and (self.p_value or 0) < _CHANCE

    @property
    def is_too_small(self) -> bool:
        return self.scatter < 1 - _TOLERANCE and (self.p_value or 0) > 1 - _CHANCE

    @property
    def sentence(self) -> str:
        if not math.isfinite(self.value):
            return "χ² is infinite: the formula has no value on some rows, or lies very far from them."
        value = f"{self.value:,.0f}" if 1e3 <= self.value < 1e9 else short_number(self.value)
        if self.reduced is None:
            return f"χ² is {value}, but with a constant for every row that says nothing."
        degrees = f"{self.freedom:,} degree{'s' * (self.freedom > 1)} of freedom"
        figures = f"χ² is {value} on {degrees} (reduced χ² {short_number(self.reduced, 3)})"
        scatter = f"rows scatter {short_number(self.scatter, 2)} times as far as their error bars"
        if self.is_too_large:
            return f"{figures}: {scatter}, so the formula misses something or the bars are too small."
        if self.is_too_small:
            return f"{figures}: {scatter}, so the bars are too large or the formula follows the noise."
        return f"{figures}: the formula agrees with the error bars."

    @property
    def assumption(self) -> str:
        """What the constants' standard errors rest on."""
        basis = (
            "The standard errors take the bars' ratios as right, and the size of the noise from the scatter."
        )
        if not 0 < self.scatter < math.inf:
            return basis
        return f"{basis} For bars at face value, divide the errors by {short_number(self.scatter, 3)}."

    def to_json(self) -> dict[str, Any]:
        return {
            "value": self.value,
            "degrees_of_freedom": self.freedom,
            "reduced": self.reduced,
            "p_value": self.p_value,
            "validation": self.validation,
        }


def chi_squared(tree: Tree, dataset: Dataset, parameters: int | None = None) -> ChiSquared | None:
    """None without error bars. `parameters` is how many were fitted, by default all that the tree has."""
    if dataset.sigma is None:
        return None
    if parameters is None:
        constants = constants_of(tree).items()
        parameters = len({each.name or place for place, each in constants if isinstance(each, Parameter)})
        parameters += further_values(tree)
    with np.errstate(over="ignore"):
        squares = np.square((dataset.y - predictions(tree, dataset)) / dataset.sigma)
        squares[np.isnan(squares)] = np.inf
        train, unseen = squares[~dataset.held_out], squares[dataset.held_out]
        validation = float(unseen.mean()) if unseen.size else None
        return ChiSquared(float(train.sum()), max(len(train) - parameters, 0), validation)
