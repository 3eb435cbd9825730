"""Which worker each island lives on, and sending it the data and its orders."""

import math
import operator
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from srcore.runs.cluster.berth import Berth
from srcore.runs.cluster.connection import ANSWER_SECONDS, connected
from srcore.runs.cluster.workers import Lost, Workers
from srcore.search.training import TrainingProblem

WORKERLESS_SECONDS = 60
"""How long to wait for a worker while there is none."""


@contextmanager
def cluster_at(address: str, should_stop: Callable[[], bool]) -> Iterator["Cluster"]:
    with connected(address) as client:
        workers = Workers(client, address, should_stop)
        workers.await_any(ANSWER_SECONDS, strict=True)
        yield Cluster(workers)


class Cluster:
    def __init__(self, workers: Workers) -> None:
        self._workers, self._guard = workers, threading.RLock()
        self._berths: dict[str, Any] = {}

    @property
    def threads(self) -> int:
        return sum(self._workers.threads.values())

    def house(self, island: int) -> None:
        self._workers.homes[island] = self._roomiest()

    def settle(self, problem: TrainingProblem) -> None:
        """Send the data to the islands' workers, and wait until those have loaded the kernels."""
        self._problem = problem
        with self._guard:
            for worker in set(self._workers.homes.values()):
                with suppress(Lost):
                    self._berth(worker)
        for worker, berth in list(self._berths.items()):
            with suppress(Lost):  # the first round finds that out again, and moves the island
                self._workers.wait(berth, worker, math.inf)

    def news(self) -> list[str]:
        """What has happened to workers since this was last asked."""
        with self._guard:
            news, self._workers.news = self._workers.news, []
        return news

    def cancel(self) -> None:
        self._workers.cancelled = True

    def home_of(self, island: int) -> str:
        """An island stays where it is, unless its worker is lost, or is crowded while another has room."""
        with self._guard:
            home = self._workers.homes[island]
            if home not in self._workers.threads:
                self._workers.await_any(WORKERLESS_SECONDS)
            elif self._load(home) <= 1:
                return home
            elif time.monotonic() >= self._workers.roster_due:
                self._workers.call_roster()
            other = self._roomiest() if self._workers.threads else home
            if home not in self._workers.threads or self._load(other, 1) < self._load(home):
                self._workers.homes[island] = other
            return self._workers.homes[island]

    def call(self, worker: str, message: bytes, patience: float) -> bytes | None:
        """`Berth.advance` on a worker."""
        try:
            with self._guard:
                berth = self._berth(worker)
            if not berth.done():
                self._workers.wait(berth, worker, math.inf)
            with self._workers.reaching(worker):
                task = operator.methodcaller("advance", message)
                future = self._workers.client.submit(task, berth, workers=[worker], pure=False)
            self._workers.wait(future, worker, patience)
            with self._workers.reaching(worker):
                return future.result(timeout=patience)
        except Lost:
            with self._guard:
                self._workers.drop(worker)
                self._berths.pop(worker, None)
            raise

    def _berth(self, worker: str) -> Any:
        if worker not in self._workers.threads:
            raise Lost
        if worker not in self._berths:
            with self._workers.reaching(worker):
                packed = pickle.dumps(Berth(self._problem))
                sent = self._workers.client.scatter(packed, workers=[worker], hash=False, timeout=2)
                self._berths[worker] = self._workers.client.submit(
                    pickle.loads, sent, workers=[worker], pure=False
                )
        return self._berths[worker]

    def _load(self, worker: str, more: int = 0) -> float:
        """Islands for each thread."""
        islands = sum(home == worker for home in self._workers.homes.values())
        return (islands + more) / self._workers.threads[worker]

    def _roomiest(self) -> str:
        return min(self._workers.threads, key=lambda worker: self._load(worker, 1))
