"""Race engines on suites, and append one line a problem to a results file.

python -m benchmarks.race DATA RESULTS quick quick:noisy tables --seed 7
python -m benchmarks.race DATA RESULTS tables --strategy classic --label classic
python -m benchmarks.race DATA RESULTS tables --peer operon --python ENV/bin/python --label "Operon 0.4.0"
python -m benchmarks.race DATA RESULTS tables --command OLD/.venv/bin/paretoscope --label 0.3.1
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engines import Peer, paretoscope, save
from benchmarks.judging import parse, r_squared, test_error, verdict
from benchmarks.problems import SUITES, Problem, problems, symbols

MOST_COMPLEX = 100


def results_in(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def hypervolume(front: list[dict[str, Any]]) -> float:
    """The share that a front dominates, on validation rows, of the box up to its simplest model's error."""
    errors = np.full(MOST_COMPLEX, worst := front[0]["validation_error"])
    for model in front:
        if model["validation_error"] is not None:
            errors[model["complexity"] :] = np.minimum(
                errors[model["complexity"] :], model["validation_error"]
            )
    return float(1 - errors.mean() / worst)


def race(problem: Problem, peer: Peer | None, options: argparse.Namespace) -> dict[str, object]:
    seconds, seed = options.seconds, options.seed
    with tempfile.TemporaryDirectory() as folder:
        file = save(problem.train, Path(folder) / "table.csv")
        if peer:
            answer = peer.ask("search", file, seconds=seconds, seed=seed)
            return verdict(problem, answer["picked"], answer["front"], lenient=True)
        names = [*symbols(len(problem.units) - 1), "y"]
        units = [f"--unit={name}={unit}" for name, unit in zip(names, problem.units, strict=False)]
        limits = ["--workers", 1, "--seconds", seconds, "--seed", seed, "--strategy", options.strategy]
        run = paretoscope(file, *limits, *units, command=options.command)
    formulas = {model["id"]: model["formula"] for model in run["front"]}
    more: dict[str, object] = {}
    if problem.law is None and "accurate" in run:
        more["r2_accurate"] = r_squared(parse(formulas[run["accurate"]]), problem.test)
        if run["front"][0]["validation_error"] is not None:
            more["hypervolume"] = hypervolume(run["front"])
        more["over_expected"] = test_error(parse(formulas[run["recommended"]]), problem) / (
            run["verdict"]["expected_error"] or np.nan
        )
    return {
        "took": run["seconds"],
        "guesses": run["guesses"],
        "loss": run["settings"]["loss"],
        **more,
        **verdict(problem, formulas[run["recommended"]], list(formulas.values())),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path, help="problems that it already holds are skipped")
    parser.add_argument(
        "suites", nargs="+", help=f"{', '.join(SUITES)}; for noise, add :noisy, :relative, :rough or :few"
    )
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="PROBLEM")
    parser.add_argument("--peer", choices=["operon", "pysr"])
    parser.add_argument("--python", help="the peer's Python")
    parser.add_argument("--command", help="the paretoscope of another installation")
    parser.add_argument("--strategy", default="pareto")
    parser.add_argument("--label", default="paretoscope")
    options = parser.parse_args()
    peer = Peer(options.peer, options.python) if options.peer else None
    done = results_in(options.results)
    for suite in options.suites:
        for problem in problems(suite, options.data, options.seed):
            key = {"engine": options.label, "suite": suite, "seconds": options.seconds, "seed": options.seed}
            key["problem"] = problem.name
            wanted = not options.only or problem.name in options.only
            if wanted and not any(key.items() <= result.items() for result in done):
                result = key | race(problem, peer, options)
                with options.results.open("a") as file:
                    print(json.dumps(result), file=file)


if __name__ == "__main__":
    main()
