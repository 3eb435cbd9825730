"""Islands whose kernel is a recording: it sleeps for a round, and then holds what a real one found.

All else is the product's own, so whatever an island does under the GIL is done here too.
Run as a script, this hosts Dask workers with such islands.
"""

import asyncio
import gc
import pickle
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import dask
import numpy as np
from distributed import Worker

from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings, Strategy
from srcore.search.islands import Island
from srcore.search.search import ROUND_WORK, Search

ROUND_SECONDS = 0.25
RECORDED_ISLANDS = 2
_JITTER = 0.002
"""Copies of a find differ so much in error, so that some of them reach the front, as rivals' finds would."""
_POOLS = ("population", "archive")
_evolve = Island._evolve


@dataclass(frozen=True)
class Take:
    """What one call of the kernel left."""

    stream: np.ndarray
    finds: np.ndarray
    samples: np.ndarray
    seen: np.ndarray


@dataclass(frozen=True)
class Recording:
    takes: dict[tuple[int, int], Take]
    """By island and round."""
    pools: dict[str, np.ndarray]
    """An island's formulas at the end, which make its snapshot."""


def record(dataset: Dataset, settings: Settings, rounds: int) -> Recording:
    takes, pools = {}, {}

    def evolve(island: Island, stream: np.ndarray, work: int) -> None:
        _evolve(island, stream, work)
        state = island.state
        finds = state["outbox"]["program"][: state["outbox"]["count"]]
        parts = stream[: state["guesses"]], finds, state["samples"]["program"], state["samples"]["seen"]
        takes[island.number, island.rounds] = Take(*map(np.copy, parts))
        pools.update({name: state[name]["member"][: state[name]["count"]] for name in _POOLS})

    search = Search(dataset, replace(settings, workers=RECORDED_ISLANDS))
    with patch.object(Island, "_evolve", evolve), ThreadPoolExecutor(RECORDED_ISLANDS) as threads:
        for _ in range(rounds):
            search.advance(threads)
    return Recording(takes, pools)


def replay(recording: Recording) -> list[float]:
    """From now on, islands are simulated. The list gets the processor time that each replay took."""
    spent, make = [], Island.__init__

    def init(island: Island, *arguments: object) -> None:
        make(island, *arguments)
        if island.problem.settings.strategy == Strategy.PARETO:
            for name, members in recording.pools.items():
                island.state[name]["count"] = len(members)
                _copy(members, island.state[name]["member"])

    def evolve(island: Island, stream: np.ndarray, work: int) -> None:
        if island.problem.settings.strategy != Strategy.PARETO:
            return _evolve(island, stream, work)
        end, began = time.perf_counter() + seconds_of(work), time.thread_time()
        state, take = island.state, recording.takes[island.number % RECORDED_ISLANDS, island.rounds]
        state["guesses"], state["inbox"]["count"] = len(take.stream), 0
        state["outbox"]["count"], state["samples"]["seen"] = len(take.finds), take.seen
        _copy(take.samples, state["samples"]["program"])
        _copy(take.stream, stream)
        _copy(take.finds, state["outbox"]["program"])
        luck = island.random.normal(1, _JITTER, len(take.finds))
        state["outbox"]["program"]["train_error"][: len(luck)] *= luck
        spent.append(time.thread_time() - began)
        return time.sleep(max(end - time.perf_counter(), 0))

    Island.__init__, Island._evolve = init, evolve
    return spent


def seconds_of(work: int) -> float:
    return ROUND_SECONDS * work / ROUND_WORK


def _copy(records: np.ndarray, into: np.ndarray) -> None:
    into[: len(records)].view(np.uint8)[:] = records.view(np.uint8)


async def _host(address: str, workers: int, threads: int) -> None:
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    dask.config.set({"distributed.worker.profile.enabled": False})  # each would sample all the others
    hosted = [await Worker(address, nthreads=threads, **options) for _ in range(workers)]
    gc.freeze()  # nor should one worker's garbage halt them all
    await hosted[0].finished()


if __name__ == "__main__":
    replay(pickle.loads(Path(sys.argv[1]).read_bytes()))
    asyncio.run(_host(sys.argv[2], *map(int, sys.argv[3:])))
