"""Counts of all guesses so far by complexity and error: the cloud behind the front."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.store.bins import complexity_bins
from srcore.store.counts import Axis, Counts
from srcore.store.pooled import Pooled
from srcore.store.shelf import Shelf

_ROWS_PER_ORIGIN = 512
_MERGED_BINS = 8
"""Counts by origin merge this many bins of error, since every round rewrites them."""


def add(shelf: Shelf, round: Pooled) -> None:
    for key, counts in zip(("cloud/all", "cloud/origin"), _count(round.guesses, round.errors), strict=True):
        shelf.set(key, Counts.sum([Counts.from_bytes(shelf.get(key)), counts]).to_bytes())


def _count(guesses: np.ndarray, errors: Axis) -> tuple[Counts, Counts]:
    complexities = Axis.dense(complexity_bins(guesses["complexity"]))
    origins = Axis.dense(guesses["origin"])
    pairs = Axis(
        np.add.outer(origins.labels * _ROWS_PER_ORIGIN, complexities.labels).ravel(),
        origins.places * len(complexities.labels) + complexities.places,
    )
    merged = Axis.sparse(errors.labels & -_MERGED_BINS)
    coarse = Axis(merged.labels, merged.places.take(errors.places))
    return Counts.of(complexities, errors), Counts.of(pairs, coarse)


def read(shelf: Shelf, origin: Origin | None) -> tuple[Counts, int]:
    """Bins of complexity by bins of error, and how many bins of error each column spans."""
    if origin is None:
        return Counts.from_bytes(shelf.get("cloud/all")), 1
    counts = Counts.from_bytes(shelf.get("cloud/origin"))
    origins, rows = np.divmod(counts.rows, _ROWS_PER_ORIGIN)
    return Counts(rows[origins == origin], counts.bins, counts.table[origins == origin]), _MERGED_BINS
