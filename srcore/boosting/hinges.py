"""Terms that need no search: a part of the sum times a hinge, as in MARS (Friedman, 1991).

They bend a sum where it misses, and beyond the rows they go straight on.
"""

from collections.abc import Sequence

import numpy as np

from srcore.boosting.sums import Part, Term
from srcore.expressions.algebra import ZERO
from srcore.expressions.tree import Parameter, Tree, Variable, call, evaluate, height, size
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings

KNOTS = 5
MOST_PARTS = 24
OFFERED = 24


def hinge_terms(
    parts: Sequence[Part], gradient: Dataset, settings: Settings, random: np.random.Generator
) -> list[Term]:
    """Those that follow the gradient best, within the settings' operators and limits."""
    sides = [name for name in ("max", "min") if name in settings.operators]
    if not sides:
        return []
    inputs = [*map(Variable, range(len(gradient.x)))]
    shapes = _some(inputs, random) + _some([p.shape for p in parts if p.shape not in inputs], random)
    values = np.array([evaluate(shape, gradient.x) for shape in shapes])
    scales = np.abs(values).max(axis=1, keepdims=True).clip(min=1e-300)
    shares = (np.arange(KNOTS) + random.uniform(0.2, 0.8)) / KNOTS
    knots = np.quantile(values, shares, axis=1, method="nearest").T
    past = (values[:, None] - knots[..., None]) / scales[..., None]
    hinges = np.array([past.clip(min=0) if side == "max" else past.clip(max=0) for side in sides])
    factors = np.vstack([np.ones(len(gradient.y)), values / scales])
    slopes, gains = _fits(factors, hinges.reshape(-1, len(gradient.y)), gradient)
    sizes = np.array([size(shape) for shape in shapes])
    sizes = np.add.outer(np.r_[0, sizes + 1], np.tile(np.repeat(sizes + 4, KNOTS), len(sides)))
    gains[sizes + 2 > settings.max_size] = 0
    # Each factor offers one hinge, since its next best mostly differs only in the knot.
    merits = gains / np.sqrt(sizes)
    terms: list[Term] = []
    for row in np.argsort(-merits.max(axis=1))[:OFFERED].tolist():
        column = int(merits[row].argmax())
        side, at, knot = np.unravel_index(column, hinges.shape[:3])
        shape = call(sides[side], call("sub", shapes[at], Parameter(float(knots[at, knot]))), ZERO)
        shape = call("mul", shapes[row - 1], shape) if row else shape
        weight = float(slopes[row, column]) / scales[at].item() / (scales[row - 1].item() if row else 1)
        if gains[row, column] > 0 and height(shape) < settings.max_height:
            terms.append((Part(weight, shape),))
    return terms


def _some(shapes: Sequence[Tree], random: np.random.Generator) -> list[Tree]:
    return [shapes[at] for at in random.permutation(len(shapes))[:MOST_PARTS]]


def _fits(factors: np.ndarray, hinges: np.ndarray, gradient: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """For each factor times each hinge, the slope of the gradient on it, and how much that explains."""
    weights, unit = gradient.weights / gradient.weights.sum(), np.abs(gradient.y).max() or 1.0
    target = gradient.y / unit - weights @ (gradient.y / unit)
    weighted = factors * weights
    squares = (weighted * factors) @ (hinges**2).T
    variances = squares - (weighted @ hinges.T) ** 2
    covariances = (weighted * target) @ hinges.T
    slopes = covariances / np.where(variances > 1e-9 * squares, variances, np.inf)
    return slopes * unit, slopes * covariances
