"""A weighted sum is as wild as its wildest part, so each must behave between the rows and beyond them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from srcore.expressions.tree import Call, Tree, call, evaluate, nodes
from srcore.kernels.constraints import AROUND_ROWS, Constraint, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import OVERSHOOT, surroundings, training_domain

LEVERAGE = 0.5
"""The most of a part's variance that may lie in one row."""


class Tameness:
    """A part keeps near its own range as a model does near the target's, whatever its weight."""

    def __init__(self, dataset: Dataset) -> None:
        self._rows, self._around = training_domain(dataset), surroundings(dataset)
        y = dataset.y[~dataset.held_out]
        allowed = float((self._around.limits[1] - y.max()) / np.ptp(y)) if np.ptp(y) else 0.0
        # Where the target soars, a part may too. It gets half of the room, since parts add up.
        self._overshoot = max(OVERSHOOT, allowed / 2)

    def holds(self, shape: Tree, values: np.ndarray) -> bool:
        """`values` are the shape's on training rows, and must vary."""
        squares = ((values - values.mean()) / np.ptp(values)) ** 2
        if squares.max() > max(LEVERAGE, 10 / len(values)) * squares.sum():
            return False
        # A factor that is mostly zero, such as a switch, would hide a steep part from the probes.
        for part in dict.fromkeys([shape, *_steep_parts(shape)]):
            seen = values if part is shape else evaluate(part, self._rows.points)
            low, high = float(seen.min()), float(seen.max())
            room = self._overshoot * (high - low) or np.inf
            if violation(part, replace(self._around, limits=(low - room, high + room)), AROUND_ROWS):
                return False
        return not violation(shape, self._rows, Constraint.NO_POLE)


def _steep_parts(shape: Tree) -> Iterator[Tree]:
    for node in nodes(shape):
        if isinstance(node, Call) and node.operator.poles:
            yield call("inverse", node.operands[1]) if node.operator.name == "div" else node
