"""What each ingredient of the search is worth: `python -m benchmarks.ablation DATA [INGREDIENT...]`

Every search gets the same number of rounds. Those are counted work, so the machine's speed plays no part.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.judging import parse, r_squared, recovers
from benchmarks.problems import NOISE, Problem, problems
from srcore.expressions.printing import text
from srcore.problem.dataset import Dataset
from srcore.problem.settings import LARGEST_SIZE, Settings, Strategy
from srcore.search.pacing import pace_at
from srcore.search.rules import ODDS
from srcore.search.search import Search
from srcore.search.seeding import UNKNOWN
from srcore.selection.picks import choose

SWITCHED_OFF = {
    "nothing": {},
    "direct fits": {"islands.fits_to_sheet": lambda sheet: [UNKNOWN]},
    "residual matching": {"rules.ODDS": {Strategy.PARETO: ODDS[Strategy.PARETO]._replace(residual_match=0)}},
    "fresh populations": {"islands.pace_at": lambda *now: pace_at(*now)._replace(fresh_share=0)},
    "stepwise steps": {"islands.pace_at": lambda *now: pace_at(*now)._replace(stepwise_share=0)},
    "factoring": {"factoring._MOST_FITS": 0},
    "shapes": {"islands.write_shapes": lambda settings, shapes: None},
    "growing size limit": {"pacing.FIRST_REACH": LARGEST_SIZE},
    "constant fitting": {},
}


def outcome(problem: Problem, noisy: bool, settings: Settings, rounds: int) -> float:
    """On a table, the recommended model's test R² from 0 up. On a law, whether any round recommends it."""
    x, y = problem.train[:, :-1].T.copy(), problem.train[:, -1].copy()
    rows, names = np.arange(len(y)), tuple(f"x{index}" for index in range(len(x)))
    dataset = Dataset(names, "y", x, y, np.ones(len(y)), rows % 5 == 0, rows + 1)
    search, close = Search(dataset, settings), 1.2 * NOISE * np.sqrt(np.mean(y**2)) * noisy

    def picked() -> str:
        return text(choose(search.front, dataset, settings).recommended.tree, names)

    is_law = cache(lambda formula: recovers(parse(formula), problem))
    with ThreadPoolExecutor(1) as executor:
        for _ in range(rounds):
            front = search.advance(executor).front
            if problem.law is not None and front[-1].train_error <= close and is_law(picked()):
                return True
    return is_law(picked()) if problem.law is not None else max(r_squared(parse(picked()), problem.test), 0.0)


def cell(suite: str, data: Path, seeds: list[int], rounds: int, fit_constants: bool) -> str:
    """The number of laws recovered, or the mean test R², over all the seeds."""
    noisy = suite.endswith(":noisy")
    outcomes = [
        outcome(problem, noisy, Settings(workers=1, seed=seed, fit_constants=fit_constants), rounds)
        for seed in seeds
        for problem in problems(suite, data, seed)
    ]
    return f"{np.mean(outcomes):.3f}" if isinstance(outcomes[0], float) else str(sum(outcomes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("ingredients", nargs="*", default=list(SWITCHED_OFF))
    parser.add_argument("--suites", nargs="+", default=["feynman", "applied", "tables", "small-tables"])
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    options = parser.parse_args()
    print("| Switched off |", " | ".join(options.suites), "|")
    for name in options.ingredients:
        with ExitStack() as switches:
            for place, value in SWITCHED_OFF[name].items():
                switches.enter_context(patch(f"srcore.search.{place}", value))
            cells = [
                cell(suite, options.data, options.seeds, options.rounds, name != "constant fitting")
                for suite in options.suites
            ]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
