"""A formula whose constants are still open."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, Constant, Tree, Variable, nodes


@dataclass(frozen=True)
class Template:
    tree: Tree
    """Open constant K is the variable `inputs + K`. It may occur more than once."""
    inputs: int
    names: tuple[str, ...]

    @classmethod
    def typed(cls, text: str, columns: Sequence[str]) -> Self:
        """Every name that is not a column, a function or `pi` is open."""
        names: dict[str, int] = {}
        tree = parse(text, columns, lambda name: Variable(len(columns) + names.setdefault(name, len(names))))
        return cls(tree, len(columns), tuple(names))

    @classmethod
    def opened(cls, tree: Tree, inputs: int, places: Collection[int]) -> Self:
        """The constants at these places among `nodes(tree)` are open, in that order."""
        numbers = {place: number for number, place in enumerate(sorted(places))}
        tree = rebuilt(tree, lambda at, node: Variable(inputs + numbers[at]) if at in numbers else node)
        return cls(tree, inputs, tuple(f"c{number + 1}" for number in numbers.values()))

    @classmethod
    def tied(
        cls, tree: Tree, inputs: int, constants: Mapping[int, float]
    ) -> tuple[Self, np.ndarray, list[int]]:
        """Like `opened`, but a fitted value that stands in several places stays one constant.

        Also gives the open constants' values, and which of them stands at each place.
        """
        firsts: dict[float, int] = {}
        leaders = [
            firsts.setdefault(value, at) if looks_fitted(value) else at for at, value in constants.items()
        ]
        distinct = sorted(set(leaders))
        numbers = dict(zip(constants, map(distinct.index, leaders), strict=True))
        tree = rebuilt(tree, lambda at, node: Variable(inputs + numbers[at]) if at in numbers else node)
        template = cls(tree, inputs, tuple(f"c{number + 1}" for number in range(len(distinct))))
        return template, np.array([constants[at] for at in distinct]), [*numbers.values()]

    def filled(self, values: Sequence[float] | np.ndarray) -> Tree:
        def fill(_: int, node: Tree) -> Tree:
            number = self.number_of(node)
            return node if number is None else Constant(float(values[number]))

        return rebuilt(self.tree, fill)

    def number_of(self, node: Tree) -> int | None:
        """Which open constant a node is, if it is one."""
        if isinstance(node, Variable) and node.column >= self.inputs:
            return node.column - self.inputs
        return None

    def linear(self) -> list[int]:
        """Open constants in which, taken together, the formula is linear."""
        chosen: set[int] = set()
        for number in range(len(self.names)):
            if self._degree(self.tree, chosen | {number}) <= 1:
                chosen.add(number)
        return sorted(chosen)

    def _degree(self, node: Tree, chosen: set[int]) -> int:
        """0 without the chosen constants, 1 if linear in them, and more otherwise."""
        if not isinstance(node, Call):
            return int(self.number_of(node) in chosen)
        degrees = [self._degree(operand, chosen) for operand in node.operands]
        match node.operator.name:
            case "add" | "sub" | "neg":
                return max(degrees)
            case "mul":
                return sum(degrees)
            case "div" if not degrees[1]:
                return degrees[0]
        return 2 * any(degrees)


def looks_fitted(value: float) -> bool:
    """Whether a number has so many digits that it cannot turn up twice by chance."""
    return value != float(f"{value:.6g}") and abs(value) != math.pi


def constants_of(tree: Tree, fixed: Collection[int] = ()) -> dict[int, float]:
    """The values of the constants that are not fixed, by their places among `nodes(tree)`."""
    return {
        place: node.value
        for place, node in enumerate(nodes(tree))
        if isinstance(node, Constant) and place not in fixed
    }


def rebuilt(tree: Tree, change: Callable[[int, Tree], Tree]) -> Tree:
    """With each node changed, given its place among `nodes(tree)`. Its operands are changed first."""
    places = count()

    def visit(node: Tree) -> Tree:
        if isinstance(node, Call):
            node = Call(node.operator, tuple(map(visit, node.operands)))
        return change(next(places), node)

    return visit(tree)
