"""Running a system forward with SciPy. One that blows up or crawls ends early, and says so."""

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.integrate import LSODA

from srcore.dynamics.equations import function_of
from srcore.expressions.tree import Tree

EVALUATIONS = 100_000
_TOLERANCE = 1e-9
_BLOW_UP = 1e-13
"""A step that is only this share of the time so far will never get past what lies ahead."""
_ONE_AT_A_TIME = threading.Lock()
"""Before SciPy 1.17, LSODA keeps its state in globals."""


@dataclass(frozen=True, eq=False)
class Forcing:
    """What drives a system from outside."""

    at: Callable[[float], Sequence[float]] = lambda _: ()
    jumps: Sequence[float] = ()
    longest_step: float = np.inf
    """A longer one could pass over a pulse."""


@dataclass(frozen=True, eq=False)
class Simulation:
    time: np.ndarray
    states: np.ndarray
    """States by times. NaN from where it ended early."""
    trouble: str = ""
    """Why it did, as in `blows up`."""
    reached: float = np.inf


def simulate(
    rates: Sequence[Tree],
    start: np.ndarray,
    times: np.ndarray,
    spreads: np.ndarray,
    forcing: Forcing,
    evaluations: int = EVALUATIONS,
) -> Simulation:
    """From `start` at the first of the rising times. The tolerance follows the states' `spreads`."""
    functions, states = list(map(function_of, rates)), np.full((len(start), len(times)), np.nan)
    states[:, 0], done, spent = start, 1, 0
    origin, elapsed = times[0], times - times[0]
    edges = [0.0, *(jump - origin for jump in forcing.jumps if origin < jump < times[-1]), elapsed[-1]]

    def slopes(time: float, now: np.ndarray) -> list[float]:
        nonlocal spent
        spent += 1
        inputs = [*now, *forcing.at(origin + min(max(time, first + margin), last - margin))]
        return [function(inputs) for function in functions]

    with _ONE_AT_A_TIME, np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "lsoda")  # the trouble is told in our words
        for first, last in pairwise(edges) if len(times) > 1 else ():
            margin = (last - first) * 1e-7 * (len(edges) > 2)  # keeps each stretch on its own side of a jump
            tolerances = {"rtol": _TOLERANCE, "atol": _TOLERANCE * spreads / 1000}
            solver = LSODA(slopes, first, start, last, max_step=forcing.longest_step, **tolerances)
            while solver.status == "running":
                before = solver.t
                solver.step()
                if trouble := _trouble(solver, before, spreads, spent > evaluations):
                    return Simulation(times, states, trouble, origin + before)
                if solver.t >= elapsed[done]:
                    upto = int(np.searchsorted(elapsed, solver.t, "right"))
                    states[:, done:upto], done = solver.dense_output()(elapsed[done:upto]), upto
            start = solver.y
    return Simulation(times, states)


def _trouble(solver: LSODA, before: float, spreads: np.ndarray, is_spent: bool) -> str:
    size = (np.abs(solver.y) / spreads).max()
    if np.isnan(size):
        return "has no value"
    if size > 1e100 or solver.status == "failed":
        return "blows up"
    if solver.status == "running" and solver.t - before <= _BLOW_UP * before:
        return "blows up"
    return "takes too many steps" if is_spent else ""
