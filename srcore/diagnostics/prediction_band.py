"""Intervals around a formula's predictions, by split conformal prediction.

The training rows give the band its shape: how residuals grow with the prediction. The held-out rows,
which the parameters never saw, give it its width.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from srcore.expressions.tree import Constant, Tree, evaluate, further_values, nodes
from srcore.problem.dataset import Dataset
from srcore.problem.objective import Objective
from srcore.problem.rows import effective_rows, predictions, training_sample
from srcore.problem.settings import Settings

LEVEL = 0.9
LEAST_HELD_OUT = 20
"""With fewer, half of them could not bound nine rows in ten."""
_MOST_BINS = 10
_LEAST_ROWS_IN_BIN = 40


@dataclass(frozen=True, eq=False)
class _Shape:
    objective: Objective
    predicted: np.ndarray
    residuals: np.ndarray
    """The usual residual at each of those predictions."""
    offsets: np.ndarray
    """Where the rows lie there. It is 0 unless the formula is a quantile, which runs to one side of them."""

    def offset(self, predicted: np.ndarray) -> np.ndarray:
        return np.interp(predicted, self.predicted, self.offsets)

    def usual_residual(self, predicted: np.ndarray) -> np.ndarray:
        return np.interp(predicted, self.predicted, self.residuals)

    def scores(self, predicted: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """Residuals as multiples of the usual one. That of a missing prediction is infinite."""
        with np.errstate(all="ignore"):
            residuals = _residuals(predicted, observed, self.objective) - self.offset(predicted)
            scores = np.abs(residuals) / self.usual_residual(predicted)
        return np.where(np.isnan(scores), np.inf, scores)


@dataclass(frozen=True, eq=False)
class Band:
    shape: _Shape
    width: float
    """In usual residuals. Infinite if the rows allow no interval."""
    checked: float | None
    """The share of held-out rows within a band whose width came from the other half of them.

    None if they are too few, and the width comes from the training rows.
    """

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        objective = self.shape.objective
        with np.errstate(all="ignore"):
            reach, offset = self.width * self.shape.usual_residual(predicted), self.shape.offset(predicted)
            if objective.log_target:
                return predicted * np.exp(offset - reach), predicted * np.exp(offset + reach)
            reach = reach * objective.scales(predicted)
            return predicted + offset - reach, predicted + offset + reach


def band_of(tree: Tree, dataset: Dataset, settings: Settings) -> Band:
    """For a regression."""
    if dataset.sigma is not None:  # a new row is as likely to have a long bar as those were
        dataset = replace(dataset, weights=np.ones(len(dataset.y)))
    train, held_out = training_sample(dataset), dataset.held_out
    fitted = evaluate(tree, train.x)
    shape = _shape(fitted, train, settings.objective)
    weights = dataset.weights[held_out]
    if not held_out.any() or effective_rows(weights) < LEAST_HELD_OUT:
        return Band(shape, _normal_width(tree, shape.scores(fitted, train.y), train.weights), None)
    scores = shape.scores(predictions(tree, dataset)[held_out], dataset.y[held_out])
    # Halves in file order, so that drift shows as poor coverage.
    middle = int(np.searchsorted(np.cumsum(weights), weights.sum() / 2)) + 1
    first, second = slice(middle), slice(middle, None)
    widths = np.empty(len(scores))
    for half, other in ((first, second), (second, first)):
        widths[half] = _conformal_width(scores[other], weights[other])
    checked = float(np.average((scores <= widths) & np.isfinite(scores), weights=weights))
    return Band(shape, _conformal_width(scores, weights), checked)


def _residuals(predicted: np.ndarray, observed: np.ndarray, objective: Objective) -> np.ndarray:
    with np.errstate(all="ignore"):
        if objective.log_target:
            return np.log(observed / predicted)
        return (observed - predicted) / objective.scales(predicted)


def _shape(predicted: np.ndarray, train: Dataset, objective: Objective) -> _Shape:
    residuals = _residuals(predicted, train.y, objective)
    rows = np.flatnonzero(np.isfinite(residuals))
    if not residuals[rows].any():
        return _Shape(objective, np.zeros(1), np.ones(1), np.zeros(1))
    count = int(np.clip(effective_rows(train.weights[rows]) // _LEAST_ROWS_IN_BIN, 1, _MOST_BINS))
    predicted, residuals, weights = predicted[rows], residuals[rows], train.weights[rows]
    edges = np.quantile(predicted, np.linspace(0, 1, count + 1)[1:-1], weights=weights, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(bins, weights * values) / np.bincount(bins, weights)

    offsets = means(residuals) * bool(objective.share_below)
    usual = means(np.abs(residuals - offsets[bins]))
    return _Shape(objective, means(predicted), np.maximum(usual, usual.max() / 100 or 1), offsets)


def _conformal_width(scores: np.ndarray, weights: np.ndarray) -> float:
    level = min(LEVEL * (1 + 1 / effective_rows(weights)), 1)
    return float(np.quantile(scores, level, weights=weights, method="inverted_cdf"))


def _normal_width(tree: Tree, scores: np.ndarray, weights: np.ndarray) -> float:
    """The textbook interval, in which each constant uses up a row."""
    rows, constants = effective_rows(weights), sum(isinstance(node, Constant) for node in nodes(tree))
    constants += further_values(tree)
    if rows - constants < 1 or not (largest := float(scores.max())) < math.inf:
        return math.inf
    square = (
        np.average((scores / (largest or 1)) ** 2, weights=weights) * (rows + constants) / (rows - constants)
    )
    return float(stdtrit(rows - constants, (1 + LEVEL) / 2) * math.sqrt(square) * largest)
