"""The suites: each problem is training rows, test rows and, for a law, its formula."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import sympy
from scipy.stats import spearmanr

ROWS = 1000
SMALL_ROWS = 120
NOISE = 0.01
"""The noise of `SUITE:noisy`, as a share of the target's root mean square."""
RELATIVE_NOISE = 0.02
"""The noise of `SUITE:relative`, as a share of each value."""
ROUGH_NOISE = 0.1
"""The noise of `SUITE:rough`, likewise of the root mean square."""
FEW_ROWS, FEW_NOISE = 50, 0.03
"""Of `SUITE:few`, whose noise is a share of each value."""
BASE_UNITS = ("m", "s", "kg", "K", "V")
"""Whose powers `feynman_units.csv` lists."""
LAW_SUITES = (
    "quick",
    "feynman",
    "quick-units",
    "feynman-units",
    "applied",
    "applied-held",
    "strogatz",
    "srsd",
    "srsd-dummies",
)
SUITES = (*LAW_SUITES, "historical", "tables", "small-tables", "field", "field-beyond")


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    train: np.ndarray
    """Rows by columns, the target last."""
    test: np.ndarray
    law: sympy.Expr | None = None
    spans_decades: bool = False
    """Its target does, so a law is judged row by row."""
    units: tuple[str, ...] = ()
    """Of each column, if the engine is told them."""


def symbols(count: int) -> list[sympy.Symbol]:
    return [sympy.Symbol(f"x{index}") for index in range(count)]


def problems(name: str, data: Path, seed: int) -> list[Problem]:
    """`name` is a suite's, which may be followed by `:noisy`, `:relative`, `:rough` or `:few`."""
    suite, _, noise = name.partition(":")
    applied = Path(__file__).with_name("applied.csv")
    match suite:
        case "quick" | "feynman":
            laws = _records(data / "feynman.csv")[:: 4 if suite == "quick" else 1]
        case "quick-units" | "feynman-units":
            units = {record["name"]: _units(record) for record in _records(data / "feynman_units.csv")}
            plain = problems(name.replace("-units", ""), data, seed)
            return [replace(problem, units=units[problem.name]) for problem in plain]
        case "applied" | "applied-held":
            held = suite == "applied-held"
            laws = [law for index, law in enumerate(_records(applied)) if (index % 3 == 2) == held]
        case "srsd" | "srsd-dummies":
            return [_realistic(law, seed, suite != "srsd") for law in _records(data / "srsd.csv")[::3]]
        case "field" | "field-beyond":
            return [_field(path, seed, suite != "field") for path in sorted((data / "field").glob("*.csv"))]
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


def _units(record: dict[str, str]) -> tuple[str, ...]:
    columns = [*(each.partition(":")[2] for each in record["input_units"].split(";")), record["target_units"]]
    return tuple(
        "*".join(f"{unit}^{power}" for unit, power in zip(BASE_UNITS, powers.split(), strict=True))
        for powers in columns
    )


def _generator(name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def _law(formula: str, names: list[str]) -> sympy.Expr:
    return sympy.parse_expr(formula, dict(zip(names, symbols(len(names)), strict=True)))


def _with_noise(rows: np.ndarray, noise: str, random: np.random.Generator) -> np.ndarray:
    if not noise:
        return rows
    noisy, y = rows.copy(), rows[:, -1]
    size = np.sqrt(np.mean(y**2))
    spreads = {
        "noisy": NOISE * size,
        "rough": ROUGH_NOISE * size,
        "relative": RELATIVE_NOISE * y,
        "few": FEW_NOISE * y,
    }
    noisy[:, -1] += spreads[noise] * random.standard_normal(len(rows))
    return noisy[:FEW_ROWS] if noise == "few" else noisy


def _sampled(record: dict[str, str], seed: int, noise: str) -> Problem:
    variables = [variable.split(":") for variable in record["variables"].split(";")]
    law, random = _law(record["formula"], [name for name, *_ in variables]), _generator(record["name"], seed)
    x = np.array([random.uniform(float(low), float(high), 2 * ROWS) for _, low, high in variables])
    train, test = np.split(np.column_stack([*x, sympy.lambdify(symbols(len(x)), law)(*x)]), 2)
    return Problem(record["name"], _with_noise(train, noise, random), test, law)


def _drawn(variable: list[str], count: int, random: np.random.Generator) -> np.ndarray:
    _, kind, *ends, sign = variable
    low, high = map(float, ends)
    if kind == "log":
        values = np.exp(random.uniform(np.log(low), np.log(high), count))
    else:
        values = (np.floor if kind == "integer" else np.asarray)(random.uniform(low, high, count))
    return values * {"both": random.choice([-1, 1], count), "neg": -1}.get(sign, 1)


def _realistic(record: dict[str, str], seed: int, dummies: bool) -> Problem:
    """Rows on which the law has no value are drawn again."""
    listed = record["variables"].split(";") + record["dummies"].split(";") * dummies
    variables, random = [each.split(":") for each in listed if each], _generator(record["name"], seed)
    law = _law(record["formula"], [name for name, *_ in variables])
    x = np.array([_drawn(each, int(3 * ROWS / float(record["valid_share"])), random) for each in variables])
    with np.errstate(all="ignore"):
        rows = np.column_stack([*x, sympy.lambdify(symbols(len(x)), law)(*x)])
    return Problem(record["name"], *np.split(rows[np.isfinite(rows[:, -1])][: 2 * ROWS], 2), law, True)


def _field(path: Path, seed: int, beyond: bool) -> Problem:
    """The test is a random quarter, or the top fifth of the input that goes most with the target."""
    rows = _generator(path.stem, seed).permutation(np.loadtxt(path, delimiter=",", skiprows=1))
    tested = np.arange(len(rows)) >= len(rows) * 3 // 4
    if beyond:
        inputs = [values for values in rows.T[:-1] if len(np.unique(values)) >= 3]
        values = max(inputs, key=lambda values: abs(spearmanr(values, rows[:, -1]).statistic))
        tested = values > np.quantile(values, 0.8)
        tested = tested if tested.any() else values == values.max()
    return Problem(path.stem, rows[~tested], rows[tested])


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
