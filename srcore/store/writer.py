"""The search's side of a run: the only writer of its results, with one transaction a round."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from srcore.search.rounds import Round
from srcore.store import cloud, lock, models
from srcore.store.bins import FAILED, ErrorBins
from srcore.store.counts import Axis
from srcore.store.run import Run
from srcore.store.samples import Samples
from srcore.store.shelf import JOURNAL_BYTES
from srcore.store.singles import Singles
from srcore.store.state import State
from srcore.store.timeline import Timeline

_COUNTS_SHARE = 0.25
_SAMPLES_SHARE = 0.15
_LEAST_SHARE = 0.25
"""The share of the budget that the stream keeps when the copy of the data would leave it less."""
_RESERVE = 4 * JOURNAL_BYTES
"""For the journals of both shelves, and for what the next round adds."""


class Writer:
    def __init__(self, run: Run) -> None:
        self._shelf = run.results
        self.state = State.read(self._shelf)
        budget = run.about.settings.disk_budget * 1e6
        data = (run.folder / "data.npz").stat().st_size
        self._allowance = max(budget - data, _LEAST_SHARE * budget) - _RESERVE

    def update(self, **changes: Any) -> None:
        """Change fields of the run's state."""
        state = replace(self.state, **changes)
        state.write(self._shelf)
        self.state = state

    def set_scale(self, constant_error: float, floor: float) -> None:
        """Fix the bins of error, before the first round."""
        bins = {"anchor": math.log10(max(constant_error, floor)), "floor": math.log10(floor)}
        self._shelf.set_json("bins", {name: float(np.float32(value)) for name, value in bins.items()})

    def commit(self, round: Round, seconds: float, elbow: str | None, recommended: str | None) -> None:
        """Store a round that ended at this time: all of it, or nothing."""
        shelf, before, batches = self._shelf, self.state, round.batches
        start, end = before.seconds, max(seconds, before.seconds + 1e-6)
        scale = ErrorBins(**shelf.get_json("bins"))
        bins = [scale.of(batch.guesses["log_error"]) for batch in batches]
        errors = [Axis.sparse(each) for each in bins]
        found = [start + float(model.progress) * (end - start) for model in round.models]
        state = replace(
            before,
            seconds=end,
            rounds=before.rounds + 1,
            guesses=int(round.guesses),
            failed=before.failed + sum(int(np.count_nonzero(each == FAILED)) for each in bins),
            front=tuple(model.id for model in round.front),
            elbow=elbow,
            recommended=recommended,
            improved_at=max(found, default=before.improved_at),
        )
        with shelf.transact():
            models.add(shelf, round.models, start, end)
            Timeline(shelf).add(end, batches, errors, _COUNTS_SHARE * self._allowance)
            cloud.add(shelf, batches, errors)
            Samples(shelf).add(start, end, batches, scale, _SAMPLES_SHARE * self._allowance)
            Singles(shelf).add(start, end, batches, self._allowance - shelf.database_bytes())
            state.write(shelf)
        self.state = state


@contextmanager
def writing(run: Run) -> Iterator[Writer]:
    """Take the run's lock, which shows that it is live and keeps a second search out."""
    with lock.held(run.folder / "lock"):
        yield Writer(run)
