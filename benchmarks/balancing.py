"""What balancing gains on simulated tables whose rows crowd at one operating point, and what it costs.

python -m benchmarks.balancing           the errors, limited by guesses
python -m benchmarks.balancing ROWS      the seconds that balancing takes for that many rows of 10 inputs
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from srcore.expressions.tree import Tree, evaluate
from srcore.problem.balancing import balanced
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.search.search import Search
from srcore.selection.picks import choose

SEEDS = 9
GUESSES = 10_000
ROWS = 1_000, 10_000
SCATTERED, NOISE, SHORT = 100, 0.03, 15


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
    print("| Rows | Model | Whole range | Balanced | Better in | In the crowd | Balanced |")
    print("| --: | --- | --: | --: | --: | --: | --: |")
    for rows in ROWS:
        errors = np.array([_trial(rows, seed) for seed in range(SEEDS)])
        for pick, name in enumerate((f"Best of up to {SHORT} nodes", "Recommended")):
            whole, crowd = (
                " | ".join(f"{each:.3f}" for each in pair) for pair in np.median(errors[:, :, pick], axis=0).T
            )
            wins = (errors[:, 1, pick, 0] < errors[:, 0, pick, 0]).sum()
            print(f"| {rows:,} | {name} | {whole} | {wins} of {SEEDS} | {crowd} |", flush=True)


def _trial(rows: int, seed: int) -> list[list[list[float]]]:
    """Errors against the law on new rows: by weighting, then by model, then by place."""
    random = np.random.default_rng(seed)
    places = (
        random.uniform(0, 3, (2, rows + 1000)),
        random.normal(np.vstack([1.2, 2]), 0.15, (2, rows + 1000)),
    )
    x = np.where(np.arange(rows) < SCATTERED, places[0][:, :rows], places[1][:, :rows])
    plain, errors = _dataset(x, law(x) + random.normal(0, NOISE, rows)), []
    for dataset in (plain, balanced(plain)):
        settings = Settings(guesses=GUESSES, workers=1, seed=seed)
        search = Search(dataset, settings)
        with ThreadPoolExecutor(1) as executor:
            while not search.ending:
                front = search.advance(executor).front
        picks = (
            [model for model in front if model.size <= SHORT][-1],
            choose(front, dataset, settings).recommended,
        )
        errors.append([[_error(model.tree, new[:, rows:]) for new in places] for model in picks])
    return errors


def _error(tree: Tree, x: np.ndarray) -> float:
    return float(np.nan_to_num(np.sqrt(np.mean((evaluate(tree, x) - law(x)) ** 2)), nan=np.inf))


def _dataset(x: np.ndarray, y: np.ndarray) -> Dataset:
    rows = np.arange(len(y))
    return Dataset(tuple(f"x{n}" for n in range(len(x))), "y", x, y, np.ones(len(y)), rows % 5 == 0, rows + 1)


if __name__ == "__main__":
    main()
