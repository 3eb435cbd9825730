"""Islands on the workers of a Dask cluster. Each has a stand-in here, which a thread advances as usual."""

import asyncio
import importlib.metadata
import logging
import math
import operator
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from srcore.errors import UserError
from srcore.runs.berth import Berth
from srcore.runs.failures import Interrupted
from srcore.search.islands import IslandCheckpoint, Orders
from srcore.search.rounds import Batch, Candidate
from srcore.search.training import TrainingProblem

ANSWER_SECONDS = 10
"""How long the scheduler may take to answer."""
WORKERLESS_SECONDS = 60
"""How long to wait for a worker while there is none."""
SILENT_SECONDS = 60
"""A worker is given up when a round takes this long, and twenty times as long as the round before."""
MOST_LOSSES = 4
"""Of one island in one round. More would mean that the search itself brings workers down."""
_CHECK_SECONDS = 1.0
_ROSTER_SECONDS = 5.0
_SHUNNED_SECONDS = 600


class Cancelled(Exception):
    """The run was asked to stop while it waited for the cluster."""


class _Lost(Exception):
    """A worker is gone, or silent."""


async def _greet(address: str) -> None:
    """A Dask client would wait for ever on a port where something else listens, such as Dask's dashboard."""
    from distributed import Security
    from distributed.comm import connect

    greeting = connect(address, timeout=2 * ANSWER_SECONDS, **Security().get_connection_args("client"))
    try:
        (await asyncio.wait_for(greeting, ANSWER_SECONDS)).abort()
    except TimeoutError:
        raise TimeoutError(f"none answered within {ANSWER_SECONDS} seconds") from None


