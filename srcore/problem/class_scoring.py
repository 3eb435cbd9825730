"""The error of log-odds against classes of 0 and 1. A score such as accuracy counts as 1 less it."""

import numpy as np

from srcore.problem.settings import Loss


def probability(log_odds: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-log_odds))


def class_error(log_odds: np.ndarray, observed: np.ndarray, weights: np.ndarray, loss: Loss) -> float:
    """A row is called 1 where its log-odds are above 0."""
    if loss == Loss.LOG:
        return float(weights @ np.logaddexp(0, log_odds * (1 - 2 * observed)) / weights.sum())
    if loss == Loss.AUC:
        return _misordered(log_odds, weights * observed, weights * (1 - observed))
    called = log_odds > 0
    wrong = weights @ (called != observed)
    return float(
        wrong and wrong / (weights.sum() if loss == Loss.ACCURACY else weights @ (called + observed))
    )


def _misordered(log_odds: np.ndarray, ones: np.ndarray, zeros: np.ndarray) -> float:
    """The share of pairs of unlike rows in which the 0 scores higher. A tie counts half."""
    levels = np.unique(log_odds, return_inverse=True)[1]
    ones, zeros = np.bincount(levels, ones), np.bincount(levels, zeros)
    pairs = ones.sum() * zeros.sum()
    return float(zeros @ (np.cumsum(ones) - ones / 2) / pairs) if pairs else 0.5
