"""A direct fit on dimensionless groups: a power of the target as a few terms of a quadratic.

Many laws are a root or a fraction of such a sum. The power is chosen as by Box and Cox (1964),
and the terms by forward selection.
"""

import math
from typing import NamedTuple

import numpy as np

from srcore.expressions.algebra import chained
from srcore.expressions.tree import Literal, Parameter, Tree, Variable, call, evaluate, total
from srcore.problem.rows import some_rows
from srcore.search.training import TrainingProblem

_POWERS = (1, 2, -1, -2, 0.5, -0.5)
_ROWS, _MOST_FACTORS, _MOST_TERMS = 800, 24, 5
_NATS_A_TERM = 6.0
_EXACT = 1e-9


class Polynomial(NamedTuple):
    tree: Tree
    error: float
    nats: float
    """What its terms cost."""


def best_polynomial(problem: TrainingProblem, guide: np.ndarray) -> Polynomial | None:
    """`guide` is a smooth guess at the target in each row. A power of the noise itself would be biased."""
    rows = some_rows(len(problem.y), _ROWS)
    x, y, guide, weights = problem.x[:, rows], problem.observed[rows], guide[rows], problem.weights[rows]
    factors: list[Tree] = [Literal(1.0), *map(Variable, range(len(x)))]
    factors += [call("div", Literal(1.0), Variable(at)) for at in np.flatnonzero(x.min(axis=1) > 0).tolist()]
    values = np.array([evaluate(factor, x) for factor in factors[:_MOST_FACTORS]])
    left, right = np.triu_indices(len(values))
    sign = float(np.sign(np.nanmedian(y)) or 1)
    roots = problem.fit_weights(y, weights) / (y if problem.objective.log_target else 1)
    found = []
    with np.errstate(all="ignore"):
        design, base = values[left] * values[right], np.where(sign * guide > 0, sign * guide, np.nan)
        for power in _POWERS:
            # The power is linearised about the guide, as in a generalised linear model.
            slopes = np.ones(len(y)) if power == 1 else power * base ** (power - 1)
            aim = sign * y if power == 1 else base**power + slopes * (sign * y - base)
            chosen, numbers = _selected(
                *(np.nan_to_num(each * roots / slopes, posinf=0, neginf=0) for each in (design, aim))
            )
            if not chosen:
                continue
            terms = [
                chained("mul", [Parameter(number), factors[left[at]], factors[right[at]]])
                for at, number in zip(chosen, numbers.tolist(), strict=True)
            ]
            tree = total(terms)
            if power != 1:
                lowest = float((numbers @ design[chosen]).min())
                tree = call("add", tree, Parameter(-1.1 * lowest)) if lowest < 0 else tree
                tree = call("pow", tree, Literal(1 / power))
            tree = call("mul", Literal(sign), tree)
            error = max(problem.objective.error(evaluate(tree, x), y, weights), _EXACT * problem.unit)
            found.append(Polynomial(tree, error, _NATS_A_TERM * len(chosen) + (power != 1)))
    return min(found, key=lambda each: len(y) * math.log(each.error) + each.nats, default=None)


def _selected(design: np.ndarray, aim: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The terms that earn their place, and their weights. One that later ones make idle is dropped."""
    sizes = np.linalg.norm(design, axis=1)
    unit = np.nan_to_num(design / sizes[:, None])
    floor = (_EXACT * np.linalg.norm(aim)) ** 2

    def solved(terms: list[int]) -> tuple[float, np.ndarray]:
        numbers = np.linalg.lstsq(unit[terms].T, aim)[0]
        squares = float(np.sum((aim - numbers @ unit[terms]) ** 2))
        return len(aim) / 2 * np.log(squares + floor) + _NATS_A_TERM * len(terms), numbers / sizes[terms]

    chosen, rest = list[int](), unit.copy()
    for _ in range(min(_MOST_TERMS + 2, len(aim) // 3)):
        lengths = np.einsum("ij,ij->i", rest, rest)
        best = int(np.argmax(np.where(lengths > 1e-12, (rest @ aim) ** 2 / lengths, 0)))
        if not lengths[best] > 1e-12:
            break
        chosen.append(best)
        rest -= np.outer(rest @ rest[best] / lengths[best], rest[best])
    while len(chosen) > 1:
        fewer = min(
            ([at for at in chosen if at != each] for each in chosen), key=lambda some: solved(some)[0]
        )
        if len(chosen) <= _MOST_TERMS and solved(fewer)[0] > solved(chosen)[0]:
            break
        chosen = fewer
    return chosen, solved(chosen)[1] if chosen else np.empty(0)
