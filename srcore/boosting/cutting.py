"""Where to cut a sum of log-odds for the best F1. For a rare class that is far below even odds."""

import numpy as np

_LEAST_GAP = 1e-6
"""A cut between closer values would leave their calls to rounding."""


def best_cut(log_odds: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
    """The value above which to call rows positive: 0 if none is better, and else midway between two rows."""
    order = np.argsort(-log_odds)
    values, positives = log_odds[order], (weights * y)[order]
    scores = np.cumsum(positives) / (np.cumsum(weights[order]) + positives.sum())
    called = np.count_nonzero(values > 0)
    uncut = scores[called - 1] if called else 0.0
    next_values = np.append(values[1:], values[-1] - 2)
    best = np.argmax(np.where(values - next_values > _LEAST_GAP, scores, 0))
    return float(values[best] + next_values[best]) / 2 if scores[best] > uncut else 0.0
