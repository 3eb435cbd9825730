"""All the islands of a search, which advance side by side."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Protocol

from srcore.cores import usable_cores
from srcore.search.islands import Island, IslandCheckpoint, Orders
from srcore.search.rounds import Batch, Candidate
from srcore.search.training import TrainingProblem
from srcore.search.twin_islands import TwinIslands, island_for

Reports = dict[int, tuple[Batch, list[Candidate]]]


class Archipelago(Protocol):
    """In this process or elsewhere. Islands go by their numbers."""

    def advance(self, orders: Mapping[int, Orders], executor: Executor) -> Reports: ...

    def snapshots(self, numbers: Iterable[int]) -> dict[int, bytes]: ...


class LocalIslands(dict[int, Island | TwinIslands]):
    def __init__(self, problem: TrainingProblem, checkpoints: Mapping[int, IslandCheckpoint]) -> None:
        super().__init__({number: island_for(problem, number, each) for number, each in checkpoints.items()})

    def advance(self, orders: Mapping[int, Orders], executor: Executor) -> Reports:
        return dict(executor.map(lambda number: (number, self[number].advance(orders[number])), orders))

    def snapshots(self, numbers: Iterable[int]) -> dict[int, bytes]:
        # Most of the time goes to zlib, which releases the GIL.
        with ThreadPoolExecutor(usable_cores(), "snapshot") as threads:
            return dict(threads.map(lambda number: (number, self[number].snapshot()), numbers))
