"""What balancing gains on simulated tables whose rows crowd at one operating point, and what it costs.

python -m benchmarks.balancing           the errors, limited by guesses
python -m benchmarks.balancing ROWS      the seconds that balancing takes for that many rows of 10 inputs
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from srcore.analysis.picks import recommended
from srcore.formulas.tree import evaluate
from srcore.search.search import Search
from srcore.search.settings import Settings
from srcore.tables.balancing import balanced
from srcore.tables.dataset import Dataset

SEEDS = 9
GUESSES = 10_000
ROWS, SCATTERED, NOISE = 1000, 0.05, 0.03


def law(x: np.ndarray) -> np.ndarray:
    """No short formula of the default operators is exact, so a search must choose where to be right."""
    return np.tanh(2 * x[0] - 3) * x[1] + np.abs(x[0] - x[1]) ** 1.5 / 2


def main() -> None:
    if len(sys.argv) > 1:
        x = np.random.default_rng(0).lognormal(size=(10, int(sys.argv[1])))
        dataset, start = _dataset(x, x[0]), time.perf_counter()
        balanced(dataset)
        print(f"{time.perf_counter() - start:.1f} s")
        return
    errors = np.array([_trial(seed) for seed in range(SEEDS)])
    print("| | Over the whole range | In the crowd |\n| --- | --: | --: |")
    for name, (whole, crowd) in zip(("As they are", "Balanced"), np.median(errors, axis=0), strict=True):
        print(f"| {name} | {whole:.3f} | {crowd:.3f} |")
    print(f"Better over the whole range in {(errors[:, 1, 0] < errors[:, 0, 0]).sum()} of {SEEDS}.")


def _trial(seed: int) -> list[list[float]]:
    random = np.random.default_rng(seed)
    places = random.uniform(0, 3, (2, 2000)), random.normal([[1.2], [2]], 0.15, (2, 2000))
    x = np.where(random.random(ROWS) < SCATTERED, places[0][:, :ROWS], places[1][:, :ROWS])
    plain, errors = _dataset(x, law(x) + random.normal(0, NOISE, ROWS)), []
    for dataset in (plain, balanced(plain)):
        settings = Settings(guesses=GUESSES, workers=1, seed=seed)
        search = Search(dataset, settings)
        with ThreadPoolExecutor(1) as executor:
            while not search.ending:
                front = search.advance(executor).front
        tree = recommended(front, dataset, settings).tree
        misses = (evaluate(tree, new[:, ROWS:]) - law(new[:, ROWS:]) for new in places)
        errors.append([float(np.sqrt(np.mean(np.nan_to_num(each, nan=np.inf) ** 2))) for each in misses])
    return errors


def _dataset(x: np.ndarray, y: np.ndarray) -> Dataset:
    rows = np.arange(len(y))
    return Dataset(tuple(f"x{n}" for n in range(len(x))), "y", x, y, np.ones(len(y)), rows % 5 == 0, rows + 1)


if __name__ == "__main__":
    main()
