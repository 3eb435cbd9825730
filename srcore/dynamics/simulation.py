"""Running a system forward with SciPy. One that blows up or crawls ends early, and says so."""

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.integrate import ODEintWarning, odeint

from srcore.dynamics.equations import function_of
from srcore.expressions.tree import Tree

_LEGS = 8
"""The time is covered in so many parts, so that little is done again when one fails."""
_ONE_AT_A_TIME = threading.Lock()
"""Before SciPy 1.17, LSODA keeps its state in globals."""


class Effort(NamedTuple):
    evaluations: int
    """Of the rates, at most."""
    tolerance: float


GLANCE, CARE, PATIENCE = Effort(50_000, 1e-6), Effort(150_000, 1e-8), Effort(5_000_000, 1e-9)
"""For a page, for a verdict, and for a file."""


@dataclass(frozen=True, eq=False)
class Forcing:
    """What drives a system from outside."""

    at: Callable[[float], Sequence[float]] = lambda _: ()
    jumps: Sequence[float] = ()
    longest_step: float = 0.0
    """A longer one could pass over a pulse. 0 for no limit."""


@dataclass(frozen=True, eq=False)
class Simulation:
    time: np.ndarray
    states: np.ndarray
    """States by times. NaN from where it ended early."""
    trouble: str = ""
    """Why it did, as in `blows up`."""
    reached: float = np.inf


class _Trouble(Exception):
    pass


def simulate(
    rates: Sequence[Tree],
    start: np.ndarray,
    times: np.ndarray,
    spreads: np.ndarray,
    forcing: Forcing,
    effort: Effort,
) -> Simulation:
    """By LSODA, from the first of the rising times. The tolerance follows the states' `spreads`."""
    functions, states = list(map(function_of, rates)), np.full((len(start), len(times)), np.nan)
    origin, elapsed, spent, reached = times[0], times - times[0], 0, 0.0
    states[:, 0] = start
    jumps = [jump - origin for jump in forcing.jumps if origin < jump < times[-1]]
    rests = [] if jumps else elapsed[:: len(times) // _LEGS + 1]
    options = {
        "rtol": effort.tolerance,
        "atol": effort.tolerance * spreads / 1000,
        "mxstep": effort.evaluations,
    }

    def leg(start: np.ndarray, stops: np.ndarray) -> np.ndarray:
        emptied = np.zeros(len(start), dtype=bool)
        # A margin keeps the drivers on their own side of a jump.
        margin = (stops[-1] - stops[0]) * 1e-7 * bool(jumps)
        first, last = origin + stops[0] + margin, origin + stops[-1] - margin

        def slopes(now: np.ndarray, time: float) -> list[float]:
            nonlocal spent, reached
            spent, reached = spent + 1, time
            driving = forcing.at(min(max(origin + time, first), last))
            inputs = [*now, *driving]
            values = [function(inputs) for function in functions]
            if (total := sum(values)) != total and (passed := (now < 0) & (start >= 0)).any():
                # A step may pass 0 where the state stops there, as a tank's level does under a root.
                inputs = [*np.where(passed, 0, now), *driving]
                values = [function(inputs) for function in functions]
                if (np.compress(passed, values) >= 0).all():
                    total, emptied[passed] = sum(values), True
            if not abs(total) < 1e100:
                raise _Trouble("has no value" if total != total else "blows up")
            if spent > effort.evaluations:
                raise _Trouble("takes too many steps")
            return values

        try:
            path = odeint(slopes, start, stops, tcrit=stops[-1:], hmax=forcing.longest_step, **options)
        except ODEintWarning:
            raise _Trouble("blows up") from None
        return np.where(emptied, np.maximum(path, 0), path)

    def salvage(start: np.ndarray, first: float, rows: np.ndarray) -> float:
        """Fills the rows before a failure, and returns its time. A step may have gone far past it."""
        ended, count = reached, len(rows)
        while spent <= effort.evaluations:
            if not (ahead := rows[elapsed[rows] < ended][:count]).size:
                return ended
            try:
                path = leg(start, np.r_[first, elapsed[ahead]])
            except _Trouble:
                ended, count = reached, len(ahead) // 2
            else:
                states[:, ahead] = path[1:].T
                start, first, rows = path[-1], elapsed[ahead[-1]], rows[len(ahead) :]
        return first

    with _ONE_AT_A_TIME, np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("error", ODEintWarning)
        for first, last in pairwise(np.unique([0.0, *jumps, *rests, elapsed[-1]])):
            # A time that only rounding parts from a jump is taken for it: LSODA could not step so little.
            near = 1e-9 * (last - first)
            rows = np.arange(*np.searchsorted(elapsed, [first + near, last], "right"))
            states[:, slice(*np.searchsorted(elapsed, [first, first + near], "right"))] = start[:, None]
            stops = np.r_[first, elapsed[rows], last]
            try:
                path = leg(start, stops)
            except _Trouble as trouble:
                return Simulation(times, states, str(trouble), origin + salvage(start, first, rows))
            states[:, rows], start = path[1:-1].T, path[-1]
    return Simulation(times, states)
