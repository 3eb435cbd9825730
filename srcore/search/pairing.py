"""Inputs of one kind that matter only by their difference or sum, as two positions or two temperatures do.

The target's slopes by the two are then opposite or equal in every row (Udrescu and Tegmark, 2020).
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from srcore.expressions.tree import Literal, Tree, Variable, call
from srcore.problem.rows import some_rows
from srcore.search.training import WORKING_ROWS, TrainingProblem
from srcore.units.columns import ColumnUnits
from srcore.units.unit import Unit, exact

SURE, POSSIBLE = 0.05, 0.3
"""The discord below which a pair of inputs is likely to be real, and worth a try."""
_MOST_INPUTS = 16
_ROWS_A_TERM = 2
_SUMS = 1.5
"""A sum's discord counts so many times: over a narrow range, a product passes for one."""


class Pair(NamedTuple):
    discord: float
    """0 if their slopes match in every row, and 1 if they have nothing in common."""
    first: int
    second: int
    tree: Tree
    """Their difference or sum, in the unit of the first."""


def pairs_in(problem: TrainingProblem, units: ColumnUnits | None = None) -> list[Pair]:
    """The likeliest first. No input is in two. Without units, any two may be of one kind."""
    inputs, rows = len(problem.x), some_rows(len(problem.y), WORKING_ROWS)
    if inputs > _MOST_INPUTS or len(rows) < _ROWS_A_TERM * (inputs + 2) * (inputs + 3) / 2:
        return []
    kinds = units.units[:-1] if units else (Unit(),) * inputs
    x, factors = problem.x[:, rows], np.array([unit.factor for unit in kinds])
    with np.errstate(all="ignore"):
        slopes = _slopes(x, problem.observed[rows]) / factors[:, None]
    slopes[~np.isfinite(slopes)] = np.nan  # of a constant input, which so pairs with none
    found = []
    for first, second in combinations(np.argsort(-x.mean(axis=1) * factors, kind="stable").tolist(), 2):
        one, other = kinds[first], kinds[second]
        if not (one.is_known and other.is_known) or (one.dimensions, one.zero) != (
            other.dimensions,
            other.zero,
        ):
            continue
        factor, converted = exact(other.factor / one.factor), Variable(second)
        operands = Variable(first), converted if factor == 1 else call("mul", Literal(factor), converted)
        apart, together = (float(np.abs(slopes[first] + sign * slopes[second]).sum()) for sign in (1, -1))
        if apart < together:
            found.append(Pair(apart / together, first, second, call("sub", *operands)))
        elif together < apart and not one.zero:
            found.append(Pair(_SUMS * together / apart, first, second, call("add", *operands)))
    pairs: list[Pair] = []
    for pair in sorted(found, key=lambda pair: pair.discord):
        if all({pair.first, pair.second}.isdisjoint((each.first, each.second)) for each in pairs):
            pairs.append(pair)
    return pairs


def _slopes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """By inputs and rows, of a quadratic with the inputs' logarithms, fitted to the target or to its own."""
    spreads = x.std(axis=1, keepdims=True)
    z = np.nan_to_num((x - x.mean(axis=1, keepdims=True)) / spreads)
    is_positive, (left, right) = (x > 0).all(axis=1, keepdims=True), np.triu_indices(len(x))
    design = np.vstack([z, np.where(is_positive, np.log(np.abs(x)), 0), z[left] * z[right], np.ones(len(y))])
    weights, y = np.ones(len(y)), y * (np.sign(np.median(y)) or 1) / (np.abs(y).max() or 1)
    if np.mean(y > 0) > 0.9:
        # Noise sways the logarithm of a small value most.
        weights, y = y.clip(0, np.median(y)), np.log(np.where(y > 0, y, 1))
    linear, logarithmic, quadratic = np.split(
        np.linalg.lstsq((design * weights).T, y * weights, rcond=1e-8)[0][:-1], [len(x), 2 * len(x)]
    )
    curvature = np.zeros((len(x), len(x)))
    curvature[left, right] = quadratic
    slopes = (linear[:, None] + (curvature + curvature.T) @ z) / spreads
    return (slopes + np.where(is_positive, logarithmic[:, None] / x, 0)) * weights
