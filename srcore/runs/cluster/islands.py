"""The stand-in for islands on workers. A round is one message to each worker, and one back."""

import pickle
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace

from srcore.runs.cluster.messages import packed
from srcore.runs.cluster.placement import Cluster
from srcore.runs.failures import Interrupted
from srcore.search.archipelago import Reports
from srcore.search.islands import IslandCheckpoint, Orders
from srcore.search.training import TrainingProblem

SILENT_SECONDS = 60
"""A worker is given up when a round takes this long, and twenty times as long as the round before."""
MOST_LOSSES = 4
"""Of one island in one round. More would mean that the search itself brings workers down."""


class RemoteIslands:
    """An island that moves to another worker goes on from its latest snapshot and the front."""

    def __init__(
        self, cluster: Cluster, problem: TrainingProblem, checkpoints: Mapping[int, IslandCheckpoint]
    ) -> None:
        cluster.settle(problem, checkpoints)
        self._cluster, self._checkpoints = cluster, dict(checkpoints)
        self._hosts: dict[int, str] = {}
        """Each island's worker, unless that failed to answer."""
        self._patience = 20.0 * SILENT_SECONDS  # nothing is known yet of how long a round takes
        self._crews(checkpoints)  # before the clock starts

    def advance(self, orders: Mapping[int, Orders], executor: Executor) -> Reports:
        """A round that is lost never reaches the store, and is made again."""
        message, reports, began = packed(orders), Reports(), time.monotonic()
        for _ in range(MOST_LOSSES):
            crews = self._crews(sorted(orders.keys() - reports.keys()))
            self._hosts = {number: host for number, host in self._hosts.items() if number in reports}
            calls = {worker: (crew, message) for worker, crew in crews.items()}
            for worker, answer in self._cluster.ask("advance", calls, self._patience):
                reports |= (some := pickle.loads(answer))
                self._hosts |= dict.fromkeys(some, worker)
            if len(reports) == len(orders):
                break
        else:
            raise Interrupted(
                f"{MOST_LOSSES} workers in a row were lost in one round. "
                "They may lack memory: see their logs."
            )
        self._patience = max(SILENT_SECONDS, 20 * (time.monotonic() - began))
        for number, before in self._checkpoints.items():
            self._checkpoints[number] = replace(before, rounds=before.rounds + 1)
        return reports

    def snapshots(self, numbers: Iterable[int]) -> dict[int, bytes]:
        """Of an island whose worker is lost, the one before."""
        crews = _by_worker(self._hosts, self._hosts.__getitem__)
        calls = {worker: (crew,) for worker, crew in crews.items()}
        for _, answer in self._cluster.ask("snapshots", calls, SILENT_SECONDS):
            for number, snapshot in pickle.loads(answer).items():
                self._checkpoints[number] = replace(self._checkpoints[number], snapshot=snapshot)
        return {number: self._checkpoints[number].snapshot for number in numbers}

    def _crews(self, numbers: Iterable[int]) -> dict[str, list[int]]:
        """The islands of each worker, which is sent those that it lacks."""
        crews, calls = _by_worker(numbers, self._cluster.home_of), {}
        for worker, crew in crews.items():
            if moving := {each: self._checkpoints[each] for each in crew if self._hosts.get(each) != worker}:
                calls[worker] = (packed(moving),)
        for worker, _ in self._cluster.ask("take_in", calls, self._patience):
            self._hosts |= dict.fromkeys(crews[worker], worker)
        return crews


def _by_worker(numbers: Iterable[int], worker_of: Callable[[int], str]) -> dict[str, list[int]]:
    crews: dict[str, list[int]] = {}
    for number in numbers:
        crews.setdefault(worker_of(number), []).append(number)
    return crews
