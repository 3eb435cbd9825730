"""A round's batches end to end, so that counting them takes as many steps for 64 islands as for one."""

from collections.abc import Sequence

import numpy as np

from srcore.search.rounds import GUESS, Batch
from srcore.store.bins import ErrorBins
from srcore.store.counts import Axis


class Pooled:
    def __init__(self, batches: Sequence[Batch], bins: ErrorBins) -> None:
        self.batches = batches
        self.lengths = np.array([len(batch.guesses) for batch in batches], np.intp)
        # NumPy would join the records field by field.
        self.stored = b"".join(np.ascontiguousarray(batch.guesses).view(np.uint8).data for batch in batches)
        self.guesses = np.frombuffer(self.stored, GUESS)
        self.errors = Axis.sparse(bins.of(self.guesses["log_error"]))
        """Each guess's bin."""

    def places(self, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Of so many guesses of each batch, from a position in each."""
        shifts = (self.lengths.cumsum() - self.lengths + starts) - (counts.cumsum() - counts)
        return np.arange(counts.sum()) + shifts.repeat(counts)
