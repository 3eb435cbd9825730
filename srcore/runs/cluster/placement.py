"""Which worker each island lives on, and sending it the data and its orders."""

import math
import pickle
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from operator import countOf
from typing import Any

from srcore.runs.cluster.berth import Berth
from srcore.runs.cluster.connection import ANSWER_SECONDS, connected
from srcore.runs.cluster.workers import Lost, Waiting, Workers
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
    """Each worker's berth is a Dask actor. A call to one costs far less than a task, which is scheduled."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._berths: dict[str, tuple[Any, Any]] = {}
        """The future that keeps each one alive, and the actor."""

    @property
    def threads(self) -> int:
        return sum(self._workers.threads.values())

    def settle(self, problem: TrainingProblem, islands: Iterable[int]) -> None:
        """House the islands, whose workers get the data when they are first asked anything."""
        self._problem = problem
        for island in islands:
            self._workers.homes[island] = self._roomiest()

    def news(self) -> list[str]:
        """What has happened to workers since this was last asked."""
        news, self._workers.news = self._workers.news, []
        return news

    def home_of(self, island: int) -> str:
        """An island stays where it is, unless its worker is lost, or is crowded while another has room."""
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

    def ask(self, method: str, calls: Mapping[str, tuple], patience: float) -> Iterator[tuple[str, Any]]:
        """Call a method of `Berth` on several workers at once. One that is lost gives no answer."""
        self._open_berths(calls)
        futures = {}
        for worker in calls.keys() & self._berths.keys():
            held, actor = self._berths[worker]
            with self._dropping(worker), self._workers.reaching(worker):
                if held.status != "finished":
                    raise Lost
                futures[worker] = getattr(actor, method)(*calls[worker])
        return self._answers(futures, patience)

    def _open_berths(self, workers: Iterable[str]) -> None:
        from distributed import Actor

        client, futures = self._workers.client, {}
        for worker in (self._workers.threads.keys() & workers) - self._berths.keys():
            with self._dropping(worker), self._workers.reaching(worker):
                berth = pickle.dumps(Berth(self._problem, self._workers.threads[worker]))
                sent = client.scatter(berth, workers=[worker], direct=False, hash=False, timeout=2)
                futures[worker] = client.submit(pickle.loads, sent, workers=[worker], pure=False, actor=True)
        for worker, _ in self._answers(futures, math.inf):
            with client.as_current():  # the actor that Dask hands back would use the program's default client
                self._berths[worker] = futures[worker], Actor(Berth, worker, futures[worker].key)

    def _answers(self, futures: Mapping[str, Any], patience: float) -> Iterator[tuple[str, Any]]:
        waiting = Waiting(patience)
        for worker, future in futures.items():
            with self._dropping(worker):
                yield worker, self._workers.result(future, worker, waiting)

    @contextmanager
    def _dropping(self, worker: str) -> Iterator[None]:
        try:
            yield
        except Lost:
            self._workers.drop(worker)
            self._berths.pop(worker, None)

    def _load(self, worker: str, more: int = 0) -> float:
        """Islands for each thread."""
        return (countOf(self._workers.homes.values(), worker) + more) / self._workers.threads[worker]

    def _roomiest(self) -> str:
        return min(self._workers.threads, key=lambda worker: self._load(worker, 1))
