"""Counts of all guesses so far by complexity and error: the cloud behind the front."""

from collections.abc import Sequence

import numpy as np

from srcore.formulas.origins import Origin
from srcore.search.rounds import Batch
from srcore.store.bins import complexity_bins
from srcore.store.counts import Counts
from srcore.store.shelf import Shelf

_ROWS_PER_ORIGIN = 512
_MERGED_BINS = 8
"""Counts by origin merge this many bins of error, since every round rewrites them."""


def add(shelf: Shelf, batches: Sequence[Batch], bins: Sequence[np.ndarray]) -> None:
    errors = np.concatenate(bins)
    rows = np.concatenate([complexity_bins(batch.guesses["complexity"]) for batch in batches])
    origins = np.concatenate([batch.guesses["origin"] for batch in batches], dtype=np.int32)
    additions = {
        "cloud/all": Counts.of(rows, errors),
        "cloud/origin": Counts.of(rows + origins * _ROWS_PER_ORIGIN, errors & -_MERGED_BINS),
    }
    for key, counts in additions.items():
        shelf.set(key, Counts.sum([Counts.from_bytes(shelf.get(key)), counts]).to_bytes())


def read(shelf: Shelf, origin: Origin | None) -> tuple[Counts, int]:
    """Bins of complexity by bins of error, and how many bins of error each column spans."""
    if origin is None:
        return Counts.from_bytes(shelf.get("cloud/all")), 1
    counts = Counts.from_bytes(shelf.get("cloud/origin"))
    origins, rows = np.divmod(counts.rows, _ROWS_PER_ORIGIN)
    return Counts(rows[origins == origin], counts.bins, counts.table[origins == origin]), _MERGED_BINS
