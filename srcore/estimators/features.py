"""Choosing features among a search's models and their parts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from srcore.boosting.tameness import Tameness
from srcore.expressions.tree import (
    Call,
    Constant,
    Parameter,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    nodes,
    size,
)
from srcore.problem.dataset import Dataset
from srcore.problem.domain import OVERSHOOT
from srcore.problem.rows import spread, telling_rows

JUDGED_ROWS = 4000
MOST_CANDIDATES = 2000
EXACT = 1e-7
"""The share of the target's spread below which what is left is rounding."""
_MOST_DECADES = 1
"""A feature whose spread is further from 1 is scaled by a power of ten."""
_SYMBOLS = 20
"""About how many things a node could have been."""


@dataclass(frozen=True)
class Feature:
    tree: Tree
    correlation: float
    """With the target, on all rows."""


def choose_features(
    best: Tree, trees: Iterable[Tree], dataset: Dataset, count: int, most_alike: float, by_rank: bool
) -> list[Feature]:
    """The `best` formula comes first, so that a linear model of the features can do all that it does.

    Each next is tame, and best explains, for its size, both the target and what the others leave of it.
    There are fewer than `count` if every other candidate is correlated above `most_alike` with a chosen one.
    """
    rows = np.random.default_rng(0).permutation(len(dataset.y))[:JUDGED_ROWS]
    x, weights = np.ascontiguousarray(dataset.x[:, rows]), dataset.weights[rows]
    leader, candidates, directions = _unscaled(best), [], []
    for tree in dict.fromkeys([leader, *_parts(trees, len(x))]):
        if (direction := _direction(evaluate(tree, x), weights, by_rank)).any():
            candidates.append(tree)
            directions.append(direction)
    whole = np.array(directions).reshape(len(candidates), len(rows))
    novel, left = whole.copy(), _direction(dataset.y[rows], weights, by_rank)
    effective = telling_rows(dataset, rows)
    costs = np.array([_cost(tree, effective) for tree in candidates])
    alone = np.maximum(1 - (whole @ left) ** 2, EXACT**2)
    # A fit to ranks bends itself in ways that no rank correlation sees, so there it has no claim to lead.
    follows = np.array([by_rank or tree != leader for tree in candidates], dtype=bool)
    plain = np.array([isinstance(tree, Variable) for tree in candidates], dtype=bool)
    open_ = np.ones(len(candidates), dtype=bool)
    chosen: list[Tree] = []
    while len(chosen) < count and open_.any():
        norms = np.maximum(np.einsum("ij,ij->i", novel, novel), 1e-12)
        unexplained = np.maximum(left @ left - (novel @ left) ** 2 / norms, EXACT**2)
        lengths = effective * np.log(unexplained * alone if chosen else alone) / 2 + costs
        # The user has the inputs already, so after the first choice they come last.
        for at in np.lexsort((lengths, plain & bool(chosen), follows)):
            if open_[at]:
                open_[at] = False
                if (
                    _is_steady(candidates[at], dataset)
                    if follows[at]
                    else _is_defined(candidates[at], dataset)
                ):
                    break
        else:
            break
        chosen.append(candidates[at])
        open_ &= np.abs(whole @ whole[at]) <= most_alike
        axis = novel[at] / math.sqrt(norms[at])
        left = left - (left @ axis) * axis
        novel -= np.outer(novel @ axis, axis)
    return [_described(tree, dataset, by_rank) for tree in chosen or [Variable(0)]]


def _cost(tree: Tree, rows: float) -> float:
    """Of writing it down, in nats. In a tiny table some long form always fits by luck, so size costs more."""
    constants = sum(isinstance(node, Constant) for node in nodes(tree))
    return size(tree) * math.log(_SYMBOLS) + 1.5 * size(tree) ** 2 / rows + constants * math.log(rows) / 2


def _parts(trees: Iterable[Tree], inputs: int) -> list[Tree]:
    parts = dict.fromkeys(_unscaled(node) for tree in trees for node in nodes(tree))
    varying = [part for part in parts if isinstance(part, Call) and columns_used(part)]
    return [*map(Variable, range(inputs)), *varying[:MOST_CANDIDATES]]


def _unscaled(tree: Tree) -> Tree:
    """Without an outer scale or offset, which no correlation sees."""
    if isinstance(tree, Call) and tree.operator.name in ("add", "sub", "mul", "div", "neg"):
        first, last = tree.operands[0], tree.operands[-1]
        if isinstance(last, Constant) or tree.operator.name == "neg":
            return _unscaled(first)
        if isinstance(first, Constant) and tree.operator.name != "div":
            return _unscaled(last)
    return tree


def _direction(values: np.ndarray, weights: np.ndarray, by_rank: bool) -> np.ndarray:
    """A unit vector whose product with another is their correlation. Zeros where there is none."""
    largest = np.abs(values).max()
    if not 0 < largest < 1e150 or np.ptp(values) <= 1e-12 * largest:
        return np.zeros(len(values))
    values = rankdata(values) if by_rank else values / largest
    centred = (values - np.average(values, weights=weights)) * np.sqrt(weights / weights.max())
    return centred / np.linalg.norm(centred)


def _is_defined(tree: Tree, dataset: Dataset) -> bool:
    return bool(np.isfinite(evaluate(tree, dataset.x)).all())


def _is_steady(tree: Tree, dataset: Dataset) -> bool:
    """Whether it can be trusted to keep to its range on new rows, as a linear model needs it to."""
    if isinstance(tree, Variable):
        return True
    values = evaluate(tree, dataset.x)
    seen = values[~dataset.held_out]
    keeps_range = np.isfinite(values).all() and np.ptp(values) <= (1 + OVERSHOOT) * np.ptp(seen)
    return bool(keeps_range and np.ptp(seen)) and Tameness(dataset).holds(tree, seen)


def _described(tree: Tree, dataset: Dataset, by_rank: bool) -> Feature:
    values = evaluate(tree, dataset.x)
    decades = round(math.log10(spread(values, dataset.weights) or 1))
    # Beside a feature a million times larger, a linear regression takes another for rounding and drops it.
    if _MOST_DECADES < abs(decades) < 300:
        tree = call("mul", Parameter(float(f"1e{-decades}")), tree)
    one, other = (_direction(each, dataset.weights, by_rank) for each in (values, dataset.y))
    return Feature(tree, float(one @ other))
