"""A sum is as wild as its wildest part, so each must be seen to behave between the rows and beyond them."""

import numpy as np

from srcore.formulas.tree import Tree, evaluate

PROBES = 2000
BEYOND = 0.15
"""How far probes go past a row, as a share of the way to another."""
OVERSHOOT = 1.0
"""How far a part may leave the range of its values on the rows, in such ranges."""
LEVERAGE = 0.5
"""The most of a part's variance that may lie in one row."""


def probes(x: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Points on lines through pairs of rows, which keeps inputs that move together in step.

    An input keeps its sign if it has only one, and a switch stays 0 or 1.
    """
    near, far = random.integers(x.shape[1], size=(2, PROBES))
    shares = random.uniform(-BEYOND, 0.5, PROBES)
    extremes = np.resize(np.concatenate([x.argmin(axis=1), x.argmax(axis=1)]), PROBES // 4)
    near[: len(extremes)], shares[: len(extremes)] = extremes, -BEYOND
    points = x[:, near] + shares * (x[:, far] - x[:, near])
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    points = points.clip(np.where(low >= 0, low * 0.7, -np.inf), np.where(high <= 0, high * 0.7, np.inf))
    return np.where(((x == 0) | (x == 1)).all(axis=1, keepdims=True), x[:, near], points)


def is_tame(shape: Tree, values: np.ndarray, points: np.ndarray) -> bool:
    """`values` are the shape's on training rows."""
    with np.errstate(all="ignore"):
        low, high = values.min(), values.max()
        if not 1e-9 * max(abs(low), abs(high), 1e-140) < high - low < 1e140:
            return False
        squares = ((values - values.mean()) / (high - low)) ** 2
        if squares.max() > max(LEVERAGE, 10 / len(values)) * squares.sum():
            return False
        return bool(
            (np.abs(evaluate(shape, points) - (low + high) / 2) <= (0.5 + OVERSHOOT) * (high - low)).all()
        )
