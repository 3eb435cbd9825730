"""How a formula responds to each input while the others are held."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from srcore.diagnostics.factors import Factor, distances, points
from srcore.errors import UserError
from srcore.expressions.derivatives import derivative
from srcore.expressions.tree import Tree, evaluate
from srcore.kernels.constraints import Constraint, violation
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain
from srcore.problem.rows import some_rows, spread, subset, training_sample

BEYOND = 0.2
"""How far curves run past the data on each side, as a share of its range."""
_CURVE_POINTS = 281
_SURFACE_POINTS = 57
_DRAWN_POINTS = 1500
_NEAR_SHARE = 0.1
_DRAWS = 48
_VARIED_ROWS = 400


@dataclass(frozen=True)
class Window:
    """The stretch of an input that a curve covers. An open end lies a little past the data."""

    low: float | None = None
    high: float | None = None
    logarithmic: bool = False

    def sweep(self, factor: Factor, count: int) -> np.ndarray:
        low = factor.low if self.low is None else self.low
        high = factor.high if self.high is None else self.high
        if low >= high and (self.low, self.high) != (None, None):
            raise UserError(f"The range of {factor.name} must run from a lower number to a higher one.")
        if self.logarithmic and low <= 0:
            raise UserError(f"For a log axis, type a lowest value of {factor.name} that is above 0.")
        shares = np.linspace(-BEYOND * (self.low is None), 1 + BEYOND * (self.high is None), count)
        if self.logarithmic:
            return np.exp(np.log(low) + shares * (np.log(high) - np.log(low)))
        return low + shares * (high - low or abs(low) or 1)


@dataclass(frozen=True, eq=False)
class Curve:
    factor: Factor
    x: np.ndarray
    y: np.ndarray
    poles: np.ndarray
    """Values of `x`, in order."""
    held: float
    at_rows: np.ndarray
    near: np.ndarray
    """True for the rows whose other inputs are closest to the held ones: the curve should follow these."""
    band: tuple[np.ndarray, np.ndarray] | None = None
    """The lowest and the highest member of an ensemble."""
    window: Window = Window()
    rivals: tuple[np.ndarray, ...] = ()
    """The curves of other formulas."""


@dataclass(frozen=True, eq=False)
class Response:
    rows: Dataset
    curves: list[Curve]
    predicted: float
    """With every input at its held value."""


@dataclass(frozen=True, eq=False)
class Surface:
    factors: tuple[Factor, Factor]
    x: np.ndarray
    y: np.ndarray
    z: np.ndarray
    """By y, then by x."""
    rows: Dataset


@dataclass(frozen=True)
class Sensitivity:
    factor: Factor
    derivative: Tree | None
    """None for a category."""
    size: float
    """The standard deviation of a row's prediction if this input alone were drawn anew from the rows.

    It is averaged over rows, and given in standard deviations of the target.
    """
    rising: float | None
    falling: float | None
    """Shares of the rows."""


def response_of(
    tree: Tree,
    dataset: Dataset,
    factors: Sequence[Factor],
    held: Mapping[str, float],
    members: Sequence[Tree] = (),
    windows: Mapping[str, Window] | None = None,
) -> Response:
    """`factors` are those that the formula uses, and `held` and `windows` go by their keys.

    If the tree is the median of `members`, each curve has their band. A member's pole shows in that.
    """
    rows = _drawn_rows(dataset, max(_DRAWN_POINTS // max(len(factors), 2), 150))
    curves = []
    for factor in factors:
        window = (windows or {}).get(factor.key, Window(logarithmic=factor.logarithmic))
        x = _sweep(factor, _CURVE_POINTS, window)
        path = points(factors, {**held, factor.key: x}, len(x))
        poles = np.array([] if factor.levels or members else _poles_along(tree, path, factor.columns[0]))
        away = distances([other for other in factors if other != factor], held, rows.x)
        near = away <= np.quantile(away, _NEAR_SHARE, method="higher")
        for other in (each for each in factors if each.numbered and each != factor):
            near &= other.read(rows.x) == held.get(
                other.key, other.typical
            )  # another group has another curve
        value = held.get(factor.key, factor.typical)
        values = np.array([evaluate(member, path) for member in members])
        band = (values.min(axis=0), values.max(axis=0)) if members else None
        y = evaluate(tree, path)
        curves.append(Curve(factor, x, y, poles, value, factor.read(rows.x), near, band, window))
    return Response(rows, curves, float(evaluate(tree, points(factors, held))[0]))


def with_rivals(
    response: Response, rivals: Sequence[Tree], factors: Sequence[Factor], held: Mapping[str, float]
) -> Response:
    """`factors` are all the run's, since a rival may use others."""

    def beside(curve: Curve) -> Curve:
        path = points(factors, {**held, curve.factor.key: curve.x}, len(curve.x))
        return replace(curve, rivals=tuple(evaluate(rival, path) for rival in rivals))

    return replace(response, curves=list(map(beside, response.curves)))


