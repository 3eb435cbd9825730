"""A row's leverage: the share of its own value that a fit follows."""

import numpy as np

from srcore.fitting.jacobian import Directions

FLAT = 1e-9


def leverages(jacobian: np.ndarray) -> np.ndarray:
    """From the weighted Jacobian, as parameters by rows."""
    if not len(jacobian):
        return np.zeros(jacobian.shape[1])
    jacobian = np.where(np.isfinite(jacobian), jacobian, 0)
    found = Directions.of(jacobian, FLAT)
    return (((jacobian.T / found.scales) @ found.root) ** 2).sum(axis=1)
