"""Which of a cluster's workers are fit to take islands, and noticing when one is lost."""

import importlib.metadata
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from srcore.errors import UserError
from srcore.runs.cluster.connection import ANSWER_SECONDS, is_in_reach
from srcore.runs.failures import Interrupted

_CHECK_SECONDS = 1.0
_ROSTER_SECONDS = 5.0
_SHUNNED_SECONDS = 600


class Cancelled(Exception):
    """The run was asked to stop while it waited for the cluster."""


class Lost(Exception):
    """A worker is gone, or silent."""


@dataclass
class Waiting:
    """For workers that were called together."""

    patience: float
    seconds: float = 0.0
    """Counted, not timed: a worker is not to blame for the time that this machine slept."""


class Workers:
    def __init__(self, client: Any, address: str, should_stop: Callable[[], bool]) -> None:
        self.client, self._address, self._should_stop = client, address, should_stop
        self.threads: dict[str, int] = {}
        """Of each worker that is fit to take islands."""
        self.homes: dict[int, str] = {}
        """Each island's worker. One that has left stays listed until its islands find that out."""
        self.news: list[str] = []
        self.roster_due = 0.0
        self._shunned: dict[str, float] = {}
        """Until when each silent or unfit worker is left alone."""

    def drop(self, worker: str) -> None:
        self._roster()  # if it is the scheduler that is lost, say so
        if self.threads.pop(worker, None):
            self.news.append(f"The worker {worker} was lost. Its islands go on elsewhere.")

    def await_any(self, patience: float, strict: bool = False) -> None:
        deadline = time.monotonic() + patience
        self.call_roster(strict)
        while not self.threads:
            if self._should_stop():
                raise Cancelled
            if time.monotonic() > deadline:
                raise self._lose(
                    f"has had no usable worker for {patience:g} seconds. "
                    "Start some with 'dask worker', and resume the run."
                )
            time.sleep(0.2)
            self.call_roster(strict)

    def call_roster(self, strict: bool = False) -> None:
        """Take on the workers that have joined. Strictly, one on another version is an error."""
        roster, mine, now = self._roster(), importlib.metadata.version("paretoscope"), time.monotonic()
        self.roster_due = now + _ROSTER_SECONDS
        shunned = {each for each, until in self._shunned.items() if until > now}
        for worker in self.threads.keys() - roster.keys() - set(self.homes.values()):
            del self.threads[worker]
        for worker in sorted(roster.keys() - self.threads.keys() - shunned):
            try:
                theirs = self._version_on(worker)
            except Lost:
                self._shunned[worker] = now + _SHUNNED_SECONDS
                continue
            if theirs == mine:
                self.threads[worker] = roster[worker]
                # Behind a firewall, messages go through the scheduler.
                self.client.direct_to_workers = self.client.direct_to_workers and is_in_reach(worker)
                continue
            has = f"has paretoscope {theirs}" if theirs else "does not have paretoscope"
            refusal = f"The worker {worker} {has}, and this run needs {mine}."
            if strict:
                raise UserError(f"{refusal} Install the same version on every worker.")
            self._shunned[worker] = math.inf
            self.news.append(f"{refusal} It is left out.")

    def result(self, future: Any, worker: str, waiting: Waiting) -> Any:
        """Dask would keep a task for a dead worker waiting until one came back at that address."""
        while True:
            with self.reaching(worker), suppress(TimeoutError):
                return future.result(timeout=_CHECK_SECONDS)
            waiting.seconds += _CHECK_SECONDS
            if waiting.seconds > ANSWER_SECONDS / 2 and self._should_stop():
                raise Cancelled
            if is_silent := waiting.seconds > waiting.patience:
                self._shunned[worker] = time.monotonic() + _SHUNNED_SECONDS
            if is_silent or worker not in self._roster():
                raise Lost

    @contextmanager
    def reaching(self, worker: str) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        try:
            yield
        except (Lost, OSError, CancelledError, KilledWorker, ClosedClientError) as problem:
            raise Lost from problem
        except Exception:
            if worker in self._roster():
                raise
            raise Lost from None

    def _roster(self) -> dict[str, int]:
        if self.client.status == "running":
            with suppress(OSError, CancelledError):
                return self.client.nthreads(callback_timeout=ANSWER_SECONDS)
        raise self._lose("was lost. All that was stored is kept, and the run can resume.")

    def _lose(self, how: str) -> Interrupted:
        return Interrupted(f"The scheduler at {self._address} {how}")

    def _version_on(self, worker: str) -> str | None:
        ask = importlib.metadata.version
        with self.reaching(worker), suppress(importlib.metadata.PackageNotFoundError):
            return self.client.run(ask, "paretoscope", workers=[worker], callback_timeout=ANSWER_SECONDS)[
                worker
            ]
        return None
