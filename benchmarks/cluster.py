"""What an island's round costs the coordinator, and how busy it keeps simulated islands.

Two real islands are recorded, and then replayed by many: on threads, and on a Dask cluster on this machine.
One process hosts all of that cluster's workers, so they delay each other as separate machines would not.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import simulated_islands
from distributed import Client

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.search.search import Search
from srcore.store.run import Run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

EARLY = 8
"""Rounds, of which the first three are short."""


@contextmanager
def local_cluster(recording: Path, workers: int, threads: int) -> Iterator[tuple[str, psutil.Process]]:
    """The scheduler's address and process."""
    with ExitStack() as stack:

        def start(*words: object) -> psutil.Process:
            command = [sys.executable, *map(str, words)]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return psutil.Process(process.pid)

        file = recording.with_name("scheduler.json")
        local = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0"
        scheduler = start("-m", "dask", "scheduler", *local.split(), "--scheduler-file", file)
        with Client(scheduler_file=str(file), timeout=120) as client:
            address = json.loads(file.read_bytes())["address"]
            start(simulated_islands.__file__, recording, address, workers, threads)
            client.wait_for_workers(workers, timeout=120)
        yield address, scheduler


def readings(run: Run, rounds: int, meters: Callable[[], tuple[float, ...]]) -> np.ndarray:
    """At the start of each round: the seconds that an island has worked, the time, and the meters."""
    advance, taken, worked = Search.advance, [], [0.0]

    def metered(search: Search, *arguments: object) -> object:
        if search.settings.strategy == run.about.settings.strategy:
            taken.append((sum(worked), time.perf_counter(), *meters()))
            worked.append(simulated_islands.seconds_of(search.next_work))
            if len(taken) > rounds:
                run.request_stop()
        return advance(search, *arguments)

    with patch.object(Search, "advance", metered):
        drive(run.id)
    assert run.stream.totals().guesses == run.summary().state.guesses
    return np.array(taken)


def row(taken: np.ndarray, islands: int) -> str:
    cells = []
    for part in taken[: EARLY + 1], taken[EARLY:]:
        worked, seconds, *used = part[-1] - part[0]
        coordinator, scheduler = 1e3 * np.array(used) / (islands * (len(part) - 1))
        cells.append(f"{coordinator:13.2f} {scheduler:9.2f} {worked / seconds:5.0%}")
    return f"{islands:7}" + "".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--islands", type=int, nargs="+", default=[8, 16, 32, 64])
    parser.add_argument("--rounds", type=int, default=18)
    parser.add_argument("--threads", type=int, default=8, help="of each Dask worker")
    options = parser.parse_args()
    table, settings = read_table(options.file), Settings(seconds=3600, seed=0, loss="squared")

    def new_run(**changes: object) -> Run:
        return create(table, Recipe(), replace(settings, **changes), options.file.name)

    def report(name: str, address: str | None, scheduler_seconds: Callable[[], float]) -> None:
        def meters() -> tuple[float, float]:
            return time.process_time() - sum(replaying), scheduler_seconds()

        for islands in options.islands:
            taken = readings(new_run(workers=islands, scheduler=address), options.rounds, meters)
            print(f"{name:8}{row(taken, islands)}", flush=True)

    with tempfile.TemporaryDirectory() as home:
        os.environ["PARETOSCOPE_HOME"], file = home, Path(home, "recording")
        first = new_run()
        recording = simulated_islands.record(first.dataset, first.about.settings, options.rounds + 1)
        file.write_bytes(pickle.dumps(recording))
        replaying = simulated_islands.replay(recording)
        guesses = np.mean([len(take.stream) for take in recording.takes.values()])
        print(f"Processor ms for an island's round of {guesses:,.0f} guesses, and the share of time busy")
        print(f"{'':17}{f'the first {EARLY} rounds':29}later rounds")
        print(f"{'islands':>15}{'  coordinator scheduler  busy' * 2}")
        report("threads", None, float)
        workers = -(-max(options.islands) // options.threads)
        with local_cluster(file, workers, options.threads) as (address, scheduler):
            report("cluster", address, lambda: sum(scheduler.cpu_times()[:2]))


if __name__ == "__main__":
    main()
