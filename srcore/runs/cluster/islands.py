"""The stand-in for an island on a worker, which a thread here advances as usual."""

import pickle
import time
from contextlib import suppress
from dataclasses import replace

from srcore.runs.cluster.placement import Cluster
from srcore.runs.cluster.workers import Lost
from srcore.runs.failures import Interrupted
from srcore.search.islands import IslandCheckpoint, Orders
from srcore.search.rounds import Batch, Candidate
from srcore.search.training import TrainingProblem

SILENT_SECONDS = 60
"""A worker is given up when a round takes this long, and twenty times as long as the round before."""
MOST_LOSSES = 4
"""Of one island in one round. More would mean that the search itself brings workers down."""


class RemoteIsland:
    """Its worker sends a snapshot with every round, so another can take over from the round before."""

    def __init__(
        self, cluster: Cluster, problem: TrainingProblem, number: int, checkpoint: IslandCheckpoint
    ) -> None:
        cluster.house(number)
        self._cluster, self.number, self._checkpoint = cluster, number, checkpoint
        self._worker: str | None = None
        self._took = float(SILENT_SECONDS)  # nothing is known yet of how long a round takes

    def advance(self, orders: Orders) -> tuple[Batch, list[Candidate]]:
        """A round that is lost never reaches the store, and is made again."""
        for _ in range(MOST_LOSSES):
            worker, began = self._cluster.home_of(self.number), time.monotonic()
            checkpoint = None if worker == self._worker else self._checkpoint
            message, self._worker = pickle.dumps((self.number, orders, checkpoint)), None
            with suppress(Lost):
                if answer := self._cluster.call(worker, message, max(SILENT_SECONDS, 20 * self._took)):
                    batch, candidates, snapshot = pickle.loads(answer)
                    self._worker, self._took = worker, time.monotonic() - began
                    self._checkpoint = replace(
                        self._checkpoint, rounds=self._checkpoint.rounds + 1, snapshot=snapshot
                    )
                    return batch, candidates
        raise Interrupted(
            f"{MOST_LOSSES} workers in a row were lost in one round. They may lack memory: see their logs."
        )

    def snapshot(self) -> bytes:
        return self._checkpoint.snapshot
