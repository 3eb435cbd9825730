"""Boosting against the single recommended formula and scikit-learn's boosted trees, on the measured tables.

python -m benchmarks.boosting DATA --seed 51
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.engines import paretoscope, save
from benchmarks.judging import parse, r_squared
from benchmarks.problems import Problem, problems


def ours(problem: Problem, strategy: str, seconds: float, seed: int) -> tuple[float, int]:
    """The test R² and the nodes of the recommended model."""
    with tempfile.TemporaryDirectory() as folder:
        file = save(problem.train, Path(folder) / "table.csv")
        run = paretoscope(file, "--strategy", strategy, "--workers", 1, "--seconds", seconds, "--seed", seed)
    model = next(model for model in run["front"] if model["id"] == run["recommended"])
    return r_squared(parse(model["formula"]), problem.test), model["size"]


def trees(problem: Problem, seed: int) -> list[float]:
    """With default settings, and all the training rows."""
    with threadpool_limits(1):
        return [
            kind(random_state=seed)
            .fit(problem.train[:, :-1], problem.train[:, -1])
            .score(problem.test[:, :-1], problem.test[:, -1])
            for kind in (GradientBoostingRegressor, HistGradientBoostingRegressor)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", help="the names of some tables")
    options = parser.parse_args()
    print("| Table | One formula | Boosted | Its nodes | `GradientBoosting` | `HistGradientBoosting` |")
    print("| --- | --: | --: | --: | --: | --: |")
    rows = []
    for problem in problems("tables", options.data, options.seed):
        if not options.only or problem.name in options.only:
            single, _ = ours(problem, "pareto", options.seconds, options.seed)
            boosted, nodes = ours(problem, "boosting", options.seconds, options.seed)
            rows.append([single, boosted, nodes, *trees(problem, options.seed)])
            print(_line(problem.name, rows[-1]), flush=True)
    table = np.array(rows)
    print(_line("Mean", table.mean(axis=0).tolist()))
    wins = [int((table[:, 1] > table[:, rival]).sum()) for rival in (0, 3, 4)]
    print(
        "\nOf {} tables, boosting beats one formula on {}, and the trees on {} and {}.".format(
            len(rows), *wins
        )
    )


def _line(name: str, row: list[float]) -> str:
    return "| {} | {:.5f} | {:.5f} | {:.0f} | {:.5f} | {:.5f} |".format(name, *row)


if __name__ == "__main__":
    main()
