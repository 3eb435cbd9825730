"""Changes to a formula's tree, which keep track of the constants that the user has fixed."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from srcore.errors import UserError
from srcore.expressions.paths import Path, part_at
from srcore.expressions.tree import Call, Constant, Tree, call, columns_used, evaluate, nodes
from srcore.fitting.template import constants_of, looks_fitted, rebuilt
from srcore.problem.dataset import Dataset


class Draft(NamedTuple):
    tree: Tree
    fixed: tuple[int, ...]
    """Places among `nodes(tree)`."""


@dataclass(frozen=True, slots=True)
class _Fixed(Constant):
    """Marks a constant while the places around it shift."""


def with_constant(draft: Draft, place: int, value: float | None) -> Draft:
    """With a constant fixed at a value, wherever it stands, or set free by None."""
    constants = constants_of(draft.tree)
    if (before := constants.get(place)) is None:
        raise UserError("The formula has no such constant.")
    places = {at for at, each in constants.items() if each == before and looks_fitted(each)} | {place}
    if value is None:
        return Draft(draft.tree, tuple(at for at in draft.fixed if at not in places))
    tree = rebuilt(draft.tree, lambda at, node: Constant(value) if at in places else node)
    return Draft(tree, tuple(sorted({*draft.fixed, *places})))


def prunings(draft: Draft, path: Path, dataset: Dataset) -> list[Draft]:
    """Ways to do without a part: dropping it from its sum or product, and putting its mean in its place."""
    tree, part = _marked(draft.tree, draft.fixed), part_at(draft.tree, path)
    pruned = []
    if path and (rest := _without(part_at(tree, path[:-1]), path[-1])):
        pruned.append(_replaced(tree, path[:-1], rest))
    if not isinstance(part, Constant):
        rows = ~dataset.held_out
        values = evaluate(part, dataset.x)[rows]
        with np.errstate(all="ignore"):
            mean = float(np.average(values, weights=dataset.weights[rows]))
        pruned.append(_replaced(tree, path, Constant(mean if math.isfinite(mean) else 1.0)))
    if not pruned:
        raise UserError("This constant cannot go by itself. Prune the part that holds it.")
    return [_unmarked(_folded(each)) for each in pruned]


def roundest(value: float, margin: float, most_digits: int = 3) -> float:
    """The number of fewest digits within a margin of the value. An unknown margin counts as 5%."""
    margin = margin if math.isfinite(margin) else 0.05 * abs(value)
    rounded = [float(f"{value:.{digits}g}") for digits in range(1, most_digits + 1)]
    return next((each for each in rounded if abs(each - value) <= margin), rounded[-1])


def round_exponents(tree: Tree) -> tuple[int, ...]:
    """The places of exponents that are whole or halves."""
    return tuple(place for place, _, exponent in _powers(tree) if (2 * exponent).is_integer())


def exponents_of_negatives(tree: Tree, dataset: Dataset) -> list[int]:
    """The places of exponents that must stay whole. The least step in one would stall a whole fit."""
    return [place for place, base, _ in _powers(tree) if (evaluate(base, dataset.x) < 0).any()]


def _powers(tree: Tree) -> Iterator[tuple[int, Tree, float]]:
    for place, node in enumerate(nodes(tree)):
        match node:
            case Call(operator, (base, Constant(exponent))) if operator.name == "pow":
                yield place - 1, base, float(exponent)


def _without(parent: Tree, side: int) -> Tree | None:
    if not isinstance(parent, Call) or parent.operator.arity == 1:
        return None
    other = parent.operands[1 - side]
    match parent.operator.name, side:
        case "sub", 0:
            return call("neg", other)
        case "div", 0:
            return call("inverse", other)
        case "pow", 0:
            return None
    return other


def _replaced(tree: Tree, path: Path, part: Tree) -> Tree:
    if not path:
        return part
    assert isinstance(tree, Call)
    operands = list(tree.operands)
    operands[path[0]] = _replaced(operands[path[0]], path[1:], part)
    return Call(tree.operator, tuple(operands))


def _folded(tree: Tree) -> Tree:
    """A part that has lost all its inputs becomes one constant."""

    def fold(_: int, node: Tree) -> Tree:
        if not isinstance(node, Call) or columns_used(node):
            return node
        value = float(evaluate(node, np.empty((0, 1)))[0])
        kind = _Fixed if all(isinstance(operand, _Fixed) for operand in node.operands) else Constant
        return kind(value) if math.isfinite(value) else node

    return rebuilt(tree, fold)


def _marked(tree: Tree, fixed: Collection[int]) -> Tree:
    return rebuilt(
        tree,
        lambda place, node: _Fixed(node.value) if place in fixed and isinstance(node, Constant) else node,
    )


def _unmarked(tree: Tree) -> Draft:
    fixed = tuple(place for place, node in enumerate(nodes(tree)) if isinstance(node, _Fixed))
    return Draft(
        rebuilt(tree, lambda _, node: Constant(node.value) if isinstance(node, _Fixed) else node), fixed
    )
