"""Whether the measured columns are the whole state, or positions that lack their velocities."""

from itertools import combinations_with_replacement, islice

import numpy as np

from srcore.dynamics.proposals import rate_weights
from srcore.dynamics.track import Track

_UNDETERMINED = 0.3
"""The share of a rate that the states leave unexplained, from which a velocity may be missing."""
_ROWS_A_TERM = 8


def lacks_velocities(track: Track) -> bool:
    """A mass passes each place in both directions, so no function of the places gives its rate."""
    first = _unexplained(track, 1)
    return bool(first.min() > _UNDETERMINED and (_unexplained(track, 2) < first / 2).all())


def _unexplained(track: Track, order: int) -> np.ndarray:
    """Of each derivative of that order, by a polynomial in the states and the drivers."""
    smooth = track.smooth
    x = np.vstack([smooth.states(order), track.rows.driving])
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True).clip(min=1e-300)
    products = (each for degree in range(4) for each in combinations_with_replacement(range(len(x)), degree))
    count = max(x.shape[1] // _ROWS_A_TERM, len(x) + 1)
    terms = np.array([x[list(each)].prod(axis=0) for each in islice(products, count)])
    shares = []
    for column, rates in enumerate(smooth.derivatives[order]):
        roots = np.sqrt(rate_weights(smooth, order, column))
        design, target = (terms * roots).T, rates * roots
        left = target - design @ np.linalg.lstsq(design, target)[0]
        shares.append(left @ left / (target @ target or 1) * len(left) / max(len(left) - len(terms), 1))
    return np.array(shares)
