"""The suites: each problem is training rows, test rows and, for a law, its formula."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy

ROWS = 1000
SMALL_ROWS = 120
NOISE = 0.01
"""The noise of `SUITE:noisy`, as a share of the target's root mean square."""
RELATIVE_NOISE = 0.02
"""The noise of `SUITE:relative`, as a share of each value."""
SUITES = ("quick", "feynman", "applied", "applied-held", "strogatz", "historical", "tables", "small-tables")


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    train: np.ndarray
    """Rows by columns, the target last."""
    test: np.ndarray
    law: sympy.Expr | None = None


def symbols(count: int) -> list[sympy.Symbol]:
    return [sympy.Symbol(f"x{index}") for index in range(count)]


def problems(name: str, data: Path, seed: int) -> list[Problem]:
    """`name` is a suite's, which may be followed by `:noisy` or `:relative`."""
    suite, _, noise = name.partition(":")
    applied = Path(__file__).with_name("applied.csv")
    match suite:
        case "quick" | "feynman":
            laws = _records(data / "feynman.csv")[:: 4 if suite == "quick" else 1]
        case "applied" | "applied-held":
            held = suite == "applied-held"
            laws = [law for index, law in enumerate(_records(applied)) if (index % 3 == 2) == held]
        case "small-tables":
            return [
                Problem(
                    table.name, table.train[:SMALL_ROWS], np.vstack([table.train[SMALL_ROWS:], table.test])
                )
                for table in _stored(data, "real", seed, noise)
            ]
        case _:
            folder = {"strogatz": "strogatz", "historical": "laws", "tables": "real"}[suite]
            return list(_stored(data, folder, seed, noise))
    return [_sampled(law, seed, noise) for law in laws]


def _records(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def _generator(name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _law(formula: str, names: list[str]) -> sympy.Expr:
    return sympy.parse_expr(formula, dict(zip(names, symbols(len(names)), strict=True)))


def _with_noise(rows: np.ndarray, noise: str, random: np.random.Generator) -> np.ndarray:
    if not noise:
        return rows
    noisy, y = rows.copy(), rows[:, -1]
    spread = {"noisy": NOISE * np.sqrt(np.mean(y**2)), "relative": RELATIVE_NOISE * y}[noise]
    noisy[:, -1] += spread * random.standard_normal(len(rows))
    return noisy


def _sampled(record: dict[str, str], seed: int, noise: str) -> Problem:
    variables = [variable.split(":") for variable in record["variables"].split(";")]
    law, random = _law(record["formula"], [name for name, *_ in variables]), _generator(record["name"], seed)
    x = np.array([random.uniform(float(low), float(high), 2 * ROWS) for _, low, high in variables])
    train, test = np.split(np.column_stack([*x, sympy.lambdify(symbols(len(x)), law)(*x)]), 2)
    return Problem(record["name"], _with_noise(train, noise, random), test, law)


def _stored(data: Path, folder: str, seed: int, noise: str) -> Iterator[Problem]:
    for record in _records(data / "index.csv"):
        path = data / record["file"]
        if path.parent.name != folder:
            continue
        random = _generator(path.stem, seed)
        rows = random.permutation(np.loadtxt(path, delimiter=",", skiprows=1))
        law = _law(record["formula"], list(_records(path)[0])[:-1]) if record["formula"] else None
        # Historical tables are too small to split, and are judged by eye.
        train, test = (rows, rows) if folder == "laws" else np.split(rows, [len(rows) * 3 // 4])
        yield Problem(path.stem, _with_noise(train, noise, random), test, law)
