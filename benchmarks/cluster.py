"""Two Dask worker processes against two threads: their fronts and rates, and what coordinating costs.

It starts a scheduler and workers of its own on this machine, and ends by killing one of the workers.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
from distributed import Client

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store.run import Run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

FULL_ROUND = 4
"""The rounds before this one are short."""


@contextmanager
def local_cluster(folder: Path) -> Iterator[tuple[str, list[subprocess.Popen]]]:
    """The scheduler's address, and its process followed by the workers'."""
    with ExitStack() as stack:

        def start(*words: str) -> subprocess.Popen:
            command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(file)]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = folder / "scheduler.json"
        processes = [start("scheduler", "--port", "0")]
        processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=str(file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_bytes())["address"], processes


def new_run(file: Path, settings: Settings) -> Run:
    return create(read_table(file), Recipe(), settings, file.name)


def compare(file: Path, settings: Settings) -> tuple[bool, float, float]:
    """Whether the fronts are the same, and the rates of the threads and of the cluster."""
    runs = [new_run(file, replace(settings, scheduler=None)), new_run(file, settings)]
    for run in runs:
        drive(run.id)
    here, there = (run.summary() for run in runs)
    threads, cluster = (each.state.guesses / each.state.seconds for each in (here, there))
    return here.front == there.front, threads, cluster


def after_rounds(run: Run, rounds: int) -> int:
    while (state := run.summary().state).rounds < rounds:
        if not state.live:
            raise SystemExit(f"The run ended early: {state.message}")
        time.sleep(0.05)
    return state.rounds


def costs(file: Path, settings: Settings, processes: list[subprocess.Popen], rounds: int) -> list[float]:
    """Processor seconds for each round of one island: of this process, the scheduler and the worker."""

    def used() -> list[float]:
        others = [sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes]
        # This thread only watches.
        return [time.process_time() - time.thread_time(), others[0], sum(others[1:])]

    run = new_run(file, settings)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(drive, run.id)
        first, before = after_rounds(run, FULL_ROUND), used()
        last, after = after_rounds(run, first + rounds), used()
        run.stop()
    count = (last - first) * (settings.workers or 1)
    return [(end - start) / count for start, end in zip(before, after, strict=True)]


def survives(file: Path, settings: Settings, worker: subprocess.Popen) -> str:
    run = new_run(file, settings)
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(drive, run.id)
        after_rounds(run, 2)
        worker.kill()
        search.result()
    result = document(run)
    marks = " ".join(mark["text"] for mark in result["marks"])
    return (
        f"{result['status']}, {result['guesses']:,} guesses, {result['guesses_plotted']:,} plotted. {marks}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--guesses", type=int, default=400_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--islands", type=int, default=8, help="for the cost of coordinating")
    parser.add_argument("--rounds", type=int, default=6, help="likewise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, local_cluster(Path(home)) as (address, processes):
        os.environ["PARETOSCOPE_HOME"] = home
        settings = Settings(guesses=options.guesses, workers=2, seed=0, scheduler=address)
        shares = []
        for seed in range(options.seeds):
            is_same, threads, cluster = compare(options.file, replace(settings, seed=seed))
            shares.append(cluster / threads)
            print(f"seed {seed}: same front {is_same}; {threads:,.0f}/s on threads, {cluster:,.0f}/s on Dask")
        print(
            f"rate: {statistics.median(shares):.0%} of the threads' ({min(shares):.0%} to {max(shares):.0%})"
        )
        many = replace(settings, guesses=None, seconds=3600, workers=options.islands)
        coordinator, scheduler, worker = costs(options.file, many, processes, options.rounds)
        print(
            f"an island's round: {1e3 * worker:.0f} ms on its worker, {1e3 * coordinator:.1f} ms on the "
            f"coordinator, {1e3 * scheduler:.1f} ms on the scheduler"
        )
        print(f"the coordinator is busy all the time at {worker / coordinator:.0f} islands")
        print(f"a worker killed: {survives(options.file, settings, processes[-1])}")


if __name__ == "__main__":
    main()
