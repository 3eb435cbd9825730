"""Sparse regression: the few columns that best explain a target, by a beam search."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

MOST_TERMS = 7
_BEAM = 10


class Subset(NamedTuple):
    nats: float
    columns: tuple[int, ...]
    weights: np.ndarray


def best_subsets(
    columns: np.ndarray,
    target: np.ndarray,
    prices: np.ndarray,
    misfit: Callable[[np.ndarray], np.ndarray],
    around: Sequence[int] = (),
) -> list[Subset]:
    """Several of each size. Each costs the `prices` of its columns and the `misfit` of its squared residuals.

    Whatever differs from the subset `around` by one column is always considered.
    """
    sizes = np.linalg.norm(columns, axis=0).clip(min=1e-300)
    compact = np.asarray(np.linalg.qr(np.column_stack([columns / sizes, target]), mode="r"))
    own = tuple(sorted(around))
    neighbours = [own, *(own[:at] + own[at + 1 :] for at in range(len(own)))]
    beam: list[tuple[int, ...]] = [()]
    found: list[Subset] = []
    for size in range(min(MOST_TERMS, *(count - 1 for count in compact.shape)) + 1):
        beam = list(dict.fromkeys(beam + [each for each in neighbours if len(each) == size]))
        if not beam:
            break
        chosen = np.array(beam, dtype=int).reshape(len(beam), size)
        bases, triangles = np.linalg.qr(compact[:, chosen].transpose(1, 0, 2))
        along = bases.mT @ compact
        left = compact - bases @ along
        squares, paid = (left**2).sum(axis=1), prices[chosen].sum(axis=1)
        weights = np.linalg.solve(triangles + 1e-14 * np.eye(size), along[..., -1:])[..., 0] / sizes[chosen]
        found += map(Subset, (misfit(squares[:, -1]) + paid).tolist(), beam, weights)
        is_new = squares[:, :-1] > 1e-18
        gains = (left[..., -1:].mT @ left[..., :-1])[:, 0] ** 2 / np.where(is_new, squares[:, :-1], 1)
        lengths = np.where(is_new, misfit(squares[:, -1:] - gains) + paid[:, None] + prices, np.inf)
        grown: dict[tuple[int, ...], None] = {}
        for flat in np.argsort(lengths, axis=None)[: _BEAM * (size + 1)].tolist():
            parent, column = divmod(flat, len(prices))
            if len(grown) < _BEAM and np.isfinite(lengths[parent, column]):
                grown[tuple(sorted((*beam[parent], column)))] = None
        beam = list(grown)
    return sorted(found, key=lambda subset: subset.nats)
