"""A direct fit: a power of the target as a few terms, chosen from a large pool.

Many laws are a root or a fraction of such a sum. The power is chosen as by Box and Cox (1964),
and the terms by stepwise selection.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from srcore.expressions.algebra import chained
from srcore.expressions.tree import Literal, Parameter, Tree, Variable, call, evaluate, total
from srcore.problem.rows import some_rows
from srcore.search.training import TrainingProblem

ONE = Literal(1.0)
_POWERS = (1, 2, -1, -2, 0.5, -0.5)
_ROWS, _CELLS, _MOST_FACTORS, _MOST_TERMS, _TRIAL_TERMS = 800, 120_000, 24, 5, 30
_NATS_A_TERM = 6.0
_EXACT = 1e-9


class Pool(NamedTuple):
    factors: Sequence[Tree]
    terms: np.ndarray
    """Each line has the places of the factors whose product a term is."""
    priors: np.ndarray
    """What each term's gain counts times, while they are being chosen."""
    scale: Tree = ONE
    """What multiplies the whole formula."""


class Polynomial(NamedTuple):
    tree: Tree
    error: float
    nats: float
    """What its terms cost."""


def quadratic(problem: TrainingProblem) -> Pool:
    """In the inputs and their inverses."""
    factors: list[Tree] = [ONE, *map(Variable, range(len(problem.x)))]
    factors += [call("div", ONE, Variable(at)) for at in np.flatnonzero(problem.x.min(axis=1) > 0).tolist()]
    terms = np.transpose(np.triu_indices(min(len(factors), _MOST_FACTORS)))
    return Pool(factors[:_MOST_FACTORS], terms, np.ones(len(terms)))


def best_polynomial(problem: TrainingProblem, guide: np.ndarray, pool: Pool) -> Polynomial | None:
    """`guide` is a smooth guess at the target in each row. A power of the noise itself would be biased."""
    rows = some_rows(len(problem.y), min(_ROWS, _CELLS // len(pool.terms)))
    x, y, weights = problem.x[:, rows], problem.observed[rows], problem.weights[rows]
    found = []
    with np.errstate(all="ignore"):
        scale = evaluate(pool.scale, x)
        sign = float(np.sign(np.nanmedian(y / scale)) or 1)
        roots = scale * problem.fit_weights(y, weights) / (y if problem.objective.log_target else 1)
        rest, base = sign * y / scale, sign * guide[rows] / scale
        design = np.array([evaluate(factor, x) for factor in pool.factors])[pool.terms].prod(axis=1)
        design[~np.isfinite(design).all(axis=1)], base[~(base > 0)] = 0, np.nan
        for power in _POWERS:
            # The power is linearised about the guide, as in a generalised linear model.
            slopes = np.ones(len(y)) if power == 1 else power * base ** (power - 1)
            aim = rest if power == 1 else base**power + slopes * (rest - base)
            shares, aim = np.nan_to_num([roots / slopes, aim * roots / slopes], posinf=0, neginf=0)
            weighted = design * shares
            if not (tried := _forward(weighted, aim, pool.priors)):
                continue
            kept, numbers = _backward(weighted[tried], aim)
            chosen = [tried[at] for at in kept]
            tree = total(
                [
                    chained("mul", [Parameter(number), *(pool.factors[each] for each in pool.terms[at])])
                    for at, number in zip(chosen, numbers.tolist(), strict=True)
                ]
            )
            if power != 1:
                lowest = float((numbers @ design[chosen]).min())
                tree = call("add", tree, Parameter(-1.1 * lowest)) if lowest < 0 else tree
                tree = call("pow", tree, Literal(1 / power))
            tree = chained("mul", [Literal(sign), pool.scale, tree])
            error = max(problem.objective.error(evaluate(tree, x), y, weights), _EXACT * problem.unit)
            found.append(Polynomial(tree, error, _NATS_A_TERM * len(chosen) + (power != 1)))
            if error == _EXACT * problem.unit and len(chosen) <= 3:
                break
    return min(found, key=lambda each: len(y) * math.log(each.error) + each.nats, default=None)


def _forward(design: np.ndarray, aim: np.ndarray, priors: np.ndarray) -> list[int]:
    """Far more terms than are wanted: among terms so alike, the right ones show only once others are in."""
    squares, chosen = np.einsum("ij,ij->i", design, design), list[int]()
    own, left, basis = squares.copy(), aim.copy(), np.empty((0, len(aim)))
    while len(chosen) < min(_TRIAL_TERMS, len(aim) // 3) and left @ left > _EXACT**2 * (aim @ aim):
        gains = np.where(own > 1e-10 * squares, priors * (design @ left) ** 2 / own, 0)
        if not gains[best := int(gains.argmax())] > 0:
            break
        new = design[best] - basis @ design[best] @ basis
        new /= np.linalg.norm(new)
        chosen, basis = [*chosen, best], np.vstack([basis, new])
        own -= (design @ new) ** 2
        left -= left @ new * new
    return chosen


def _backward(design: np.ndarray, aim: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The terms that earn their place, and their weights."""
    sizes, kept = np.linalg.norm(design, axis=1, keepdims=True), list(range(len(design)))
    inverse = np.linalg.pinv((design / sizes).T) / sizes
    while True:
        numbers = inverse @ aim
        losses = numbers**2 / np.einsum("ij,ij->i", inverse, inverse)
        missed = np.sum((aim - numbers @ design[kept]) ** 2) + _EXACT**2 * (aim @ aim)
        is_earned = len(aim) / 2 * np.log1p(losses.min() / missed) > _NATS_A_TERM
        if len(kept) == 1 or (is_earned and len(kept) <= _MOST_TERMS):
            return kept, numbers
        idle = inverse[weakest := losses.argmin()]
        inverse = np.delete(inverse - np.outer(inverse @ idle / (idle @ idle), idle), weakest, axis=0)
        del kept[weakest]