def _poles_along(tree: Tree, path: np.ndarray, column: int) -> list[float]:
    """In order, on a path along which one input rises."""
    pole = violation(tree, Domain(path), Constraint.NO_POLE) if path.shape[1] > 1 else None
    if pole is None or column not in pole.place:
        return []
    cut = np.searchsorted(path[column], pole.place[column]).clip(1, path.shape[1] - 1)
    before, after = (_poles_along(tree, part, column) for part in np.hsplit(path, [cut]))
    return [*before, pole.place[column], *after]


def around_the_curves(response: Response, tree: Tree) -> Response:
    """With the formula taken away from the curves, the bands and the rows. A narrow band then has room."""
    curves = [
        replace(each, y=0 * each.y, band=each.band and (each.band[0] - each.y, each.band[1] - each.y))
        for each in response.curves
    ]
    residuals = response.rows.y - evaluate(tree, response.rows.x)
    return Response(replace(response.rows, y=residuals, target="difference"), curves, 0 * response.predicted)


def surface_of(
    tree: Tree,
    dataset: Dataset,
    factors: Sequence[Factor],
    held: Mapping[str, float],
    pair: tuple[Factor, Factor],
) -> Surface:
    x, y = (_sweep(factor, _SURFACE_POINTS, Window(logarithmic=factor.logarithmic)) for factor in pair)
    grid = {factor.key: values.ravel() for factor, values in zip(pair, np.meshgrid(x, y), strict=True)}
    z = evaluate(tree, points(factors, {**held, **grid}, len(x) * len(y))).reshape(len(y), len(x))
    return Surface(pair, x, y, z, _drawn_rows(dataset, _DRAWN_POINTS // 3))


def sensitivities(tree: Tree, dataset: Dataset, factors: Sequence[Factor]) -> list[Sensitivity]:
    sample = training_sample(dataset)
    found = []
    for factor in factors:
        size = _variation(tree, sample, factor, factors)
        if factor.levels:
            found.append(Sensitivity(factor, None, size, None, None))
            continue
        slope = derivative(tree, factor.columns[0])
        signs = np.sign(evaluate(slope, sample.x))
        rising, falling = (_mean(np.maximum(sign * signs, 0), sample.weights) for sign in (1, -1))
        found.append(Sensitivity(factor, slope, size, rising, falling))
    return found


def _variation(tree: Tree, sample: Dataset, factor: Factor, factors: Sequence[Factor]) -> float:
    values = factor.read(sample.x)
    draws, positions = np.unique(values, return_inverse=True)
    shares: np.ndarray = np.bincount(positions, sample.weights)
    if len(draws) > _DRAWS and not factor.levels:
        steps = (np.arange(_DRAWS) + 0.5) / _DRAWS
        draws, shares = (
            np.quantile(values, steps, weights=sample.weights, method="inverted_cdf"),
            np.ones(_DRAWS),
        )
    rows = _drawn_rows(sample, _VARIED_ROWS)
    grid = {each.key: np.tile(each.read(rows.x), len(draws)) for each in factors}
    grid[factor.key] = np.repeat(draws, len(rows.y))
    outcomes = evaluate(tree, points(factors, grid, len(draws) * len(rows.y))).reshape(len(draws), -1)
    known = np.isfinite(outcomes) * shares[:, None]
    with np.errstate(all="ignore"):
        outcomes = np.nan_to_num(outcomes / (spread(sample.y, sample.weights) or 1))
        known /= known.sum(axis=0)
        deviations = outcomes - (known * outcomes).sum(axis=0)
        return _mean(np.sqrt((known * deviations**2).sum(axis=0)), rows.weights)


def _mean(values: np.ndarray, weights: np.ndarray) -> float:
    known = np.isfinite(values)
    return float(np.average(values[known], weights=weights[known])) if known.any() else 0.0


def _drawn_rows(dataset: Dataset, most: int) -> Dataset:
    return subset(dataset, some_rows(len(dataset.y), most))


def _sweep(factor: Factor, count: int, window: Window) -> np.ndarray:
    return np.arange(len(factor.levels), dtype=float) if factor.levels else window.sweep(factor, count)
