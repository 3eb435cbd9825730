"""Running a system forward with SciPy. One that blows up or crawls ends early, and says so."""

import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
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
        # A margin keeps the drivers on their own side of a jump.
        margin = (stops[-1] - stops[0]) * 1e-7 * bool(jumps)
        first, last = origin + stops[0] + margin, origin + stops[-1] - margin

        def slopes(now: np.ndarray, time: float) -> list[float]:
            nonlocal spent, reached
            spent, reached = spent + 1, time
            inputs = [*now, *forcing.at(min(max(origin + time, first), last))]
            values = [function(inputs) for function in functions]
            if not abs(total := sum(values)) < 1e100:
                raise _Trouble("has no value" if total != total else "blows up")
            if spent > effort.evaluations:
                raise _Trouble("takes too many steps")
            return values

        try:
            return odeint(slopes, start, stops, tcrit=stops[-1:], hmax=forcing.longest_step, **options)
        except ODEintWarning:
            raise _Trouble("blows up") from None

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
                ended = reached
                if spent <= effort.evaluations and (rows := rows[elapsed[rows] < ended]).size:
                    with suppress(_Trouble):
                        states[:, rows] = leg(start, stops[: len(rows) + 1])[1:].T
                return Simulation(times, states, str(trouble), origin + ended)
            states[:, rows], start = path[1:-1].T, path[-1]
    return Simulation(times, states)
