"""A formula as an immutable tree: the one truth that is drawn, printed, stored and evaluated."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Self, TypeGuard, TypeVar

import numpy as np

from srcore.expressions.operators import Operator, operator_named

UNBOUNDED = (-np.inf, np.inf)


@dataclass(frozen=True, slots=True)
class Constant:
    """A number: a `Literal` or a `Parameter`."""

    value: float


@dataclass(frozen=True, slots=True)
class Literal(Constant):
    """Part of the form, as the 2 and the π of `2*pi*r` are. Fitting leaves it alone."""


@dataclass(frozen=True, slots=True)
class Parameter(Constant):
    """Fitted to the rows. Equal ones with a name are one parameter. Without a name, each is its own."""

    name: str = ""
    bounds: tuple[float, float] = UNBOUNDED


@dataclass(frozen=True, slots=True)
class GroupParameter(Parameter):
    """It has a value for each group of rows, and is written by its name. Its `value` is their median."""

    column: int = 0
    """The input that holds each row's group, as a place among the values."""
    values: tuple[float, ...] = ()
    """Empty until the groups are fitted."""

    def with_values(self, values: Sequence[float] | np.ndarray) -> Self:
        return replace(self, value=float(np.median(values)), values=tuple(np.asarray(values, float).tolist()))

    def of_groups(self, groups: np.ndarray) -> np.ndarray:
        """NaN for a missing group. A point between two groups' rows belongs to the nearer."""
        values = np.array([*(self.values or [self.value]), np.nan])
        places = np.where(np.isnan(groups), -1, np.rint(groups).clip(0, len(values) - 2))
        return values[places.astype(np.intp)]


@dataclass(frozen=True, slots=True)
class Variable:
    column: int
    """The position among the run's inputs."""


@dataclass(frozen=True, slots=True)
class Call:
    operator: Operator
    operands: tuple["Tree", ...]


Tree = Constant | Variable | Call
T = TypeVar("T")


def call(name: str, *operands: Tree) -> Call:
    return Call(operator_named(name), operands)


def total(terms: Sequence[Tree]) -> Tree:
    """The sum of one or more, added in pairs, so that a thousand terms are only ten additions deep."""
    half = (len(terms) + 1) // 2
    return call("add", total(terms[:half]), total(terms[half:])) if len(terms) > 1 else terms[0]


def nodes(tree: Tree) -> Iterator[Tree]:
    """Every subtree, operands before their operator."""
    waiting, backwards = [tree], []
    while waiting:
        backwards.append(node := waiting.pop())
        if isinstance(node, Call):
            waiting += node.operands
    return reversed(backwards)


def fold(tree: Tree, combine: Callable[[Tree, list[T]], T]) -> T:
    """Combines each node with the results for its operands. Unlike recursion, it takes any depth."""
    results: list[T] = []
    for node in nodes(tree):
        first = len(results) - (len(node.operands) if isinstance(node, Call) else 0)
        results[first:] = [combine(node, results[first:])]
    return results[0]


def rebuilt(tree: Tree, change: Callable[[int, Tree], Tree]) -> Tree:
    """With each node changed, given its place among `nodes(tree)`. Its operands are changed first."""
    places = count()

    def visit(node: Tree, operands: list[Tree]) -> Tree:
        return change(next(places), Call(node.operator, tuple(operands)) if isinstance(node, Call) else node)

    return fold(tree, visit)


def substituted(tree: Tree, variables: Mapping[int, Tree]) -> Tree:
    """With each variable replaced by the tree given for its position."""

    def substitute(_: int, node: Tree) -> Tree:
        if isinstance(node, GroupParameter) and isinstance(groups := variables.get(node.column), Variable):
            return replace(node, column=groups.column)
        return variables[node.column] if isinstance(node, Variable) else node

    return rebuilt(tree, substitute)


def renumbered(tree: Tree, used: Sequence[int]) -> Tree:
    """The formula over a table that holds only the columns `used`."""
    return substituted(tree, {column: Variable(position) for position, column in enumerate(used)})


def with_constants(tree: Tree, kind: Callable[[float], Constant]) -> Tree:
    """With every plain number made anew from its value, such as a `Literal`."""
    return rebuilt(tree, lambda _, node: kind(node.value) if is_plain_number(node) else node)


def is_plain_number(tree: Tree) -> TypeGuard[Constant]:
    """Whether it is the same in every row."""
    return isinstance(tree, Constant) and not isinstance(tree, GroupParameter)


def group_parameters(tree: Tree) -> list[GroupParameter]:
    """Each once, from left to right."""
    return list({node.name: node for node in nodes(tree) if isinstance(node, GroupParameter)}.values())


def further_values(tree: Tree) -> int:
    """How many more numbers it holds than it has leaves for, since some are each group's own."""
    return sum(max(len(each.values) - 1, 0) for each in group_parameters(tree))


def in_group(tree: Tree, group: int | None) -> Tree:
    """The plain formula of one group, or with None of the median values."""

    def plain(_: int, node: Tree) -> Tree:
        if not isinstance(node, GroupParameter):
            return node
        value = node.value if group is None or not node.values else node.values[group]
        return Parameter(value, node.name, node.bounds)

    return rebuilt(tree, plain)


def constants_of(tree: Tree) -> dict[int, Constant]:
    """By their places among `nodes(tree)`."""
    return {place: node for place, node in enumerate(nodes(tree)) if isinstance(node, Constant)}


def is_number(tree: Tree, value: float) -> bool:
    return is_plain_number(tree) and tree.value == value


def size(tree: Tree) -> int:
    return sum(1 for _ in nodes(tree))


def height(tree: Tree) -> int:
    """Of a leaf it is 1."""
    return fold(tree, lambda _, operands: 1 + max(operands, default=0))


def is_well_formed(tree: Tree, inputs: int) -> bool:
    """Whether a tree from outside has all its operands, and only columns that exist."""
    return all(
        len(node.operands) == node.operator.arity
        if isinstance(node, Call)
        else not isinstance(node, Variable | GroupParameter)
        or (type(node.column) is int and 0 <= node.column < inputs)
        for node in nodes(tree)
    )


def columns_used(tree: Tree) -> list[int]:
    return sorted({node.column for node in nodes(tree) if isinstance(node, Variable | GroupParameter)})


def evaluate(tree: Tree, x: np.ndarray) -> np.ndarray:
    """The formula's value on each row of `x` (inputs by rows), or NaN where it has none."""

    def value(node: Tree, operands: list[np.ndarray]) -> np.ndarray:
        match node:
            case GroupParameter():
                return node.of_groups(x[node.column])
            case Constant(number):
                return np.full(x.shape[1], number, dtype=np.float64)
            case Variable(column):
                return x[column]
            case Call(operator):
                return operator.value(np, *(operands * 2 if operator.arity == 1 else operands))

    with np.errstate(all="ignore"):
        result = fold(tree, value)
    return np.where(np.isfinite(result), result, np.nan)
