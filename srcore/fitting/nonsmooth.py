"""Finishing a fit under a loss that has a measure of its own, and so no useful gradient."""

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from srcore.fitting.cma import least_by_cma
from srcore.fitting.jacobian import values_and_jacobian, whitening
from srcore.fitting.residuals import FitProblem

_ROWS_ADDED = 100
_EXCHANGES = 8
_WORK = 20_000_000
"""Rows times evaluations that CMA-ES may spend."""


def minimax(problem: FitProblem, start: np.ndarray) -> np.ndarray:
    """Lowers a bound on the worst rows' residuals, and adds the rows that then break it."""
    best, values, rows = start, start, np.empty(0, int)
    for _ in range(_EXCHANGES):
        residuals = np.nan_to_num(np.abs(problem.residuals(values)[0]), nan=np.inf)
        if rows.size and residuals.max() <= residuals[rows].max():
            break
        rows = np.union1d(rows, np.argsort(-residuals)[:_ROWS_ADDED])
        values = _least_bound(problem.on(rows), best, whitening(problem.residuals(best)[1]))
        best = min(best, values, key=problem.cost)
    return best


def _least_bound(problem: FitProblem, start: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The unknowns are a step along each axis and, last, the bound. Their unit is the first bound."""
    if not 0 < (unit := np.abs(problem.residuals(start)[0]).max()) < np.inf:
        return start

    def room(point: np.ndarray) -> np.ndarray:
        residuals = problem.residuals(start + unit * axes @ point[:-1])[0] / unit
        return np.nan_to_num(point[-1] - np.concatenate([residuals, -residuals]), nan=-1e6).clip(-1e6, 1e6)

    def derivatives(point: np.ndarray) -> np.ndarray:
        along = problem.residuals(start + unit * axes @ point[:-1])[1].T @ axes
        return np.column_stack([np.vstack([-along, along]), np.ones(2 * len(along))])

    bound = np.eye(axes.shape[1] + 1)[-1]
    constraints = [{"type": "ineq", "fun": room, "jac": derivatives}]
    lows, highs = problem.template.bounds
    if (limited := np.isfinite(lows) | np.isfinite(highs)).any():
        moves = np.pad(unit * axes[limited], ((0, 0), (0, 1)))
        constraints.append(LinearConstraint(moves, (lows - start)[limited], (highs - start)[limited]))
    with np.errstate(all="ignore"):
        found = minimize(
            bound.dot, bound, jac=lambda _: bound, method="SLSQP", constraints=constraints, tol=1e-12
        )
    return (start + unit * axes @ found.x[:-1]).clip(lows, highs)


def polished(problem: FitProblem, start: np.ndarray) -> np.ndarray:
    """The best parameters that CMA-ES tries, or the start if none is better."""
    values, jacobian = values_and_jacobian(problem.template, problem.x, start)
    step = 0.5 if problem.objective.classifies else 0.15 * np.std(values - problem.y) or 1.0
    evaluations = int(np.clip(_WORK // len(problem.y), 60, 600))
    return least_by_cma(problem.cost, start, jacobian / step, evaluations, 0)
