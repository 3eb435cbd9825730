"""Changes to a formula's tree. A constant that the user has fixed is a literal."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.literals import in_symbols, is_plain_exponent
from srcore.expressions.paths import Path, part_at, replaced
from srcore.expressions.tree import (
    Call,
    Constant,
    GroupParameter,
    Literal,
    Parameter,
    Tree,
    call,
    columns_used,
    constants_of,
    evaluate,
    is_plain_number,
    nodes,
    rebuilt,
    size,
)
from srcore.problem.dataset import Dataset
from srcore.problem.groups import own_names

_NO_INPUTS = np.empty((0, 1))


def with_constant(tree: Tree, place: int, value: float | None) -> Tree:
    """With a constant fixed at a value, or set free by None. A named one is fixed wherever it stands."""
    if (before := constants_of(tree).get(place)) is None:
        raise UserError("The formula has no such constant.")
    freed = before if isinstance(before, Parameter) else Parameter(before.value)
    after = freed if value is None else Literal(value)
    return rebuilt(tree, lambda at, node: after if at == place or (freed.name and node == freed) else node)


def with_sharing(tree: Tree, place: int, own: bool, dataset: Dataset, taken: Collection[str]) -> Tree:
    """With a constant that is each group's own, or one for all. It starts from the value that it had."""
    if not dataset.groups:
        raise UserError("This run has no groups. Start a search with parameters for each group (--per).")
    if (before := constants_of(tree).get(place)) is None:
        raise UserError("The formula has no such constant.")
    was = before if isinstance(before, Parameter) else Parameter(before.value)
    after = Parameter(was.value, was.name, was.bounds)
    if own:
        used = {each.name for each in nodes(tree) if isinstance(each, Parameter)}
        name, values = was.name or next(own_names({*taken, *used})), (was.value,) * len(dataset.groups)
        after = GroupParameter(was.value, name, was.bounds, len(dataset.formula_inputs), values)
    if own and isinstance(before, GroupParameter):
        return tree
    return rebuilt(tree, lambda at, node: after if at == place or (was.name and node == was) else node)


def with_kinds(typed: Tree, parent: Tree | None) -> Tree:
    """Text does not tell literals from parameters, so its numbers get the kinds that they had in the parent.

    A new number is a parameter, unless it is like `pi`, a plain exponent, or typed beside named ones.
    """
    earlier: dict[float, list[Constant]] = defaultdict(list)
    for each in filter(is_plain_number, nodes(parent)) if parent else ():
        earlier[abs(each.value)].append(each)
    has_names = any(isinstance(node, Parameter) for node in nodes(typed))
    exponents = {
        at
        for place, _, exponent in _powers(typed)
        if is_plain_exponent(float(evaluate(exponent, _NO_INPUTS)[0]))
        for at in range(place + 1 - size(exponent), place + 1)
    }

    def with_kind(place: int, node: Tree) -> Tree:
        if not isinstance(node, Literal):
            return node
        if same := earlier[abs(node.value)]:
            return replace(same.pop(0) if len(same) > 1 else same[0], value=node.value)
        return node if has_names or place in exponents or in_symbols(node.value) else Parameter(node.value)

    return rebuilt(typed, with_kind)


def prunings(tree: Tree, path: Path, dataset: Dataset) -> list[Tree]:
    """Ways to do without a part: dropping it from its sum or product, and putting its mean in its place."""
    part, pruned = part_at(tree, path), []
    if path and (rest := _without(part_at(tree, path[:-1]), path[-1])):
        pruned.append(replaced(tree, path[:-1], rest))
    if not isinstance(part, Constant):
        rows = ~dataset.held_out
        values = evaluate(part, dataset.x)[rows]
        with np.errstate(all="ignore"):
            mean = float(np.average(values, weights=dataset.weights[rows]))
        pruned.append(replaced(tree, path, Parameter(mean if math.isfinite(mean) else 1.0)))
    if not pruned:
        raise UserError("This constant cannot go by itself. Prune the part that holds it.")
    return [*map(_folded, pruned)]


def roundest(value: float, margin: float, most_digits: int = 3) -> float:
    """The number of fewest digits within a margin of the value. An unknown margin counts as 5%."""
    margin = margin if math.isfinite(margin) else 0.05 * abs(value)
    rounded = [float(f"{value:.{digits}g}") for digits in range(1, most_digits + 1)]
    return next((each for each in rounded if abs(each - value) <= margin), rounded[-1])


def exponents_of_negatives(tree: Tree, dataset: Dataset) -> list[int]:
    """The places of exponents that must stay whole. The least step in one would stall a whole fit."""
    return [place for place, base, _ in _powers(tree) if (evaluate(base, dataset.x) < 0).any()]


def _powers(tree: Tree) -> Iterator[tuple[int, Tree, Tree]]:
    """Each exponent that holds no input, after its place and its base."""
    for place, node in enumerate(nodes(tree)):
        match node:
            case Call(operator, (base, exponent)) if operator.name == "pow" and not columns_used(exponent):
                yield place - 1, base, exponent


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


def _folded(tree: Tree) -> Tree:
    """A part that has lost all its inputs becomes one constant."""

    def fold(_: int, node: Tree) -> Tree:
        if not isinstance(node, Call) or columns_used(node):
            return node
        value = float(evaluate(node, _NO_INPUTS)[0])
        kind = Literal if all(isinstance(operand, Literal) for operand in node.operands) else Parameter
        return kind(value) if math.isfinite(value) else node

    return rebuilt(tree, fold)
