"""`paretoscope fit` against the certified results of NIST's nonlinear regression reference datasets.

    python -m benchmarks.nist FOLDER

FOLDER holds the .dat files from https://www.itl.nist.gov/div898/strd/nls/nls_main.shtml.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Problem:
    name: str
    target: str
    formula: str
    csv: str
    far_start: dict[str, float]
    values: dict[str, float]
    stderr: dict[str, float]
    rss: float


def read_problem(path: Path) -> Problem:
    text = path.read_text()
    head, _, data = text.rpartition("Data:")
    rows = [line.split() for line in data.splitlines() if line.strip()]
    model = head.partition("Model:")[2].replace("[", "(").replace("]", ")")
    ((target, formula),) = re.findall(r"(?ms)^\s*(y|log\(y\))\s*=(.*?)\+\s*e\s*$", model)
    constants = {
        name: [*map(float, rest.split())] for name, rest in re.findall(r"(?m)^\s*(b\d+) =(.*)", head)
    }
    far_start, values, stderr = ({name: row[place] for name, row in constants.items()} for place in (0, 2, 3))
    rss = float(head.partition("Residual Sum of Squares:")[2].split()[0])
    csv = "\n".join(map(",".join, rows))
    return Problem(path.stem, target, " ".join(formula.split()), csv, far_start, values, stderr, rss)


def run_fit(problem: Problem, start: dict[str, float]) -> tuple[dict[str, Any], float]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "table.csv")).write_text(problem.csv)
        command = [sys.executable, "-m", "paretoscope", "fit", str(file), "--json"]
        command += [f"--formula={problem.formula}", f"--target={problem.target}"]
        command += [f"--start={','.join(f'{name}={value}' for name, value in start.items())}"]
        began = time.perf_counter()
        output = subprocess.run(command, capture_output=True, check=True).stdout
        return json.loads(output), time.perf_counter() - began


def digits(pairs: Iterable[tuple[float | None, float]]) -> float:
    """How many significant digits agree, in the worst of these pairs of found and certified numbers."""
    worst = max(1 if found is None else abs(found / certified - 1) for found, certified in pairs)
    return max(-math.log10(max(worst, 1e-11)), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    problems = [read_problem(path) for path in sorted(parser.parse_args().folder.glob("*.dat"))]
    matched, reached, seconds = 0, 0, []
    print("Digits that agree: constants and standard errors from the far start, and the sum with no start")
    for problem in problems:
        (far, far_seconds), (blind, blind_seconds) = run_fit(problem, problem.far_start), run_fit(problem, {})
        values, stderr = (
            digits((far["constants"][name][key], number) for name, number in certified.items())
            for key, certified in (("value", problem.values), ("stderr", problem.stderr))
        )
        rss = digits([(blind["rss"], problem.rss)])
        matched += values >= 4 and stderr >= 2
        reached += rss >= 6
        seconds += [far_seconds, blind_seconds]
        print(
            f"{problem.name:10}{values:6.1f}{stderr:6.1f}{rss:6.1f}{far_seconds:8.1f} s{blind_seconds:6.1f} s"
        )
    print(
        f"Of {len(problems)}: {matched} matched from the far start, and {reached} reached the sum with none."
    )
    print(
        f"A command took {statistics.median(seconds):.1f} s at the median, and {max(seconds):.1f} s at most."
    )


if __name__ == "__main__":
    main()
