"""A system of differential equations, and the names of what it relates."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from srcore.expressions.tree import Constant, Tree, Variable
from srcore.tables.headings import split_heading


@dataclass(frozen=True)
class Names:
    time: str
    measured: tuple[str, ...]
    velocities: tuple[str, ...] = ()
    """In equations of the second order, the rate of each measured column. It is a state of its own."""
    drivers: tuple[str, ...] = ()
    """Known at all times. The time itself may be one."""

    @property
    def order(self) -> int:
        return 2 if self.velocities else 1

    @property
    def states(self) -> tuple[str, ...]:
        return self.measured + self.velocities

    @property
    def inputs(self) -> tuple[str, ...]:
        """What the variables of a formula stand for."""
        return self.states + self.drivers

    @property
    def clock(self) -> int | None:
        """The place of the time among the drivers."""
        return self.drivers.index(self.time) if self.time in self.drivers else None

    def rates(self, found: Sequence[Tree]) -> tuple[Tree, ...]:
        """One for each state, from one formula for each measured column."""
        return (*(Variable(len(self.measured) + at) for at in range(len(self.velocities))), *found)


def made_name(column: str, ending: str, taken: Collection[str]) -> str:
    """Such as `Height_rate` for `Height (m)`."""
    name = "_".join([*split_heading(column).label.split(), ending])
    return next(each for each in (name + "_" * extra for extra in count()) if each not in taken)


def function_of(tree: Tree) -> Callable[[Sequence[Any]], Any]:
    """From the value of each variable to the formula's. It walks the tree once, and not at every step."""
    if isinstance(tree, Constant):
        number = np.float64(tree.value)
        return lambda _: number
    if isinstance(tree, Variable):
        return itemgetter(tree.column)
    value, first = tree.operator.value, function_of(tree.operands[0])
    if tree.operator.arity == 1:
        return lambda inputs: value(np, first(inputs), None)
    last = function_of(tree.operands[1])
    return lambda inputs: value(np, first(inputs), last(inputs))
