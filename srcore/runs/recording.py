"""Storing rounds on a thread of their own, so that the islands go straight on to the next."""

import time
from collections.abc import Sequence
from concurrent.futures import Executor, Future

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.search.rounds import Round
from srcore.selection import picks
from srcore.store.marks import Kind
from srcore.store.writer import Writer

_PICKING_SHARE = 0.02
"""Recommending reads every row, so on a large table it waits until it has used no more of the time."""


class Recorder:
    def __init__(self, writer: Writer, thread: Executor, dataset: Dataset, settings: Settings) -> None:
        self._writer, self._thread = writer, thread
        self._dataset, self._settings = dataset, settings
        self._floor = settings.objective.floor(dataset)
        self._pending: Future[None] | None = None
        self._front: tuple[Model, ...] = ()
        self._picked: Model | None = None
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
            self._picked, self._stale = self._recommend(self._front), False
            self._writer.update(recommended=self._picked.id)

    def _wait(self) -> None:
        if self._pending:
            self._pending.result()

    def _commit(
        self, round: Round, seconds: float, snapshots: Sequence[bytes] | None, news: Sequence[str]
    ) -> None:
        elbow = recommended = None
        stale = self._stale or bool(round.models)
        if round.front:
            if self._picked is None or (stale and time.monotonic() >= self._next_pick):
                self._picked, stale = self._recommend(round.front), False
            elbow = picks.elbow(round.front, self._floor).id
            recommended = _successor(self._picked, round.front).id
        with self._writer.transaction():
            self._writer.commit(round, seconds, elbow, recommended)
            if snapshots is not None:
                self._writer.keep_islands(snapshots)
            for text in news:
                self._writer.mark(Kind.CLUSTER, text)
        self._front, self._stale = round.front, stale

    def _recommend(self, front: tuple[Model, ...]) -> Model:
        began = time.monotonic()
        model = picks.recommended(front, self._dataset, self._settings)
        self._next_pick = began + (time.monotonic() - began) / _PICKING_SHARE
        return model


def _successor(model: Model, front: tuple[Model, ...]) -> Model:
    """The model itself while it is on the front, and then the one that displaced it."""
    return next((each for each in reversed(front) if each.complexity <= model.complexity), front[0])
