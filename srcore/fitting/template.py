"""A formula whose parameters are open, to be fitted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, GroupParameter, Parameter, Tree, Variable, rebuilt


@dataclass(frozen=True)
class Template:
    tree: Tree
    """Parameter K is the variable `inputs + K`. It may occur more than once.

    Moving one that has a value for each group moves all those values alike.
    """
    inputs: int
    parameters: tuple[Parameter, ...]

    @classmethod
    def of(cls, tree: Tree, inputs: int, held: Collection[int] = ()) -> Self:
        """Every parameter is open, but for those at the `held` places among `nodes(tree)`."""
        parameters: list[Parameter] = []

        def opened(place: int, node: Tree) -> Tree:
            if not isinstance(node, Parameter) or place in held:
                return node
            if node.name and node in parameters:
                return Variable(inputs + parameters.index(node))
            parameters.append(node)
            return Variable(inputs + len(parameters) - 1)

        return cls(rebuilt(tree, opened), inputs, tuple(parameters))

    @classmethod
    def typed(cls, text: str, columns: Sequence[str]) -> Self:
        """Every name that is not a column, a function or `pi` is a parameter."""
        return cls.of(parse(text, columns, lambda name: Parameter(1.0, name)), len(columns))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.parameters)

    @property
    def values(self) -> np.ndarray:
        return np.array([parameter.value for parameter in self.parameters])

    @property
    def bounds(self) -> np.ndarray:
        """The lows and the highs."""
        return np.reshape([parameter.bounds for parameter in self.parameters], (-1, 2)).T

    def filled(self, values: Sequence[float] | np.ndarray) -> Tree:
        def fill(_: int, node: Tree) -> Tree:
            number = self.number_of(node)
            if number is None:
                return node
            parameter, value = self.parameters[number], float(values[number])
            if isinstance(parameter, GroupParameter) and value != parameter.value:
                moved = np.add(parameter.values, value - parameter.value)
                return replace(parameter, value=value, values=tuple(moved.tolist()))
            return replace(parameter, value=value)

        return rebuilt(self.tree, fill)

    def number_of(self, node: Tree) -> int | None:
        """Which open parameter a node is, if it is one."""
        if isinstance(node, Variable) and node.column >= self.inputs:
            return node.column - self.inputs
        return None

    def linear(self) -> list[int]:
        """Parameters in which, taken together, the formula is linear."""
        chosen: set[int] = set()
        for number in range(len(self.parameters)):
            if self._degree(self.tree, chosen | {number}) <= 1:
                chosen.add(number)
        return sorted(chosen)

    def _degree(self, node: Tree, chosen: set[int]) -> int:
        """0 without the chosen parameters, 1 if linear in them, and more otherwise."""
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
