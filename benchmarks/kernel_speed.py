"""Guesses a second of a whole search, against Operon's: `python -m benchmarks.kernel_speed OPERON_PYTHON...`

We screen each guess on 128 rows and Operon scores it on all, so only on the small table is the work alike.
"""

import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engines import Peer, save
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.runs.threads import tuned_for_islands
from srcore.search.search import Search

ROWS, INPUTS, SECONDS = (128, 1000), 5, 3
OPERON_STEPS = 3
"""Of Levenberg-Marquardt. We allow a guess as many that gain little."""


def our_loop(search: Search) -> tuple[float, float]:
    """Guesses a second, and their mean size."""
    with tuned_for_islands(), ThreadPoolExecutor(1) as executor:
        for seconds in (1, SECONDS):
            sizes, start = [], time.perf_counter()
            while time.perf_counter() - start < seconds:
                sizes.append(search.advance(executor).batches[0].guesses["size"])
    return sum(map(len, sizes)) / (time.perf_counter() - start), float(np.concatenate(sizes).mean())


def their_loop(peer: Peer, file: Path, size: float, steps: int) -> dict[str, Any]:
    """Operon's rate with the limit on length that brings its mean size nearest to ours."""
    length, trials = round(1.5 * size), []
    for seed in range(1, 5):
        trials.append(peer.ask("loop", file, seconds=SECONDS, seed=seed, length=length, steps=steps))
        if abs(trials[-1]["size"] - size) < 1.5:
            break
        length = min(round(length * (size / trials[-1]["size"]) ** 0.7), 100)
    return min(trials, key=lambda trial: abs(trial["size"] - size))


def main(pythons: list[str]) -> None:
    peers = {python: Peer("operon", python) for python in pythons}
    for rows, fitted in product(ROWS, (True, False)):
        random = np.random.default_rng(0)
        x = random.uniform(1, 5, (INPUTS, rows))
        y = np.sin(x[0] * x[1]) + np.abs(x[2] - 3) * np.tanh(x[3] - x[4]) + 0.1 * random.standard_normal(rows)
        dataset = Dataset(tuple("abcde"), "y", x, y, np.ones(rows), np.zeros(rows, bool), np.arange(rows))
        rate, size = our_loop(Search(dataset, Settings(fit_constants=fitted, workers=1, seed=1)))
        print(f"{rows} rows, fitting {'on' if fitted else 'off'}: {rate:,.0f} guesses/s at size {size:.1f}")
        with tempfile.TemporaryDirectory() as folder:
            file = save(np.column_stack([*x, y]), Path(folder) / "table.csv")
            for python, peer in peers.items():
                loop = their_loop(peer, file, size, OPERON_STEPS * fitted)
                ratio = rate / loop["rate"]
                print(f"  {python}: {loop['rate']:,.0f} at size {loop['size']:.1f}, ratio {ratio:.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
