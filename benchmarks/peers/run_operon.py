"""Operon, in an environment of its own. Reads one JSON job a line and answers each with a line."""

import inspect
import json
import re
import sys
import time
from typing import Any

import numpy as np
import pyoperon
from pyoperon.sklearn import SymbolicRegressor
from sklearn.ensemble import RandomForestRegressor

TIME_LIMIT = "max_time" if "max_time" in inspect.signature(SymbolicRegressor).parameters else "time_limit"


def regressor(job: dict[str, Any], **options: Any) -> SymbolicRegressor:
    return SymbolicRegressor(
        allowed_symbols=",".join([*job["operators"], "constant", "variable"]),
        objectives=["r2", "length"],
        population_size=500,
        generations=10**9,
        n_threads=1,
        random_state=job["seed"],
        **{"max_evaluations": 10**15, TIME_LIMIT: int(job["seconds"]), **options},
    )


def search(job: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    x, y = rows[:, :-1], rows[:, -1]
    forest = RandomForestRegressor(50, oob_score=True, random_state=0).fit(x, y)
    noise = float(np.sqrt(np.mean((forest.oob_prediction_ - y) ** 2)))
    model = regressor(job, optimizer_iterations=5, max_length=40, uncertainty=[noise]).fit(x, y)

    def text(tree: Any) -> str:
        formula = pyoperon.InfixFormatter.Format(tree, model.variables_, 40)
        return re.sub(r"X(\d+)", lambda match: f"x{int(match[1]) - 1}", formula)

    front = sorted(model.pareto_front_, key=lambda entry: -entry["mean_squared_error"])
    return {
        "picked": text(model.model_),
        "front": list(dict.fromkeys(text(entry["tree"]) for entry in front)),
    }


def loop(job: dict[str, Any], rows: np.ndarray) -> dict[str, Any]:
    """Two lengths of run, so that the work done once at the end drops out of the rate."""
    points = []
    for seconds in (1, 1 + job["seconds"]):
        model = regressor(
            {**job, "seconds": seconds}, optimizer_iterations=job["steps"], max_length=job["length"]
        )
        start = time.perf_counter()
        model.fit(rows[:, :-1], rows[:, -1])
        points.append((model.stats_["generations"] * 500, time.perf_counter() - start))
    guesses, seconds_taken = np.subtract(points[1], points[0])
    size = np.mean([individual.Genotype.Length for individual in model.individuals_])
    return {"rate": guesses / seconds_taken, "size": float(size)}


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        task = {"search": search, "loop": loop}[request["task"]]
        print(json.dumps(task(request, np.loadtxt(request["file"], delimiter=",", skiprows=1))), flush=True)
