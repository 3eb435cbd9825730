"""PySR, in an environment of its own. Reads one JSON job a line and answers each with a line."""

import json
import os
import sys
from typing import Any

import numpy as np
from pysr import PySRRegressor


def search(job: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    model = PySRRegressor(
        binary_operators=["+", "-", "*", "/"],
        unary_operators=["square", "sqrt", "exp", "log", "sin", "cos"],
        nested_constraints={name: {"sin": 0, "cos": 0} for name in ("sin", "cos")},
        maxsize=30,
        precision=64,
        batching=len(rows) > 1000,
        niterations=10**6,
        timeout_in_seconds=job["seconds"],
        procs=0,
        multithreading=False,
        update=False,
        random_state=job["seed"],
        deterministic=True,
        temp_equation_file=True,
        progress=False,
        verbosity=0,
    ).fit(rows[:, :-1], rows[:, -1])
    return {
        "picked": str(model.sympy()),
        "front": [str(formula) for formula in model.equations_["sympy_format"]],
    }


if __name__ == "__main__":
    # Julia watches standard input for a "q" and writes to standard output, so it gets neither.
    jobs, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(sys.stderr.fileno(), 1)
    table = np.random.default_rng(0).uniform(1, 2, (2000, 3))
    for count in (100, 2000):
        search({"seconds": 5, "seed": 0}, table[:count])  # compiles, with and without batches
    for line in jobs:
        request = json.loads(line)
        rows = np.loadtxt(request["file"], delimiter=",", skiprows=1)
        print(json.dumps(search(request, rows)), file=answers, flush=True)
