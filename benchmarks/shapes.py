"""What rules on the target's shape gain beyond the rows, and whether every model on the front obeys them.

python -m benchmarks.shapes DATA --seed 101
"""

import argparse
import csv
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import sympy

from benchmarks.engines import paretoscope, save
from benchmarks.judging import parse, size
from benchmarks.problems import symbols

ROWS, INNER, NOISE = 100, 0.8, 0.1
"""The noise is a share of the target's standard deviation."""
CHECKED_POINTS = 1_000_000
SIGNS = {"+": 1, "-": -1}
TOLD = {
    "real/concrete.csv": ["--bounds", "0..", "--increasing", "x0,x7"],
    "beyond/magnet.csv": [
        *("--odd", "x0", "--rule", "..0 where x0=0..", "--through", "x0=inf:0"),
        *("--domain", "x0=-0.075..0.075"),
    ],
    "beyond/resistors.csv": [
        *("--bounds", "0..", "--increasing", "x0,x1", "--symmetric", "x0,x1", "--through", "x0=0:0"),
        *("--domain", "x0=0..40", "--domain", "x1=0..40"),
    ],
}


def function_of(formula: sympy.Expr, inputs: int) -> Callable[[np.ndarray], np.ndarray]:
    compiled = sympy.lambdify(symbols(inputs), formula)
    return lambda x: np.broadcast_to(compiled(*x), x.shape[1])


def searched(rows: np.ndarray, options: list[Any]) -> tuple[dict[str, Any], sympy.Expr]:
    with tempfile.TemporaryDirectory() as folder:
        run = paretoscope(save(rows, Path(folder) / "table.csv"), "--workers", 1, *options)
    return run, parse(next(each["formula"] for each in run["front"] if each["id"] == run["recommended"]))


def rmse(formula: sympy.Expr, x: np.ndarray, y: np.ndarray) -> float:
    return float(np.nan_to_num(np.sqrt(np.mean((function_of(formula, len(x))(x) - y) ** 2)), nan=np.inf))


def breaks(formula: sympy.Expr, box: np.ndarray, sign: int, slopes: list[int], tolerance: float) -> bool:
    """At each random point its sign is checked, and its slope in one input."""
    random, values, (low, high) = np.random.default_rng(0), function_of(formula, len(slopes)), box
    for block in range(CHECKED_POINTS // 10_000):
        x = low + (high - low) * random.random((len(slopes), 10_000))
        column, further = np.flatnonzero(slopes)[block % np.count_nonzero(slopes)], x.copy()
        further[column] = np.minimum(x + 1e-3 * (high - low), high)[column]
        here = values(x)
        if not (np.minimum(sign * here, slopes[column] * (values(further) - here)) >= -tolerance).all():
            return True
    return False


def law_results(record: dict[str, str], seed: int, limits: list[Any]) -> dict[str, float]:
    names, *ends = zip(*(each.split(":") for each in record["variables"].split(";")), strict=True)
    low, high = box = np.array(ends, float)[:, :, None]
    law = sympy.parse_expr(record["formula"], dict(zip(names, symbols(len(names)), strict=True)))
    random, values = (
        np.random.default_rng([seed, zlib.crc32(record["name"].encode())]),
        function_of(law, len(names)),
    )
    x = (low + high) / 2 + (high - low) * INNER * (random.random((len(names), ROWS)) - 0.5)
    y = values(x) + NOISE * values(x).std() * random.standard_normal(ROWS)
    shares = random.random((len(names), 10_000))
    outer = low + (high - low) * shares[:, (np.abs(shares - 0.5) > INNER / 2).any(axis=0)]
    slopes = [SIGNS.get(each[-1], 0) for each in record["monotone"].split(";")]
    sign = SIGNS.get(record["sign"], 0)
    rules = [f"--domain=x{at}={a}..{b}" for at, (a, b) in enumerate(zip(*ends, strict=True))]
    rules += [f"--{'increasing' if way > 0 else 'decreasing'}=x{at}" for at, way in enumerate(slopes) if way]
    rules += [f"--bounds={'0..' if sign > 0 else '..0'}"] * abs(sign)
    (free, guess), (ruled, pick) = (searched(np.column_stack([*x, y]), limits + told) for told in ([], rules))
    results = {
        "error": rmse(pick, outer, values(outer)) / rmse(guess, outer, values(outer)),
        "rate": ruled["guesses"] / ruled["seconds"] / (free["guesses"] / free["seconds"]),
        "models": len(ruled["front"]),
        "broken": sum(breaks(parse(m["formula"]), box, sign, slopes, 1e-9 * y.std()) for m in ruled["front"]),
    }
    print(record["name"], {name: round(value, 2) for name, value in results.items()}, sympy.N(pick, 4))
    return results


def table_results(data: Path, seed: int, limits: list[Any]) -> Iterator[str]:
    for file, told in TOLD.items():
        train, apart = np.loadtxt(data / file, delimiter=",", skiprows=1), data / file.replace(".", "_test.")
        if apart.exists():
            test = np.loadtxt(apart, delimiter=",", skiprows=1)
        else:
            train, test = np.split(np.random.default_rng(seed).permutation(train), [len(train) * 3 // 4])
        for label, rules in {"without rules": [], "with rules": told}.items():
            pick = searched(train, limits + rules)[1]
            error = rmse(pick, test.T[:-1], test.T[-1])
            yield f"{file} {label}: test RMSE {error:.3g} at size {size(pick)}, {sympy.N(pick, 4)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    limits = ["--seconds", options.seconds, "--seed", options.seed]
    with np.errstate(all="ignore"), (options.data / "shapes.csv").open() as file:
        print(*table_results(options.data, options.seed, limits), sep="\n")
        laws = [law_results(record, options.seed, limits) for record in csv.DictReader(file)]
    error, rate = (geometric_mean(each[name] for each in laws) for name in ("error", "rate"))
    broken, models = (sum(each[name] for each in laws) for name in ("broken", "models"))
    print(
        f"With rules: {error:.2f} of the error, {rate:.2f} of the guess rate; {broken} of {models} break one."
    )


if __name__ == "__main__":
    main()
