"""How well log-odds tell two classes apart: ROC, confusion at a threshold, and calibration."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from srcore.problem.dataset import Dataset
from srcore.problem.rows import effective_rows, some_rows

_STEPS = 1000
_CURVE_POINTS = 300
_MOST_BINS = 10
_USUAL_ROWS_IN_BIN, _LEAST_ROWS_IN_BIN = 15, 5
_ROWS_SHOWN = 600
"""Of each class."""
_Z = 1.96


@dataclass(frozen=True)
class Confusion:
    """Sums of weights that average 1, and so counts of rows unless the run has weights."""

    true_negatives: float
    false_positives: float
    false_negatives: float
    true_positives: float

    @property
    def accuracy(self) -> float | None:
        return _share(self.true_positives + self.true_negatives, self.false_positives + self.false_negatives)

    @property
    def precision(self) -> float | None:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float | None:
        return _share(self.true_positives, self.false_negatives)

    @property
    def false_alarms(self) -> float | None:
        return _share(self.false_positives, self.true_negatives)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.true_positives, self.false_positives + self.false_negatives)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Rows in bins of probability: how often they were said to be positive, and how often they were."""

    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """The ends of Wilson's 95% interval."""
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Of the training or the validation rows, those on which the formula has a value."""

    auc: float | None
    """None without both classes."""
    roc: np.ndarray
    """The shares of negative and of positive rows above each of some probabilities, and those."""
    at_most: np.ndarray
    """For each class, its weight at or below each thousandth of probability."""
    calibration: Calibration
    rows: int
    undefined: int
    """The rows that are left out."""

    def confusion(self, threshold: float = 0.5) -> Confusion:
        """A row is called positive if its probability is above the threshold, rounded to a thousandth."""
        (zeros, ones), totals = (
            self.at_most[:, round(threshold * _STEPS)].tolist(),
            self.at_most[:, -1].tolist(),
        )
        return Confusion(zeros, totals[0] - zeros, ones, totals[1] - ones)


@dataclass(frozen=True, eq=False)
class ClassFit:
    """The outcomes cover all rows. The arrays hold a sample of each class, with its worst rows."""

    train: Outcomes
    validation: Outcomes | None
    rows: int
    row_numbers: np.ndarray
    log_odds: np.ndarray
    observed: np.ndarray
    held_out: np.ndarray

    @property
    def judged(self) -> Outcomes:
        return self.validation or self.train


def class_fit(log_odds: np.ndarray, dataset: Dataset) -> ClassFit:
    y, held_out = dataset.y, dataset.held_out
    train = outcomes_of(log_odds[~held_out], y[~held_out], dataset.weights[~held_out])
    validation = (
        outcomes_of(log_odds[held_out], y[held_out], dataset.weights[held_out]) if held_out.any() else None
    )
    shown = np.empty(0, int)
    for value, sign in ((0, -1), (1, 1)):
        rows = np.flatnonzero((y == value) & ~np.isnan(log_odds))
        worst = np.argpartition(sign * log_odds[rows], 25)[:25] if len(rows) > _ROWS_SHOWN else shown[:0]
        shown = np.union1d(shown, rows[np.union1d(some_rows(len(rows), _ROWS_SHOWN), worst)])
    numbers = dataset.row_numbers[shown]
    return ClassFit(train, validation, len(y), numbers, log_odds[shown], y[shown], held_out[shown])


def outcomes_of(log_odds: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> Outcomes:
    known = np.isfinite(log_odds)
    log_odds, observed, weights = log_odds[known], observed[known], (weights / weights.mean())[known]
    levels, places = np.unique(log_odds, return_inverse=True)
    zeros, ones = (
        np.r_[0, np.cumsum(np.bincount(places, weights * (observed == value)))] for value in (0, 1)
    )
    auc, roc = None, np.empty((3, 0))
    if zeros[-1] and ones[-1]:
        roc = np.array([1 - zeros / zeros[-1], 1 - ones / ones[-1], np.r_[0, expit(levels)]])
        auc = float(-np.trapezoid(roc[1], roc[0]))
    if roc.shape[1] > _CURVE_POINTS:
        steps = np.searchsorted(2 - roc[0] - roc[1], np.linspace(0, 2, _CURVE_POINTS))
        roc = roc[:, np.union1d(steps, steps - 1).clip(0, roc.shape[1] - 1)]
    cuts = np.searchsorted(levels, logit(np.arange(_STEPS + 1) / _STEPS), side="right")
    calibration = _calibration(expit(log_odds), observed, weights)
    return Outcomes(
        auc, roc, np.array([zeros[cuts], ones[cuts]]), calibration, len(log_odds), int((~known).sum())
    )


def _calibration(chances: np.ndarray, observed: np.ndarray, weights: np.ndarray) -> Calibration:
    """Bins are of equal width: with equal counts, a good model's would nearly all lie at 0 and 1."""
    if not len(chances):
        return Calibration(*np.empty((5, 0)))
    count = int(np.clip(effective_rows(weights) // _USUAL_ROWS_IN_BIN, 3, _MOST_BINS))
    places = (chances - chances.min()) / (np.ptp(chances) or 1) * count
    bins = _merged(places.astype(int).clip(max=count - 1))
    totals = np.bincount(bins, weights)
    predicted, share = (np.bincount(bins, weights * each) / totals for each in (chances, observed))
    doubt = _Z**2 * np.bincount(bins, (weights / totals[bins]) ** 2)
    centre = (share + doubt / 2) / (1 + doubt)
    reach = np.sqrt(doubt * (share * (1 - share)).clip(0) + doubt**2 / 4) / (1 + doubt)
    return Calibration(predicted, share, centre - reach, centre + reach, np.bincount(bins))


def _merged(bins: np.ndarray) -> np.ndarray:
    """Numbered anew, so that a bin of too few rows joins the next, or at the end the one before."""
    numbers, full, rows = [], 0, 0
    for count in np.bincount(bins):
        numbers.append(full)
        if (rows := rows + count) >= _LEAST_ROWS_IN_BIN:
            full, rows = full + 1, 0
    return np.minimum(numbers, max(full - 1, 0))[bins]


def _share(part: float, rest: float) -> float | None:
    return part / (part + rest) if part + rest > 0 else None
