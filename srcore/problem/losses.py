"""The table of losses. Adding one here adds it to the search, fitting, boosting, the form and the commands.

Parameters are fitted under a loss's `Penalty`. A loss that is not simply the mean of that penalty has its own
`measure`, by which models are then ranked and polished.
"""

from collections.abc import Callable
from enum import IntEnum, StrEnum
from typing import Self

import numpy as np

Measure = Callable[[np.ndarray, np.ndarray, np.ndarray], float]
"""Of the residuals or, for classes, the log-odds; the observed values; and the weights."""


class Penalty(IntEnum):
    """What one row costs. `Objective` works each out, and `kernels/optimiser/losses.py` is its twin."""

    SQUARED = 0
    ABSOLUTE = 1
    HUBER = 2
    LOGISTIC = 3
    """The target is 0 or 1, and a formula gives the log-odds of 1."""
    PROPORTIONAL = 4
    """Squared, as a share of the mean size of the observed and predicted values, plus a floor."""
    CAUCHY = 5
    """Squared near zero, and then its logarithm."""


def probability(log_odds: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def _worst(residuals: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
    return float(np.abs(residuals).max())


def _inaccuracy(log_odds: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
    return float(weights @ ((log_odds > 0) != observed) / weights.sum())


def _one_less_f1(log_odds: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
    wrong = weights @ ((log_odds > 0) != observed)
    return float(wrong and wrong / (weights @ ((log_odds > 0) + observed)))


def _misordered(log_odds: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> float:
    """The share of pairs of unlike rows in which the 0 scores higher. A tie counts half."""
    levels = np.unique(log_odds, return_inverse=True)[1]
    ones, zeros = np.bincount(levels, weights * observed), np.bincount(levels, weights * (1 - observed))
    pairs = ones.sum() * zeros.sum()
    return float(zeros @ (np.cumsum(ones) - ones / 2) / pairs) if pairs else 0.5


class Loss(StrEnum):
    """Each has its name, what axes call it, its help, its penalty and any measure of its own."""

    AUTO = "auto", "RMSE", "squared, proportional or robust, whichever suits the noise", Penalty.SQUARED
    SQUARED = "squared", "RMSE", "root mean squared error", Penalty.SQUARED
    PROPORTIONAL = (
        "proportional",
        "proportional error",
        "the same as a share of the value, for noise that grows with it",
        Penalty.PROPORTIONAL,
    )
    ABSOLUTE = "absolute", "MAE", "mean absolute error, which outliers sway less", Penalty.ABSOLUTE
    RELATIVE = "relative", "relative error", "the same as a share of the observed value", Penalty.ABSOLUTE
    HUBER = "huber", "Huber error", "squared, but absolute for large misses", Penalty.HUBER
    ROBUST = "robust", "robust error", "squared, but outliers hardly count", Penalty.CAUCHY
    QUANTILE = "quantile", "quantile loss", "for a bound, not the middle", Penalty.ABSOLUTE
    WORST = "worst", "worst error", "the largest miss", Penalty.SQUARED, _worst
    LOG = "log", "log loss", "log loss, for two classes", Penalty.LOGISTIC
    ACCURACY = "accuracy", "1 − accuracy", "the share of rows called right", Penalty.LOGISTIC, _inaccuracy, 1
    F1 = "f1", "1 − F1", "for a rare class", Penalty.LOGISTIC, _one_less_f1, 1
    AUC = "auc", "1 − ROC AUC", "how well the classes are ranked", Penalty.LOGISTIC, _misordered, 2

    label: str
    help: str
    penalty: Penalty
    measure: Measure | None
    counts: int
    """1 if the measure counts rows, and 2 if pairs of rows. Then it moves in steps."""

    def __new__(
        cls,
        name: str,
        label: str = "",
        help: str = "",
        penalty: Penalty = Penalty.SQUARED,
        measure: Measure | None = None,
        counts: int = 0,
    ) -> Self:
        loss = str.__new__(cls, name)
        loss._value_, loss.label, loss.help = name, label, help
        loss.penalty, loss.measure, loss.counts = penalty, measure, counts
        return loss

    @property
    def classifies(self) -> bool:
        return self.penalty == Penalty.LOGISTIC

    @property
    def smooth(self) -> "Loss":
        """Itself, or the loss that is the mean of its penalty."""
        return Loss[{"LOGISTIC": "LOG"}.get(self.penalty.name, self.penalty.name)] if self.measure else self
