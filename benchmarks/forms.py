"""Forms with holes, and parameters for each group. Appends one line a problem to a results file.

python -m benchmarks.forms DATA RESULTS laws laws:noisy laws:rough families scaling --seed 7
python -m benchmarks.forms DATA RESULTS factors --seed 7

laws      Class SR's eight laws (Tenachi et al., 2024), with ten groups of 100 rows.
families  Theophylline and four measured families of curves.
factors   Each Feynman law that a plain search misses, again under a form that fixes its largest factor.
scaling   The time a guess, against the number of groups.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from benchmarks.engines import paretoscope, save
from benchmarks.judging import parse, recovers, size, verdict
from benchmarks.problems import NOISE, ROUGH_NOISE, Problem, problems, symbols

GROUPS, ROWS = 10, 100
FAMILIES = {
    "theophylline": ("Subject", "conc"),
    "biology": ("view", "[P]/[S]"),
    "fluid_mechanics": ("view", "friction"),
    "galaxies": ("view", "V(R)"),
    "supernovae": ("view", "Normalized flux"),
}
Search = Callable[..., dict[str, Any]]
Results = Iterator[dict[str, Any]]


def _picked(run: dict[str, Any]) -> dict[str, Any]:
    return next(model for model in run["front"] if model["id"] == run["recommended"])


def _summary(run: dict[str, Any]) -> dict[str, Any]:
    model = _picked(run)
    own = len(next(iter(model["group_values"].values())))
    return {"formula": model["formula"], "own": own, "guesses": run["guesses"], "took": run["seconds"]}


def _groups_of(law: dict[str, str], noise: float, random: np.random.Generator) -> list[Problem]:
    spans: dict[str, dict[str, tuple[float, float]]] = {"var": {}, "spe": {}}
    for stem in (f"v{number}_" for number in range(1, 5)):
        if law[f"{stem}name"]:
            spans[law[f"{stem}type"]][law[f"{stem}name"]] = (
                float(law[f"{stem}low"]),
                float(law[f"{stem}high"]),
            )
    inputs, groups = dict(zip(spans["var"], symbols(len(spans["var"])), strict=True)), []
    for group in range(GROUPS):
        own = {name: sympy.Float(random.uniform(*span)) for name, span in spans["spe"].items()}
        formula = sympy.parse_expr(law["Formula"], inputs | own)
        x = [random.uniform(*span, 2 * ROWS) for span in spans["var"].values()]
        rows = np.column_stack([*x, sympy.lambdify([*inputs.values()], formula)(*x)])
        groups.append(Problem(str(group), *np.split(rows, 2), formula))
    spread = noise * np.sqrt(np.mean([each.train[:, -1] ** 2 for each in groups]))
    for each in groups:
        each.train[:, -1] += spread * random.standard_normal(ROWS)
    return groups


def _with_labels(groups: list[np.ndarray], file: Path) -> tuple[Path, str]:
    """The file, and the name of its column of groups."""
    rows = np.vstack([np.insert(each, -1, number, axis=1) for number, each in enumerate(groups)])
    return save(rows, file), f"x{rows.shape[1] - 2}"


def laws(data: Path, file: Path, search: Search, seed: int, only: list[str], noise: str) -> Results:
    """A law is recovered if each group's formula is, and it has no more parameters a group than the law."""
    with (data / "groups" / "laws.csv").open(newline="") as source:
        records = [law for law in csv.DictReader(source, delimiter=";") if not only or law["Number"] in only]
    for law in records:
        share = {"": 0, "noisy": NOISE, "rough": ROUGH_NOISE}[noise]
        groups = _groups_of(law, share, np.random.default_rng([seed, int(law["Number"])]))
        _, column = _with_labels([each.train for each in groups], file)
        found = _summary(run := search(file, "--per", column))
        formulas = _picked(run)["groups"]
        # Noise of a tenth of all groups' size can be most of one group's, so the refit alone must decide.
        is_law = all(recovers(parse(formulas[each.name]), each, least_r_squared=0.5) for each in groups)
        yield {"problem": law["Number"], **found, "recovered": is_law and found["own"] <= int(law["# spe"])}


def families(data: Path, file: Path, search: Search, seed: int, only: list[str], noise: str) -> Results:
    for name, (column, target) in FAMILIES.items():
        if not only or name in only:
            file.write_bytes((data / "groups" / f"{name}.csv").read_bytes())
            with file.open(newline="") as source:
                y = np.array([float(row[target]) for row in csv.DictReader(source)])
            run = search(file, "--per", column, "--target", target)
            errors = {key: _picked(run)[key] for key in ("train_error", "validation_error")}
            yield {"problem": name, **_summary(run), "error": run["error"], **errors, "spread": y.std()}


def form_of(law: sympy.Expr) -> str | None:
    """Its largest factor times a hole, which has the inputs of the others. None if it is no product."""
    factors = [each for each in sympy.Mul.make_args(sympy.factor_terms(law)) if each.free_symbols]
    if len(factors) < 2:
        return None
    fixed, *others = sorted(factors, key=size, reverse=True)
    inputs = sorted(str(each) for each in sympy.Mul(*others).free_symbols)
    return f"({fixed})*f({', '.join(inputs)})"


def factors(data: Path, file: Path, search: Search, seed: int, only: list[str], noise: str) -> Results:
    def judged(problem: Problem, *options: str) -> dict[str, object]:
        run = search(save(problem.train, file), *options)
        return {"guesses": run["guesses"], **verdict(problem, _picked(run)["formula"], [])}

    for problem in problems(f"feynman:{noise}", data, seed):
        if (not only or problem.name in only) and not judged(problem)["recovered"]:
            form = form_of(problem.law)
            found = judged(problem, f"--form={form}") if form else {"recovered": False}
            yield {"problem": problem.name, "form": form, **found}


def scaling(data: Path, file: Path, search: Search, seed: int, only: list[str], noise: str) -> Results:
    random = np.random.default_rng(seed)
    for count in map(int, only or (10, 100, 1000)):
        x, (height, rate) = random.uniform(0, 5, (count, 20)), random.uniform(0.5, 2, (2, count, 1))
        y = height * np.exp(-rate * x) + 0.02 * random.standard_normal(x.shape)
        _, column = _with_labels(list(np.stack([x, y], axis=2)), file)
        found = _summary(search(file, "--per", column))
        yield {"problem": str(count), **found, "microseconds": 1e6 * found["took"] / found["guesses"]}


def main() -> None:
    suites = {each.__name__: each for each in (laws, families, factors, scaling)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("suites", nargs="+", help="for noise, add :noisy or :rough")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", default=[], metavar="PROBLEM")
    options = parser.parse_args()

    def search(file: Path, *more: str) -> dict[str, Any]:
        return paretoscope(file, "--workers", 1, "--seconds", options.seconds, "--seed", options.seed, *more)

    for suite in options.suites:
        name, _, noise = suite.partition(":")
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "table.csv"
            for result in suites[name](options.data, table, search, options.seed, options.only, noise):
                line = json.dumps({"suite": suite, "seconds": options.seconds, "seed": options.seed} | result)
                print(line, flush=True)
                with options.results.open("a") as file:
                    print(line, file=file)


if __name__ == "__main__":
    main()
