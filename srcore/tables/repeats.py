"""Finding rows that are alike."""

from collections.abc import Iterable

import numpy as np


def repeats_in(columns: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray] | None:
    """The first row of each kind, in order, and each row's kind. None if no two rows are alike."""
    kinds = np.zeros(1, dtype=np.int64)
    for values in columns:
        levels, codes = np.unique(values, return_inverse=True)
        if len(levels) < len(values):
            levels, kinds = np.unique(kinds * len(levels) + codes, return_inverse=True)
        if len(levels) == len(values):
            return None
    firsts = np.unique(kinds, return_index=True)[1]
    return np.sort(firsts), np.argsort(np.argsort(firsts))[kinds]