class Cluster:
    def __init__(self, address: str, should_stop: Callable[[], bool]) -> None:
        self._address, self._should_stop = address, should_stop
        self._guard, self._cancelled = threading.RLock(), False
        self._threads: dict[str, int] = {}
        """Of each worker that is fit to take islands."""
        self._shunned: dict[str, float] = {}
        """Until when each silent or unfit worker is left alone."""
        self._loss: Interrupted | None = None
        """What ended the run, so that no other island has to wait to find it out."""
        self._berths: dict[str, Any] = {}
        self._homes: dict[int, str] = {}
        self._news: list[str] = []
        self._roster_due = 0.0

    def __enter__(self) -> "Cluster":
        try:
            from distributed import Client
        except ImportError as problem:
            raise UserError(
                "Searching on a cluster needs Dask. Install paretoscope with its extra: paretoscope[cluster]."
            ) from problem
        # Dask would log a traceback for each thing that the run reports in a sentence.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        logging.getLogger("distributed.batched").setLevel(logging.CRITICAL)
        try:
            with ThreadPoolExecutor(1) as thread:  # in a notebook, this thread has an event loop already
                thread.submit(asyncio.run, _greet(self._address)).result()
            self._client = Client(self._address, timeout=ANSWER_SECONDS, set_as_default=False)
        except Exception as problem:  # Dask has no one error for an address that is malformed or not its own
            raise UserError(
                f"Cannot reach a Dask scheduler at {self._address!r}: {str(problem).rstrip('.')}. "
                "Give the address that 'dask scheduler' prints, such as tcp://10.0.0.5:8786."
            ) from problem
        try:
            self._await_workers(ANSWER_SECONDS, strict=True)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)

    @property
    def threads(self) -> int:
        return sum(self._threads.values())

    def island(self, problem: TrainingProblem, number: int, checkpoint: IslandCheckpoint) -> "RemoteIsland":
        self._homes[number] = self._roomiest()
        return RemoteIsland(self, number, checkpoint)

    def settle(self, problem: TrainingProblem) -> None:
        """Send the data to the islands' workers, and wait until those have loaded the kernels."""
        self._problem = problem
        with self._guard:
            for worker in set(self._homes.values()):
                with suppress(_Lost):
                    self._berth(worker)
        for worker, berth in list(self._berths.items()):
            with suppress(_Lost):  # the first round finds that out again, and moves the island
                self._wait(berth, worker, math.inf)

    def news(self) -> list[str]:
        """What has happened to workers since this was last asked."""
        with self._guard:
            news, self._news = self._news, []
        return news

    def cancel(self) -> None:
        self._cancelled = True

    def home_of(self, island: int) -> str:
        """An island stays where it is, unless its worker is lost, or is crowded while another has room."""
        with self._guard:
            home = self._homes[island]
            if home not in self._threads:
                self._await_workers(WORKERLESS_SECONDS)
            elif self._load(home) <= 1:
                return home
            elif time.monotonic() >= self._roster_due:
                self._call_roster()
            other = self._roomiest() if self._threads else home
            if home not in self._threads or self._load(other, 1) < self._load(home):
                self._homes[island] = other
            return self._homes[island]

    def call(self, worker: str, message: bytes, patience: float) -> bytes | None:
        """`Berth.advance` on a worker."""
        try:
            with self._guard:
                berth = self._berth(worker)
            if not berth.done():
                self._wait(berth, worker, math.inf)
            with self._reaching(worker):
                task = operator.methodcaller("advance", message)
                future = self._client.submit(task, berth, workers=[worker], pure=False)
            self._wait(future, worker, patience)
            with self._reaching(worker):
                return future.result(timeout=patience)
        except _Lost:
            self._drop(worker)
            raise

    def _berth(self, worker: str) -> Any:
        if worker not in self._threads:
            raise _Lost
        if worker not in self._berths:
            with self._reaching(worker):
                packed = pickle.dumps(Berth(self._problem))
                sent = self._client.scatter(packed, workers=[worker], hash=False, timeout=2)
                self._berths[worker] = self._client.submit(pickle.loads, sent, workers=[worker], pure=False)
        return self._berths[worker]

    def _wait(self, future: Any, worker: str, patience: float) -> None:
        """Dask would keep a task for a dead worker waiting until one came back at that address."""
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        waited = 0.0
        while not done.wait(_CHECK_SECONDS):
            # Counted, not timed: a worker is not to blame for the time that this machine slept.
            waited += _CHECK_SECONDS
            if self._cancelled or (waited > ANSWER_SECONDS / 2 and self._should_stop()):
                raise Cancelled
            if waited > patience:
                self._shunned[worker] = time.monotonic() + _SHUNNED_SECONDS
            if waited > patience or worker not in self._roster():
                raise _Lost

    @contextmanager
    def _reaching(self, worker: str) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except (OSError, CancelledError, KilledWorker, ClosedClientError) as problem:
            raise _Lost from problem
        except Exception:
            if worker in self._roster():
                raise
            raise _Lost from None

    def _drop(self, worker: str) -> None:
        with self._guard:
            self._roster()  # if it is the scheduler that is lost, say so
            self._berths.pop(worker, None)
            if self._threads.pop(worker, None):
                self._news.append(f"The worker {worker} was lost. Its islands go on elsewhere.")

    def _roster(self) -> dict[str, int]:
        if self._client.status == "running" and not self._loss:
            with suppress(OSError, CancelledError):
                return self._client.nthreads(callback_timeout=ANSWER_SECONDS)
        raise self._lose("was lost. All that was stored is kept, and the run can resume.")

    def _lose(self, how: str) -> Interrupted:
        self._loss = self._loss or Interrupted(f"The scheduler at {self._address} {how}")
        return self._loss

    def _call_roster(self, strict: bool = False) -> None:
        """Take on the workers that have joined. Strictly, one on another version is an error."""
        roster, mine, now = self._roster(), importlib.metadata.version("paretoscope"), time.monotonic()
        self._roster_due = now + _ROSTER_SECONDS
        shunned = {each for each, until in list(self._shunned.items()) if until > now}
        for worker in self._threads.keys() - roster.keys() - set(self._homes.values()):
            del self._threads[worker]
        for worker in sorted(roster.keys() - self._threads.keys() - shunned):
            try:
                theirs = self._version_on(worker)
            except _Lost:
                self._shunned[worker] = now + _SHUNNED_SECONDS
                continue
            if theirs == mine:
                self._threads[worker] = roster[worker]
                continue
            has = f"has paretoscope {theirs}" if theirs else "does not have paretoscope"
            refusal = f"The worker {worker} {has}, and this run needs {mine}."
            if strict:
                raise UserError(f"{refusal} Install the same version on every worker.")
            self._shunned[worker] = math.inf
            self._news.append(f"{refusal} It is left out.")

    def _version_on(self, worker: str) -> str | None:
        ask = importlib.metadata.version
        with self._reaching(worker), suppress(importlib.metadata.PackageNotFoundError):
            return self._client.run(ask, "paretoscope", workers=[worker], callback_timeout=ANSWER_SECONDS)[
                worker
            ]
        return None

    def _await_workers(self, patience: float, strict: bool = False) -> None:
        deadline = time.monotonic() + patience
        self._call_roster(strict)
        while not self._threads:
            if self._cancelled or self._should_stop():
                raise Cancelled
            if time.monotonic() > deadline:
                raise self._lose(
                    f"has had no usable worker for {patience:g} seconds. "
                    "Start some with 'dask worker', and resume the run."
                )
            time.sleep(0.2)
            self._call_roster(strict)

    def _load(self, worker: str, more: int = 0) -> float:
        """Islands for each thread."""
        return (sum(home == worker for home in self._homes.values()) + more) / self._threads[worker]

    def _roomiest(self) -> str:
        return min(self._threads, key=lambda worker: self._load(worker, 1))


class RemoteIsland:
    """Its worker sends a snapshot with every round, so another can take over from the round before."""

    def __init__(self, cluster: Cluster, number: int, checkpoint: IslandCheckpoint) -> None:
        self._cluster, self.number, self._checkpoint = cluster, number, checkpoint
        self._worker: str | None = None
        self._took = float(SILENT_SECONDS)  # nothing is known yet of how long a round takes

    def advance(self, orders: Orders) -> tuple[Batch, list[Candidate]]:
        """A round that is lost never reaches the store, and is made again."""
        for _ in range(MOST_LOSSES):
            worker, began = self._cluster.home_of(self.number), time.monotonic()
            checkpoint = None if worker == self._worker else self._checkpoint
            message, self._worker = pickle.dumps((self.number, orders, checkpoint)), None
            with suppress(_Lost):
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
