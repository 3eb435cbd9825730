"""Where a loss has no useful gradient, CMA-ES moves a model's constants."""

from collections.abc import Callable, Iterator
from typing import TypeGuard

import numpy as np

from srcore.expressions.tree import Call, Constant, Tree, evaluate, nodes
from srcore.fitting.cma import least_by_cma

EVALUATIONS = 320
FIRST_STEP = 0.15
"""As a share of how far the fit misses."""


def polished(
    tree: Tree, x: np.ndarray, error_of: Callable[[np.ndarray], float], miss: float, seed: int
) -> Tree:
    """The tree with the best constants tried, its own among them. `miss` is in the units of its values."""
    start = np.array([node.value for node in nodes(tree) if _is_free(node)])

    def predictions(constants: np.ndarray) -> np.ndarray:
        return evaluate(_with_constants(tree, iter(constants.tolist())), x)

    axes = _axes(predictions, start) * miss * FIRST_STEP
    best = least_by_cma(lambda constants: error_of(predictions(constants)), start, axes, EVALUATIONS, seed)
    return _with_constants(tree, iter(best.tolist()))


def _is_free(node: Tree) -> TypeGuard[Constant]:
    """Whole and half numbers are part of a tidy formula's form."""
    return isinstance(node, Constant) and (not (2 * node.value).is_integer() or abs(node.value) > 1e6)


def _with_constants(tree: Tree, constants: Iterator[float]) -> Tree:
    if isinstance(tree, Call):
        return Call(tree.operator, tuple(_with_constants(operand, constants) for operand in tree.operands))
    return Constant(next(constants)) if _is_free(tree) else tree


def _axes(predictions: Callable[[np.ndarray], np.ndarray], start: np.ndarray) -> np.ndarray:
    """Moves of the constants that each change the predictions by 1, and independently.

    Fitted constants are so correlated that CMA-ES would spend all its evaluations on learning that.
    """
    if not start.size:
        return np.empty((0, 0))
    nudges, centre = np.diag(1e-6 * start), predictions(start)
    changes = np.nan_to_num([predictions(start + nudge) - centre for nudge in nudges])
    directions, lengths, _ = np.linalg.svd(changes / np.sqrt(len(centre)), full_matrices=False)
    kept = lengths > 1e-6 * lengths[0]
    return nudges @ directions[:, kept] / lengths[kept]
