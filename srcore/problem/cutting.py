"""Where to cut log-odds, under a loss that counts calls. For a rare class that is far below even odds."""

import numpy as np

from srcore.problem.losses import Loss

MERITS = {
    Loss.ACCURACY: lambda hits, called: 2 * hits - called,
    Loss.F1: lambda hits, called: hits / (called + hits[-1]),
}
"""Each rises as its loss falls. Of the weight called positive, and rightly so, from no row to all."""
_LEAST_GAP = 1e-6
"""A cut between closer values would leave their calls to rounding."""


def best_cut(log_odds: np.ndarray, y: np.ndarray, weights: np.ndarray, loss: Loss) -> float:
    """The value above which to call rows positive: 0 if none is better, and else midway between two rows."""
    order = np.argsort(-log_odds)
    values = log_odds[order]
    merits = MERITS[loss](*(np.r_[0, np.cumsum(each[order])] for each in (weights * y, weights)))
    above, below = np.r_[values[0] + 2, values], np.r_[values, values[-1] - 2]
    best = np.argmax(np.where(above - below > _LEAST_GAP, merits, -np.inf))
    return (
        float(above[best] + below[best]) / 2 if merits[best] > merits[np.count_nonzero(values > 0)] else 0.0
    )
