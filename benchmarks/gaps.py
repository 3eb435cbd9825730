"""Whether an ensemble's band is wider in a gap in one input, and its suggestions fall there.

The searches are limited by guesses, so the figures do not depend on the machine.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from srcore.analysis.ensembles import USUAL_MEMBERS, votes
from srcore.analysis.experiments import USUAL_EXPERIMENTS
from srcore.library.models import Library
from srcore.library.pooling import pool
from srcore.runs.creation import create, create_again
from srcore.runs.driving import drive
from srcore.runs.ensembles import gather
from srcore.runs.experiments import experiments_for
from srcore.search.settings import Settings
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

LOW, HIGH, GAP, ROWS, NOISE, RUNS = 1.0, 5.0, (2.3, 3.7), 200, 0.05, 3
LAWS: dict[str, tuple[int, Callable[..., np.ndarray]]] = {
    "a^2/(4 + a^2)": (1, lambda a: a**2 / (4 + a**2)),
    "a + sin(2a)": (1, lambda a: a + np.sin(2 * a)),
    "tanh(2(a - 3))": (1, lambda a: np.tanh(2 * (a - 3))),
    "b exp(-(a - 3)^2/2)": (2, lambda a, b: b * np.exp(-((a - 3) ** 2) / 2)),
    "sin(1.5a) + log(b)": (2, lambda a, b: np.sin(1.5 * a) + np.log(b)),
    "a b/c": (3, lambda a, b, c: a * b / c),
    "b tanh(a - 3) + c": (3, lambda a, b, c: b * np.tanh(a - 3) + c),
}


def searched(law: str, seed: int, guesses: int, folder: Path) -> list[str]:
    (inputs, function), random = LAWS[law], np.random.default_rng(seed)
    x = random.uniform(LOW, HIGH, (inputs, 4 * ROWS))
    x = x[:, ~in_gap(x[0])][:, :ROWS]
    y = function(*x)
    y += NOISE * y.std() * random.standard_normal(ROWS)
    header = ",".join([*"abc"[:inputs], "y"])
    np.savetxt(folder / "gap.csv", np.vstack([x, y]).T, delimiter=",", header=header, comments="")
    first, *others = (Settings(guesses=guesses, workers=1, seed=10 * seed + each) for each in range(RUNS))
    run = create(read_table(folder / "gap.csv"), Recipe(), first, "gap.csv")
    ids = [run.id, *(create_again(run, each).id for each in others)]
    for id in ids:
        drive(id)
    return ids


def in_gap(a: np.ndarray) -> np.ndarray:
    return (GAP[0] < a) & (a < GAP[1])


def measured(library: Library) -> tuple[float, int]:
    """The band's median width in the gap over that outside it, and the suggestions in the gap."""
    found, data = gather(library, library.models, USUAL_MEMBERS), library.dataset
    trees = [member.tree for member in found.members]
    x = np.random.default_rng(0).uniform(LOW, HIGH, (len(data.inputs), 4000))
    lowest, _, highest = votes(trees, x, classifies=False)
    inside, outside = (np.nanmedian((highest - lowest)[rows]) for rows in (in_gap(x[0]), ~in_gap(x[0])))
    experiments = experiments_for(library, found, {}, USUAL_EXPERIMENTS)
    return float(inside / outside), int(in_gap(experiments.settings[0]).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--guesses", type=int, default=30_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PARETOSCOPE_HOME"] = folder
        for law in LAWS:
            seeds = range(11, 11 + options.seeds)
            found = [measured(pool(searched(law, seed, options.guesses, Path(folder)))) for seed in seeds]
            ratios, hits = zip(*found, strict=True)
            print(
                f"| `{law}` | {', '.join(f'{each:.1f}' for each in ratios)} | {', '.join(map(str, hits))} |"
            )


if __name__ == "__main__":
    main()
