"""The search's side of a run: the only writer of its results, with one transaction a round."""

import math
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.search.rounds import Round
from srcore.store import cloud, damage, islands, lock, marks, models
from srcore.store.bins import ErrorBins
from srcore.store.pooled import Pooled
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
_SPARE_BYTES = 2**18
_OF_ONE_SCORING = ("cloud/all", "cloud/origin", "landmarks/cloud", "landmarks/near")
"""These pool all times, so they cannot mix two kinds of error or complexity."""


class Writer:
    def __init__(self, run: Run) -> None:
        self._shelf, self._folder = run.results, run.folder
        with damage.reported(run.folder):
            self.state = State.read(self._shelf)
            self._data_bytes = (run.folder / "data.npz").stat().st_size
        self._allow(run.about.settings)

    def _allow(self, settings: Settings) -> None:
        budget = settings.disk_budget * 1e6
        self._allowance = max(budget - self._data_bytes, _LEAST_SHARE * budget) - _RESERVE

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is stored, or nothing."""
        before = self.state
        try:
            with self._shelf.transact():
                yield
        except BaseException:
            self.state = before
            raise

    @contextmanager
    def keeping_room(self) -> Iterator[None]:
        """Hold some disk space, so that a run which fills the disk can still say so and be opened."""
        spare = self._folder / "spare"
        try:
            spare.unlink(missing_ok=True)
            spare.write_bytes(os.urandom(_SPARE_BYTES))  # zeros would take no room where files are compressed
            yield
        finally:
            # Where the limit is on each file, only an emptied journal gives room. Emptying it may itself
            # take room, so the spare goes last.
            with suppress(sqlite3.Error):
                self._shelf.fold_journal()
            spare.unlink(missing_ok=True)

    def set_settings(self, settings: Settings) -> None:
        marks.set_settings(self._shelf, settings)
        self._allow(settings)

    def mark(self, kind: marks.Kind, text: str, rescored: bool = False) -> None:
        marks.add(self._shelf, marks.Mark(self.state.seconds, kind, text, rescored))

    def keep_islands(self, snapshots: Sequence[bytes]) -> None:
        with self._shelf.transact():
            islands.write(self._shelf, snapshots)

    def start_anew(self, front: Sequence[Model], floor: float, **changes: Any) -> None:
        """Replace the front by one that was scored again. The old models stay, under their own ids."""
        shelf, number = self._shelf, len(marks.read(self._shelf))
        # A moment later, so that two such fronts in one pause can be told apart by their times.
        now = math.nextafter(self.state.seconds, math.inf)
        with self.transaction():
            for key in _OF_ONE_SCORING:
                if (stored := shelf.pop(key)) is not None:
                    shelf.set(f"before/{number}/{key}", stored)
            # The edges of the bins stay, so counts still add up. Only the floor may be in the way.
            bins = shelf.get_json("bins")
            shelf.set_json("bins", bins | {"floor": min(bins["floor"], float(np.float32(math.log10(floor))))})
            first = models.count(shelf) + 1
            models.add(shelf, front, now, now)
            ids = tuple(model.id for model in front)
            self.update(front=ids, scored_from=first, seconds=now, improved_at=now, **changes)

    def update(self, **changes: Any) -> None:
        """Change fields of the run's state."""
        state = replace(self.state, **changes)
        state.write(self._shelf)
        self.state = state

    def set_scale(self, constant_error: float, floor: float) -> None:
        """Fix the bins of error, before the first round."""
        bins = {"anchor": math.log10(max(constant_error, floor)), "floor": math.log10(floor)}
        self._shelf.set_json("bins", {name: float(np.float32(value)) for name, value in bins.items()})

    def commit(self, round: Round, seconds: float, picks: Mapping[str, Any]) -> None:
        """Store a round that ended at this time, with the id of each pick: all of it, or nothing."""
        shelf, before, batches = self._shelf, self.state, round.batches
        start, end = before.seconds, max(seconds, before.seconds + 1e-6)
        scale = ErrorBins(**shelf.get_json("bins"))
        pooled = Pooled(batches, scale)
        found = [start + float(model.progress) * (end - start) for model in round.models]
        state = replace(
            before,
            seconds=end,
            rounds=before.rounds + 1,
            guesses=int(round.guesses),
            failed=before.failed + int(np.isnan(pooled.guesses["log_error"]).sum()),
            front=tuple(model.id for model in round.front),
            improved_at=max(found, default=before.improved_at),
            handed=(),
            **picks,
        )
        with shelf.transact():
            models.add(shelf, round.models, start, end)
            Timeline(shelf).add(end, pooled, _COUNTS_SHARE * self._allowance)
            cloud.add(shelf, pooled)
            Samples(shelf).add(start, end, batches, scale, _SAMPLES_SHARE * self._allowance)
            Singles(shelf).add(start, end, pooled, self._allowance - shelf.database_bytes())
            state.write(shelf)
        self.state = state


@contextmanager
def writing(run: Run) -> Iterator[Writer]:
    """Take the run's lock, which shows that it is live and keeps a second search out.

    The run is closed afterwards, so that another process can delete it on Windows while this one goes on.
    """
    with lock.held(run.folder / "lock"), closing(run):
        yield Writer(run)
