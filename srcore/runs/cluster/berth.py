"""What a search keeps on one Dask worker, as an actor: the training rows, and the islands that live there."""

import pickle
from concurrent.futures import ThreadPoolExecutor

from srcore.runs.cluster.messages import packed
from srcore.search.archipelago import LocalIslands
from srcore.search.compilation import compile_search
from srcore.search.training import TrainingProblem


class Berth:
    """Its answers leave out any island that is not here."""

    def __init__(self, problem: TrainingProblem, threads: int) -> None:
        self._problem, self._threads = problem, threads
        self._islands, self._pool = LocalIslands(problem, {}), ThreadPoolExecutor(threads, "island")
        compile_search(problem.settings)  # any compiling is over before the clock starts

    def __reduce__(self) -> tuple[type, tuple[TrainingProblem, int]]:
        return Berth, (self._problem, self._threads)

    def take_in(self, checkpoints: bytes) -> None:
        self._islands |= LocalIslands(self._problem, pickle.loads(checkpoints))

    def advance(self, numbers: list[int], orders: bytes) -> bytes:
        """One round of these islands, given the orders of all."""
        everyone = pickle.loads(orders)
        own = {number: everyone[number] for number in self._islands.keys() & numbers}
        return packed(self._islands.advance(own, self._pool))

    def snapshots(self, numbers: list[int]) -> bytes:
        return packed(self._islands.snapshots(self._islands.keys() & numbers))
