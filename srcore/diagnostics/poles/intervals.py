"""Interval arithmetic on many boxes at once.

An operator takes its extremes at the corners of its operands' ranges or at a turning point, so its bounds
come from the operator table's own `value`. Only turning points and poles are listed here.
"""

from dataclasses import dataclass
from math import pi

import numpy as np

from srcore.expressions.tree import Constant, Tree, Variable, call

Bounds = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class _Places:
    """Values of an operand: one, or one in every period."""

    first: float = 0.0
    period: float | None = None

    def within(self, bounds: Bounds) -> np.ndarray:
        low, high = bounds
        if self.period is None:
            return (low <= self.first) & (self.first <= high)
        return np.ceil((low - self.first) / self.period) <= np.floor((high - self.first) / self.period)


_TURNS = {
    "square": [_Places()],
    "abs": [_Places()],
    "pow": [_Places()],
    "sin": [_Places(pi / 2, 2 * pi), _Places(-pi / 2, 2 * pi)],
    "cos": [_Places(0, 2 * pi), _Places(pi, 2 * pi)],
}
"""Of the first operand."""
_POLES = {"div": _Places(), "inverse": _Places(), "tan": _Places(pi / 2, pi)}
"""Of the last operand."""


def bounds(tree: Tree, lows: np.ndarray, highs: np.ndarray) -> Bounds:
    """The least and greatest value in each box (inputs by boxes), or NaN if there may be none somewhere.

    They can be wider than the truth when an input occurs twice.
    """
    if isinstance(tree, Variable):
        return lows[tree.column], highs[tree.column]
    if isinstance(tree, Constant):
        return (np.full(lows.shape[1], tree.value, dtype=np.float64),) * 2
    if tree.operator.name == "mul" and tree.operands[0] == tree.operands[1]:
        return bounds(call("square", tree.operands[0]), lows, highs)
    operator, operands = tree.operator, [bounds(operand, lows, highs) for operand in tree.operands]
    first, last = operands[0], operands[-1]
    with np.errstate(all="ignore"):
        turns = [np.where(turn.within(first), turn.first, first[0]) for turn in _TURNS.get(operator.name, ())]
        values = np.array(
            [operator.value(np, a, b) for a in (*first, *turns) for b in last[: operator.arity]]
        )
        unsafe = ~np.isfinite(values).all(axis=0) | np.isnan(first[0] + last[0])
        if poles := _POLES.get(operator.name):
            unsafe |= poles.within(last)
    if operator.name == "pow":  # a negative base has a power only at whole exponents
        unsafe |= (first[0] < 0) & (last[0] < last[1])
    return np.where(unsafe, np.nan, values.min(axis=0)), np.where(unsafe, np.nan, values.max(axis=0))
