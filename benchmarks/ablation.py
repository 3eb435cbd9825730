"""What each ingredient of the search is worth: `python -m benchmarks.ablation DATA [INGREDIENT...]`

Every search gets the same number of rounds. Those are counted work, so the machine's speed plays no part.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import sympy

from benchmarks.judging import parse, r_squared, recovers
from benchmarks.problems import Problem, problems
from srcore.analysis.picks import recommended
from srcore.formulas.printing import text
from srcore.search.search import Search
from srcore.search.seeding import UNKNOWN
from srcore.search.settings import LARGEST_SIZE, Settings
from srcore.tables.dataset import Dataset

SWITCHED_OFF = {
    "nothing": {},
    "direct fits": {"islands.direct_fits": lambda sheet: [UNKNOWN]},
    "residual matching": {"rules.MATCHING_SHARE": 0},
    "fresh populations": {"rules.FRESH_SHARE": 0, "rules.ROUGH_FRESH_SHARE": 0},
    "caution": {"rules.CLOSE": np.inf},
    "growing size limit": {"islands.FIRST_REACH": LARGEST_SIZE},
    "constant fitting": {},
    "island renewal": {"islands.PATIENCE": np.inf},
}
SWITCHED_OFF["both restarts"] = SWITCHED_OFF["fresh populations"] | SWITCHED_OFF["island renewal"]


def outcome(problem: Problem, settings: Settings, rounds: int) -> float:
    """Of the recommended model: whether it recovers a law, or its test R² on a table, from 0 up."""
    x, y = problem.train[:, :-1].T.copy(), problem.train[:, -1].copy()
    rows, names = np.arange(len(y)), tuple(f"x{index}" for index in range(len(x)))
    dataset = Dataset(names, "y", x, y, np.ones(len(y)), rows % 5 == 0, rows + 1)
    search, is_law = Search(dataset, settings), problem.law is not None

    def picked() -> sympy.Expr:
        return parse(text(recommended(search.front, dataset, settings).tree, names))

    with ThreadPoolExecutor(1) as executor:
        for _ in range(rounds):
            round = search.advance(executor)
            if is_law and round.models and round.front[-1].train_error == 0 and recovers(picked(), problem):
                return True
    return recovers(picked(), problem) if is_law else max(r_squared(picked(), problem.test), 0.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("ingredients", nargs="*", default=list(SWITCHED_OFF))
    parser.add_argument("--suites", nargs="+", default=["feynman", "applied", "tables", "small-tables"])
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    suites = [problems(suite, options.data, options.seed, False) for suite in options.suites]
    print("| Switched off |", " | ".join(options.suites), "|")
    for name in options.ingredients:
        settings = Settings(workers=1, seed=options.seed, fit_constants=name != "constant fitting")
        with ExitStack() as switches:
            for place, value in SWITCHED_OFF[name].items():
                switches.enter_context(patch(f"srcore.search.{place}", value))
            outcomes = [[outcome(problem, settings, options.rounds) for problem in suite] for suite in suites]
        cells = (
            f"{np.mean(each):.3f}" if isinstance(each[0], float) else str(sum(each)) for each in outcomes
        )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
