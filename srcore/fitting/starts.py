"""Finding where to start a fit: many rough descents at once, from values drawn on the data's own scales."""

import numpy as np

from srcore.expressions.tree import columns_used, size
from srcore.fitting.residuals import FitProblem

ROUNDS = 12
_LEAST_ROUNDS = 4
_ROUND_WORK = 400_000
"""Starts × rows × nodes in one step of a round, so that the time hardly depends on the formula."""
_STEPS = 24
_DRAWS_PER_START = 8


def promising_starts(problem: FitProblem, start: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The best of each round, as starts by parameters. `start` is NaN where the user gave no value."""
    count = len(start)
    if len(problem.template.linear()) == count:
        return descended(problem, np.zeros((1, count)), 0)[0]
    work = len(problem.y) * (size(problem.template.tree) + count**2 // 8)
    starts = int(np.clip(_ROUND_WORK // work, 8, 128))
    draws = starts * _DRAWS_PER_START
    finds, best, least, confirmations = [], start, np.inf, 0
    for round in range(ROUNDS):
        drawn = _drawn(problem, (draws, count), random)
        # Every other round keeps most of the best so far, which mends one misplaced peak or period.
        keep = ~np.isnan(best) & (random.random(drawn.shape) < (0.6 if round % 2 or not round else 0))
        chunks = np.split(np.where(keep, best, drawn), _DRAWS_PER_START)
        values, costs = map(
            np.concatenate, zip(*(descended(problem, each, 0) for each in chunks), strict=True)
        )
        ranked = np.argsort(costs)[: max(np.count_nonzero(costs < np.inf) // 2, starts)]
        chosen = [*ranked[: starts // 2], *random.choice(ranked[starts // 2 :], starts // 2, replace=False)]
        values, costs = descended(problem, values[chosen], _STEPS)
        winner = costs.argmin()
        if costs[winner] == np.inf:
            continue
        finds.append(values[winner])
        confirmations = confirmations + 1 if abs(costs[winner] - least) <= 1e-6 * costs[winner] + 1e-28 else 0
        if costs[winner] < least:
            best, least = values[winner], costs[winner]
        if confirmations >= _LEAST_ROUNDS:
            break
    return np.reshape(finds, (-1, count))


def descended(problem: FitProblem, values: np.ndarray, steps: int) -> tuple[np.ndarray, np.ndarray]:
    """Levenberg-Marquardt from each row of `values`, and the sums of squares that it reached.

    Linear parameters are solved exactly at every step (variable projection), so they need no start.
    """
    linear = problem.template.linear()
    damped = np.ones(values.shape[1])
    damped[linear] = 0
    with np.errstate(all="ignore"):
        values = _with_linear_solved(problem, values, linear)
        residuals, jacobian = problem.residuals(values)
        costs, damping = _squares(residuals), np.full(len(values), 1e-2)
        for _ in range(steps):
            tried = values + _step(residuals, jacobian, damping[:, None] * damped)
            tried = _with_linear_solved(problem, tried, linear)
            tried_residuals, tried_jacobian = problem.residuals(tried)
            better = _squares(tried_residuals) < costs
            values[better], residuals[better] = tried[better], tried_residuals[better]
            jacobian[better], costs = tried_jacobian[better], _squares(residuals)
            damping = np.clip(damping * np.where(better, 0.2, 6), 1e-14, 1e10)
    return values, costs


def _with_linear_solved(problem: FitProblem, values: np.ndarray, linear: list[int]) -> np.ndarray:
    values = values.copy()
    if linear:
        values[:, linear] = 0
        residuals, jacobian = problem.residuals(values)
        values[:, linear] = _step(residuals, jacobian[:, linear], np.zeros((len(values), len(linear))))
    return values


def _step(residuals: np.ndarray, jacobian: np.ndarray, damping: np.ndarray) -> np.ndarray:
    # Dividing by the largest derivative keeps the squares of very large or small ones in range.
    largest = np.maximum(np.abs(jacobian).max(axis=2), 1e-300)
    jacobian = jacobian / largest[:, :, None]
    normal = jacobian @ jacobian.mT
    lengths = np.sqrt(np.diagonal(normal, axis1=1, axis2=2))
    scales = np.where(lengths > 0.5, 1 / lengths, 0)
    normal = np.nan_to_num(normal * scales[:, :, None] * scales[:, None, :], posinf=0, neginf=0)
    normal += (damping + 1e-13)[:, :, None] * np.eye(damping.shape[1])
    gradient = jacobian @ residuals[:, :, None] * scales[:, :, None]
    return -np.linalg.solve(normal, gradient)[:, :, 0] * scales / largest


def _squares(residuals: np.ndarray) -> np.ndarray:
    sums = np.einsum("sr,sr->s", residuals, residuals)
    return np.where(np.isfinite(sums), sums, np.inf)


def _drawn(problem: FitProblem, shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    used = [column for column in columns_used(problem.template.tree) if column < len(problem.x)]
    return drawn_values(np.array([*problem.x[used], *problem.x[used], problem.y]), shape, random)


def drawn_values(columns: np.ndarray, shape: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """Plain numbers, places in a column's range, and amounts in the units of a column or of their powers."""
    which = random.integers(len(columns), size=shape)
    low, span = columns.min(axis=1)[which], np.ptp(columns, axis=1)[which]
    magnitude = np.where(random.random(shape) < 0.5, span, np.abs(columns).max(axis=1)[which])
    power = random.choice([0, 1, -1, 2, -2, -3], shape, p=[0.25, 0.25, 0.3, 0.05, 0.1, 0.05])
    sign = random.choice([1, -1], shape, p=[0.75, 0.25])
    # A width or a period is mostly a part of the range, so a rate is mostly a multiple of its inverse.
    factor = 10 ** random.normal(-0.5 * np.sign(power), 0.7)
    with np.errstate(all="ignore"):
        amounts = sign * np.where(magnitude > 0, magnitude, 1.0) ** power * factor
    return np.where(random.random(shape) < 0.15, low + span * random.random(shape), amounts)
