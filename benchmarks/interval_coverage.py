"""How often the What if interval holds rows that neither the search nor the interval has seen.

python -m benchmarks.interval_coverage FILE...
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from srcore.diagnostics.prediction_band import band_of
from srcore.problem.dataset import Dataset
from srcore.problem.preparation import prepare
from srcore.problem.rows import predictions, subset
from srcore.problem.settings import Settings
from srcore.search.search import Search
from srcore.selection.picks import choose
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

SEEDS = 10
GUESSES = 15_000
SET_ASIDE = 0.3


def main() -> None:
    print("| Table | Rows | Covered | With no rows held out |\n| --- | --: | --: | --: |")
    for path in map(Path, sys.argv[1:]):
        table = read_table(path)
        shares = np.mean([_trial(prepare(table, Recipe(), seed)[0], seed) for seed in range(SEEDS)], axis=0)
        print(f"| {path.stem} | {table.rows:,} | {shares[0]:.1%} | {shares[1]:.1%} |", flush=True)


def _trial(whole: Dataset, seed: int) -> list[float]:
    """With the held-out rows, and as if the training rows were all that there is."""
    aside = np.random.default_rng([seed, 1]).random(len(whole.y)) < SET_ASIDE
    seen, unseen = subset(whole, np.flatnonzero(~aside)), subset(whole, np.flatnonzero(aside))
    settings = Settings(guesses=GUESSES, workers=1, seed=seed)
    search = Search(seen, settings)
    with ThreadPoolExecutor(1) as executor:
        while not search.ending:
            front = search.advance(executor).front
    training = subset(seen, np.flatnonzero(~seen.held_out))
    unvalidated = [replace(model, scores=replace(model.scores, validation_error=None)) for model in front]
    shares = []
    for models, dataset in ((front, seen), (unvalidated, training)):
        tree = choose(models, dataset, settings).recommended.tree
        low, high = band_of(tree, dataset, settings).around(predictions(tree, unseen))
        shares.append(float(np.mean((low <= unseen.y) & (unseen.y <= high))))
    return shares


if __name__ == "__main__":
    main()
