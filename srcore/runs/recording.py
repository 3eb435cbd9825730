"""Storing rounds on a thread of their own, so that the islands go straight on to the next."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor, Future

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.search.rounds import Round
from srcore.selection import picks
from srcore.selection.pick_names import ids_of
from srcore.store.marks import Kind
from srcore.store.writer import Writer

_PICKING_SHARE = 0.02
"""Choosing reads every row, so on a large table it waits until it has used no more of the time."""


class Recorder:
    def __init__(self, writer: Writer, thread: Executor, dataset: Dataset, settings: Settings) -> None:
        self._writer, self._thread = writer, thread
        self._dataset, self._settings = dataset, settings
        self._floor = settings.objective.floor(dataset)
        self._pending: Future[None] | None = None
        self._front: tuple[Model, ...] = ()
        self._picked: picks.Choice | None = None
        self._stale = False
        self._next_pick = 0.0

    def record(
        self, round: Round, seconds: float, snapshots: Sequence[bytes] | None = None, news: Sequence[str] = ()
    ) -> None:
        """Waits for the round before, so that memory stays flat and a failure to store is raised."""
        self._wait()
        self._pending = self._thread.submit(self._commit, round, seconds, snapshots, news)

    def finish(self) -> None:
        self._wait()
        if self._stale:
            self._picked, self._stale = self._choose(self._front), False
            self._writer.update(**ids_of(self._front, self._picked, self._floor))

    def _wait(self) -> None:
        if self._pending:
            self._pending.result()

    def _commit(
        self, round: Round, seconds: float, snapshots: Sequence[bytes] | None, news: Sequence[str]
    ) -> None:
        ids: dict[str, str] = {}
        stale = self._stale or bool(round.models)
        if round.front:
            if self._picked is None or (stale and time.monotonic() >= self._next_pick):
                self._picked, stale = self._choose(round.front), False
            standing = picks.Choice(*(_successor(model, round.front) for model in self._picked))
            ids = ids_of(round.front, standing, self._floor)
        with self._writer.transaction():
            self._writer.commit(round, seconds, ids)
            if snapshots is not None:
                self._writer.keep_islands(snapshots)
            for text in news:
                self._writer.mark(Kind.CLUSTER, text)
        self._front, self._stale = round.front, stale

    def _choose(self, front: tuple[Model, ...]) -> picks.Choice:
        began = time.monotonic()
        choice = picks.choose(front, self._dataset, self._settings)
        self._next_pick = began + (time.monotonic() - began) / _PICKING_SHARE
        return choice


def _successor(model: Model, front: tuple[Model, ...]) -> Model:
    """The model itself while it is on the front, and then the one that displaced it."""
    return next((each for each in reversed(front) if each.complexity <= model.complexity), front[0])
