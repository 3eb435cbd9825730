"""A row's leverage: the share of its own value that a fit follows."""

import numpy as np

from srcore.fitting.blocks import Blocks
from srcore.fitting.jacobian import Directions

FLAT = 1e-9


def leverages(jacobian: np.ndarray, blocks: Blocks | None = None) -> np.ndarray:
    """From the weighted Jacobian, as parameters by rows."""
    if not len(jacobian):
        return np.zeros(jacobian.shape[1])
    jacobian = np.where(np.isfinite(jacobian), jacobian, 0)
    if blocks:
        own = blocks.eliminated(jacobian[blocks.own], jacobian[~blocks.own])
        return own.leverages() + leverages(own.left())
    found = Directions.of(jacobian, FLAT)
    return (((jacobian.T / found.scales) @ found.root) ** 2).sum(axis=1)
