"""A sum is as wild as its wildest part, so each must be seen to behave between the rows and beyond them."""

from collections.abc import Iterator

import numpy as np

from srcore.expressions.tree import Call, Tree, call, evaluate, nodes
from srcore.kernels.constraints import Constraint, violation
from srcore.problem.domain import Domain

PROBES = 1200
BEYOND = 0.15
"""How far probes go past a row, as a share of the way to another."""
OUTSIDE = 0.03
"""How far they leave an input's range, as a share of it. More would bar steep laws, such as x**7."""
OVERSHOOT = 1.5
"""How far a part may leave the range of its values on the rows, in such ranges."""
LEVERAGE = 0.5
"""The most of a part's variance that may lie in one row."""
NUDGE = 0.01
ROUGHNESS = 0.25
"""The most that a nudge may change a part, in its deviations. A sine of some dozen periods reaches this."""


def probes(x: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Points on lines through pairs of rows, which keeps inputs that move together in step.

    The second half are the first, nudged along their lines. An input keeps its sign,
    and a switch stays 0 or 1.
    """
    near, far = random.integers(x.shape[1], size=(2, PROBES))
    shares = random.uniform(-BEYOND, 0.5, PROBES)
    extremes = np.resize(np.concatenate([x.argmin(axis=1), x.argmax(axis=1)]), PROBES // 4)
    near[: len(extremes)], shares[: len(extremes)] = extremes, -BEYOND
    near, far, shares = np.tile(near, 2), np.tile(far, 2), np.concatenate([shares, shares + NUDGE])
    points = x[:, near] + shares * (x[:, far] - x[:, near])
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    margin = OUTSIDE * (high - low)
    lowest = low - np.where(low >= 0, np.minimum(margin, BEYOND * low), margin)
    highest = high + np.where(high <= 0, np.minimum(margin, -BEYOND * high), margin)
    points = points.clip(lowest, highest)
    return np.where(((x == 0) | (x == 1)).all(axis=1, keepdims=True), x[:, near], points)


def is_tame(shape: Tree, x: np.ndarray, values: np.ndarray, points: np.ndarray) -> bool:
    """`values` are the shape's on the training rows `x`."""
    with np.errstate(all="ignore"):
        low, high = values.min(), values.max()
        if not 1e-9 * max(abs(low), abs(high), 1e-140) < high - low < 1e140:
            return False
        squares = ((values - values.mean()) / (high - low)) ** 2
        if squares.max() > max(LEVERAGE, 10 / len(values)) * squares.sum():
            return False
        probed = evaluate(shape, points)
        roughness = np.abs(probed[:PROBES] - probed[PROBES:]).mean() / values.std()
        if not (roughness <= ROUGHNESS and _stays_near(values, probed)):
            return False
        # A factor that is mostly zero, such as a switch, would hide a steep part from the probes.
        return all(
            _stays_near(evaluate(part, x), evaluate(part, points))
            and not violation(part, Domain(points), Constraint.NO_POLE)
            for part in _steep_parts(shape)
        )


def _stays_near(values: np.ndarray, probed: np.ndarray) -> bool:
    low, high = values.min(), values.max()
    return bool((np.abs(probed - (low + high) / 2) <= (0.5 + OVERSHOOT) * (high - low)).all())


def _steep_parts(shape: Tree) -> Iterator[Tree]:
    for node in nodes(shape):
        if isinstance(node, Call) and node.operator.poles:
            yield call("inverse", node.operands[1]) if node.operator.name == "div" else node
