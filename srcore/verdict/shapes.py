"""Naming a model's shape, however its formula is written.

Each known curve obeys a relation between x, y and the slope that is linear in a few numbers, as
`y' = k*y + c` is for an exponential. Least squares gives those, and so the curve. It is named only if it is
the model to rounding, far outside the rows too, where any look-alike parts from it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from srcore.expressions.tree import Parameter, Tree, columns_used, evaluate, group_parameters, renumbered
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset
from srcore.verdict.record import Shape
from srcore.verdict.wording import number, place

_POINTS = 400
_FAR = np.array([-10, -3, -1, -0.3, -0.1, 1.1, 1.3, 2, 4, 11])
"""In lengths of the input's range, from its low end."""
_ROUNDING = 1e-7
_PLACES = ("centre", "midpoint", "vertex", "knot", "threshold", "origin", "pole")
"""The parameters that are values of the input."""
_EXPONENT_OF = "exponent of "
_NOTES = {"Gaussian": " (σ)", "Lorentzian": " (half, at half height)"}
Basis = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class _Curve:
    tree: Tree
    """Of the input at position 0."""
    x: np.ndarray
    """Rising, and within the rows' range."""
    y: np.ndarray
    slope: np.ndarray

    def at(self, x: np.ndarray) -> np.ndarray:
        return evaluate(self.tree, x[None])

    @property
    def middle(self) -> float:
        return self.x[len(self.x) // 2]

    def weights_of(self, *bases: Basis) -> list[float] | None:
        """An offset and a weight for each basis, if the model is their sum."""
        offset, *weights = _solved(self.y, 1, *(basis(self.x) for basis in bases))
        x = np.r_[self.x, self.x[0] + _FAR * np.ptp(self.x)]
        y, fitted = (
            self.at(x),
            offset + sum(each * basis(x) for each, basis in zip(weights, bases, strict=True)),
        )
        within = np.abs(y - fitted) <= _ROUNDING * (np.ptp(self.y) + np.abs(y - self.y[0]))
        is_open = ~np.isfinite(y - fitted) & (np.arange(len(x)) >= len(self.x))
        return [self.snapped(offset), *weights] if (within | is_open).all() else None

    def snapped(self, level: float) -> float:
        """0 for a value of y that is only rounding."""
        return (
            0.0
            if abs(level) < 1e-3 * _ROUNDING * np.ptp(self.y) + _ROUNDING * np.abs(self.y).min()
            else level
        )

    def placed(self, x: float) -> float:
        return 0.0 if abs(x) < _ROUNDING * np.ptp(self.x) else x


def shape_of(tree: Tree, dataset: Dataset) -> Shape | None:
    if group_parameters(tree):
        return None
    used = columns_used(tree)
    with np.errstate(all="ignore"):
        if len(used) != 1:
            return _product_of_powers(tree, dataset) if used else None
        curve = _curve(renumbered(tree, used), dataset.x[used[0]])
        shapes = (recognise(curve) for recognise in _SHAPES) if curve else ()
        return next(
            (each for each in shapes if each and np.isfinite([*each.parameters.values()]).all()), None
        )


def described(shape: Shape, span: float) -> str:
    """Such as "logistic: ceiling 12, midpoint 3.1". `span` is the length of the input's range."""
    notes = {"width": _NOTES.get(shape.name.split()[0], "")}
    values = (
        f"{name.removeprefix(_EXPONENT_OF)} to the power {number(value)}"
        if name.startswith(_EXPONENT_OF)
        else f"{name} {place(value, span) if name in _PLACES else number(value)}{notes.get(name, '')}"
        for name, value in shape.parameters.items()
    )
    return f"{shape.name}: {', '.join(values)}"


def _curve(tree: Tree, seen: np.ndarray) -> _Curve | None:
    """The points crowd where the rows do. Their odd spacing keeps a wave from looking like a slower one."""
    shares = np.sort(np.arange(1, _POINTS + 1) * (5**0.5 - 1) / 2 % 1)
    levels = np.unique(seen)
    if len(levels) < 3:
        return None
    x = np.union1d(np.quantile(levels, shares), levels[0] + shares * np.ptp(levels))
    y, slopes = values_and_jacobian(Template(tree, 0, (Parameter(0.0),)), np.empty((0, 1)), x[:, None])
    is_varied = np.isfinite(y).all() and np.ptp(y) > 0
    return _Curve(tree, x, y[:, 0], slopes[:, 0, 0]) if is_varied else None


def _solved(target: np.ndarray, *columns: np.ndarray | float) -> np.ndarray:
    """The weights of the columns, by least squares. NaN if a value is missing."""
    design = np.array(np.broadcast_arrays(target, *columns)).T
    scales = np.abs(design).max(axis=0)
    if not np.isfinite(scales).all():
        return np.full(len(columns), np.nan)
    scales[scales == 0] = 1
    design = design / scales
    return np.linalg.lstsq(design[:, 1:], design[:, 0])[0] * scales[0] / scales[1:]


def _shape(name: str, parameters: dict[str, float], **unless_zero: float) -> Shape:
    given = parameters | {key: value for key, value in unless_zero.items() if value}
    return Shape(name, {key: float(value) for key, value in given.items()})


def _line(curve: _Curve) -> Shape | None:
    if not (found := curve.weights_of(lambda x: x - curve.middle)):
        return None
    return _shape("line", {"slope": found[1]}, intercept=curve.snapped(found[0] - found[1] * curve.middle))


def _parabola(curve: _Curve) -> Shape | None:
    slope, bend = _solved(curve.slope, 1, curve.x - curve.middle)
    vertex = curve.middle - slope / bend
    if not (found := curve.weights_of(lambda x: (x - vertex) ** 2)):
        return None
    extreme = "minimum" if found[1] > 0 else "maximum"
    return _shape("parabola", {"vertex": curve.placed(vertex), extreme: found[0], "scale": found[1]})


def _power(curve: _Curve) -> Shape | None:
    """(x - origin)*y' = exponent*y + c. An exponent of 0 is a logarithm, and one of -1 a hyperbola."""
    shift, exponent, _ = _solved((curve.x - curve.middle) * curve.slope, curve.slope, curve.y - curve.y[0], 1)
    origin = curve.placed(curve.middle + shift)
    if abs(exponent) < _ROUNDING:
        found = curve.weights_of(lambda x: np.log(x - origin))
        return _shape("logarithm", {"scale": found[1]}, origin=origin, offset=found[0]) if found else None
    if origin and abs(exponent + 1) < _ROUNDING:
        return _hyperbola(curve, origin)
    if origin and abs(exponent - 2) < _ROUNDING:
        return None
    if not (found := curve.weights_of(lambda x: (x - origin) ** exponent)):
        return None
    return _shape("power law", {"exponent": exponent, "scale": found[1]}, origin=origin, offset=found[0])


def _hyperbola(curve: _Curve, pole: float) -> Shape | None:
    if not (found := curve.weights_of(lambda x: 1 / (x - pole))):
        return None
    limit, scale = found
    if not (pole < 0 <= curve.x[0] and scale < 0):
        return _shape("hyperbola", {"limit": limit, "pole": pole, "scale": scale})
    start = curve.snapped(limit - scale / pole)
    name = "saturation" if start else "saturation (Michaelis–Menten)"
    return _shape(name, {"ceiling": limit, "half-way at": -pole}, start=start)


def _exponential(curve: _Curve) -> Shape | None:
    """y' = rate*y + c."""
    rate = _solved(curve.slope, curve.y - curve.y[0], 1)[0]
    steepest = curve.x[-1 if rate > 0 else 0]
    if not (found := curve.weights_of(lambda x: np.exp(rate * (x - steepest)))):
        return None
    (level, scale), doubling = found, np.log(2) / abs(rate)
    if rate > 0:
        name = "exponential growth" if scale > 0 else "exponential fall"
        return _shape(name, {"rate": rate, "doubling every": doubling}, offset=level)
    if scale > 0:
        return _shape("exponential decay", {"rate": -rate, "half-life": doubling}, floor=level)
    return _shape("exponential approach", {"ceiling": level, "rate": -rate, "half-life": doubling})


def _sigmoid(curve: _Curve, along: Basis, slope: np.ndarray) -> tuple[float, float, float, float] | None:
    """The floor, ceiling, midpoint and rate of a logistic in `along(x)`. Its slope is a parabola in y."""
    base, span = curve.y.min(), np.ptp(curve.y)
    y = (curve.y - base) / span
    constant, linear, square = _solved(slope / span, 1, y, y * y)
    half_way, reach = -linear / (2 * square), np.sqrt(linear**2 - 4 * square * constant) / abs(2 * square)
    rate, at = -2 * square * reach, np.abs(y - half_way).argmin()
    midpoint = along(curve.x)[at] - 2 * np.arctanh((y[at] - half_way) / reach) / rate
    found = curve.weights_of(lambda x: 1 / (1 + np.exp(rate * (midpoint - along(x)))))
    return (found[0], curve.snapped(sum(found)), midpoint, rate) if found else None


def _logistic(curve: _Curve) -> Shape | None:
    if not (found := _sigmoid(curve, lambda x: x, curve.slope)):
        return None
    floor, ceiling, midpoint, rate = found
    return _shape(
        "logistic", {"ceiling": ceiling, "midpoint": curve.placed(midpoint), "rate": rate}, floor=floor
    )


def _hill(curve: _Curve) -> Shape | None:
    if not (found := _sigmoid(curve, np.log, curve.slope * curve.x)):
        return None
    floor, ceiling, midpoint, rate = found
    return _shape(
        "Hill curve", {"ceiling": ceiling, "midpoint": np.exp(midpoint), "exponent": rate}, floor=floor
    )


def _peak(curve: _Curve, name: str, profile: Basis, centre: float, width: float) -> Shape | None:
    if not (found := curve.weights_of(lambda x: profile(((x - centre) / width) ** 2))):
        return None
    (level, height), parameters = found, {"centre": curve.placed(centre), "width": width}
    if height > 0:
        return _shape(f"{name} peak", parameters | {"height": height}, floor=level)
    return _shape(f"{name} dip", parameters | {"depth": -height}, ceiling=level)


def _gaussian(curve: _Curve) -> Shape | None:
    """y' = (centre - x)*(y - floor)/width**2."""
    steepest = curve.x[np.abs(curve.slope).argmax()]
    x, y = curve.x - steepest, curve.y - curve.y[0]
    shift, bend, *_ = _solved(curve.slope, y, -x * y, x, 1)
    return _peak(curve, "Gaussian", lambda square: np.exp(-square / 2), steepest + shift / bend, bend**-0.5)


def _lorentzian(curve: _Curve) -> Shape | None:
    """y*((x - centre)**2 + width**2) is a parabola in x."""
    steepest = curve.x[np.abs(curve.slope).argmax()]
    x, y = curve.x - steepest, curve.y - curve.y[0]
    shift, squares, *_ = _solved(x * x * y, 2 * x * y, -y, x * x, x, 1)
    return _peak(
        curve, "Lorentzian", lambda square: 1 / (1 + square), steepest + shift, np.sqrt(squares - shift**2)
    )


def _wave(curve: _Curve) -> Shape | None:
    """y'**2 + (speed*(y - mean))**2 is constant."""
    y, start = curve.y - curve.y.mean(), curve.x[0]
    speed = np.sqrt(_solved(curve.slope**2, -y * y, y, 1)[0])
    found = curve.weights_of(lambda x: np.cos(speed * (x - start)), lambda x: np.sin(speed * (x - start)))
    if not found:
        return None
    return _shape(
        "wave", {"period": 2 * np.pi / speed, "amplitude": np.hypot(found[1], found[2])}, mean=found[0]
    )


def _hinge(curve: _Curve) -> Shape | None:
    (before, after), (first, last) = curve.slope[[0, -1]], curve.x[[0, -1]]
    knot = first + (curve.y[-1] - curve.y[0] - after * (last - first)) / (before - after)
    found = curve.weights_of(lambda x: np.minimum(x - knot, 0), lambda x: np.maximum(x - knot, 0))
    if not found:
        return None
    slopes = {"slope before": before + 0.0, "slope after": after + 0.0}
    return _shape("hinge", {"knot": curve.placed(knot), "value there": found[0]} | slopes)


def _step(curve: _Curve) -> Shape | None:
    if curve.slope.any():
        return None
    x = curve.x
    for _ in range(4):
        at = np.nan_to_num(np.abs(np.diff(curve.at(x)))).argmax()
        x = np.linspace(x[at], x[at + 1], _POINTS)
    if not curve.weights_of(lambda each: 1.0 * (each > x[_POINTS // 2])):
        return None
    return _shape("step", {"threshold": curve.placed(x[0]), "before": curve.y[0], "after": curve.y[-1]})


_SHAPES = (
    _line,
    _step,
    _hinge,
    _power,
    _parabola,
    _exponential,
    _logistic,
    _hill,
    _gaussian,
    _lorentzian,
    _wave,
)


def _product_of_powers(tree: Tree, dataset: Dataset) -> Shape | None:
    """Its logarithm is linear in those of the inputs."""
    used = columns_used(tree)
    lows, highs = dataset.x[used].min(axis=1), dataset.x[used].max(axis=1)
    if (lows < 0).any():
        return None
    x = highs[:, None] * np.random.default_rng(0).uniform(0.1, 2, (len(used), _POINTS))
    y = evaluate(renumbered(tree, used), x)
    logs = np.log(y * np.sign(y[0]))
    scale, *exponents = _solved(logs, 1, *np.log(x))
    if not (np.abs(scale + exponents @ np.log(x) - logs) < _ROUNDING).all():
        return None
    named = {
        _EXPONENT_OF + dataset.inputs[at]: round(each, 9) for at, each in zip(used, exponents, strict=True)
    }
    return _shape("product of powers", named | {"scale": np.sign(y[0]) * np.exp(scale)})
