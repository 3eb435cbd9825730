"""What a search keeps on one Dask worker: the training rows, and the islands that live there.

Orders and results travel as bytes, so that the scheduler never needs to import paretoscope.
"""

import pickle

from srcore.search.search import AnyIsland
from srcore.search.strategies import main_loop
from srcore.search.training import TrainingProblem
from srcore.search.twin_islands import island_for


class Berth:
    def __init__(self, problem: TrainingProblem) -> None:
        self._problem = problem
        self._islands: dict[int, AnyIsland] = {}
        main_loop(problem.settings)  # any compiling is over before the clock starts

    def __reduce__(self) -> tuple[type, tuple[TrainingProblem]]:
        """Islands hold raw addresses, so they stay behind when Dask moves this or spills it to disk."""
        return Berth, (self._problem,)

    def advance(self, message: bytes) -> bytes | None:
        """One round of one island, and its snapshot. None if it is neither here nor sent along."""
        number, orders, checkpoint = pickle.loads(message)
        if checkpoint is not None:
            self._islands[number] = island_for(self._problem, number, checkpoint)
        if (island := self._islands.get(number)) is None:
            return None
        return pickle.dumps((*island.advance(orders), island.snapshot()))
