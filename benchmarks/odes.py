"""Systems of differential equations, their noisy trajectories, and whether a found system follows them."""

import json
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy
from scipy.integrate import solve_ivp

TIMES = np.linspace(0, 10, 150)
GOOD = 0.9
_MOST_EVALUATIONS = 60_000

OWN = {
    "tank": (["1.1 - 0.9*sqrt(x0)"], [9.0], [0.3]),
    "gompertz": (["0.6*x0*log(420/x0)"], [12.0], [150.0]),
    "enzyme": (["-1.4*x0/(2.5 + x0)"], [8.0], [4.0]),
    "dimer": (["-0.35*x0**2"], [4.0], [1.5]),
    "cooling": (["-0.31*(x0 - 21)"], [88.0], [4.0]),
    "chain": (["-0.9*x0", "0.9*x0 - 0.35*x1"], [5.0, 0.1], [2.0, 3.0]),
    "neuron": (["3*(x0 - x0**3/3 - x1 + 0.5)", "0.6*(x0 + 0.7 - 0.8*x1)"], [-1.0, 1.0], [1.5, 0.0]),
    "holling": (
        ["2*x0*(1 - x0/6) - 2*x0*x1/(1.5 + x0)", "1.6*x0*x1/(1.5 + x0) - 0.8*x1"],
        [4.0, 0.5],
        [1.0, 2.0],
    ),
    "monod": (["0.9*x0*x1/(2 + x1)", "-1.8*x0*x1/(2 + x1)"], [0.05, 10.0], [0.3, 6.0]),
    "swing": (["x1", "-6*sin(x0) - 0.3*x1"], [2.6, 0.0], [0.5, 2.0]),
    "spring": (["x1", "-3*x0 - 1.2*x0**3 - 0.25*x1"], [2.0, 0.0], [-0.7, 1.0]),
    "hopf": (
        ["0.5*x0 - 2*x1 - x0*(x0**2 + x1**2)", "2*x0 + 0.5*x1 - x1*(x0**2 + x1**2)"],
        [1.8, 0.1],
        [0.2, 0.2],
    ),
    "binding": (
        ["-0.8*x0*x1 + 0.2*x2", "-0.8*x0*x1 + 0.2*x2", "0.8*x0*x1 - 0.5*x2"],
        [3.0, 2.0, 0.1],
        [1.0, 2.5, 0.5],
    ),
    "top": (["-0.8*x1*x2", "1.3*x0*x2", "-0.5*x0*x1"], [1.0, 0.6, 1.4], [0.4, 1.2, 0.9]),
}


@dataclass(frozen=True)
class Motion:
    name: str
    formulas: Sequence[str]
    starts: Sequence[Sequence[float]]
    """The rows come from the first."""

    def rows(self, noise: float, seed: int) -> np.ndarray:
        """The time and each state, with relative Gaussian noise."""
        clean = trajectory(self.formulas, self.starts[0])
        random = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        return np.column_stack([TIMES, (clean * (1 + noise * random.standard_normal(clean.shape))).T])

    def scores(self, found: Sequence[str]) -> list[float]:
        """From each start, the R² of what was found on the clean trajectory."""
        return [r_squared(trajectory(found, each), trajectory(self.formulas, each)) for each in self.starts]


def motions(suite: str, data: Path) -> list[Motion]:
    if suite == "own":
        return [Motion(name, formulas, starts) for name, (formulas, *starts) in OWN.items()]
    return [
        Motion(
            str(each["id"]),
            [text.replace("x_", "x") for text in each["formulas"]],
            each["initial_conditions"],
        )
        for each in json.loads((data / "odebench.json").read_text())
    ]


def r_squared(simulated: np.ndarray, observed: np.ndarray) -> float:
    """Weighted by each state's variance, and no less than 0."""
    with np.errstate(all="ignore"):
        value = 1 - np.mean((simulated - observed) ** 2, axis=1).sum() / observed.var(axis=1).sum()
    return float(value) if value > 0 else 0.0


def trajectory(formulas: Sequence[str], start: Sequence[float]) -> np.ndarray:
    """States by times. NaN if the system cannot be followed to the end."""
    states = sympy.symbols(f"x:{len(formulas)}")
    return integrated(sympy.lambdify([states], [sympy.sympify(each) for each in formulas]), start)


def integrated(rates: Callable[[np.ndarray], Sequence[float]], start: Sequence[float]) -> np.ndarray:
    budget = iter(range(_MOST_EVALUATIONS))

    def counted(_: float, states: np.ndarray) -> np.ndarray:
        values = np.array(rates(states), dtype=float)
        if next(budget, None) is None or not np.isfinite(values).all():
            raise FloatingPointError
        return values

    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            solved = solve_ivp(counted, TIMES[[0, -1]], start, "LSODA", TIMES, rtol=1e-10, atol=1e-12)
    except FloatingPointError:
        solved = None
    return solved.y if solved and solved.success else np.full((len(start), len(TIMES)), np.nan)
