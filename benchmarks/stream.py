"""What storing every guess costs, and what a second worker gains.

The same seed makes the same guesses, so each search is timed twice: bare, and as a stored run.
"""

import argparse
import os
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.search.search import Search
from srcore.store.catalog import delete_run
from srcore.store.run import Run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


def bare_rate(run: Run, guesses: int) -> float:
    settings = run.about.settings
    search = Search(run.dataset, settings)
    with threadpool_limits(1), ThreadPoolExecutor(settings.workers) as islands:
        began = time.perf_counter()
        while search.guesses < guesses:
            search.advance(islands)
        return search.guesses / (time.perf_counter() - began)


def rates(file: Path, settings: Settings) -> tuple[float, float]:
    run = create(read_table(file), Recipe(), settings, file.name)
    drive(run.id)
    state = run.summary().state
    bare = bare_rate(run, state.guesses)
    delete_run(run.id)
    return bare, state.guesses / state.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()
    print("workers  bare guesses/s  stored guesses/s   cost (least to most)")
    with tempfile.TemporaryDirectory() as home:
        os.environ["PARETOSCOPE_HOME"] = home
        for workers in options.workers:
            pairs = [
                rates(options.file, Settings(seconds=options.seconds, workers=workers, seed=seed))
                for seed in range(options.seeds)
            ]
            bare, stored = map(statistics.median, zip(*pairs, strict=True))
            costs = [1 - with_store / without for without, with_store in pairs]
            spread = f"{statistics.median(costs):.1%} ({min(costs):.1%} to {max(costs):.1%})"
            print(f"{workers:7}  {bare:14,.0f}  {stored:16,.0f}   {spread}")


if __name__ == "__main__":
    main()
