"""Proof of a pole: a divisor changes sign between two points, and the formula grows without end there."""

from collections.abc import Iterator

import numpy as np

from srcore.expressions.tree import Call, Constant, Tree, Variable, call, columns_used, nodes

_PAIRS = 6
_SECTIONS = np.linspace(0, 1, 65)
_NARROWINGS = 4
_APPROACH = np.geomspace(1e4, 1, 13)
"""Distances from a crossing, as multiples of the least."""
_LEAST_DISTANCE = 1e-11
"""As a share of the inputs' size. Any nearer, and rounding would blur the growth."""
_ZERO_WITH_FIRST_OPERAND = {"div", "pow", "square", "cube", "sqrt", "cbrt", "abs", "neg"}


def divisors(tree: Tree) -> list[Tree]:
    """The expressions at whose zeros some operator is infinite, split into factors that can change sign."""
    found: list[Tree] = []
    for node in nodes(tree):
        if isinstance(node, Call):
            if node.operator.name in ("div", "inverse", "log"):
                found += _factors(node.operands[-1])
            elif node.operator.name == "pow":
                found += _factors(node.operands[0])
            elif node.operator.name == "tan":
                found.append(call("cos", *node.operands))
    return [divisor for divisor in dict.fromkeys(found) if columns_used(divisor)]


def _factors(tree: Tree) -> Iterator[Tree]:
    if isinstance(tree, Call) and tree.operator.name == "mul":
        for operand in tree.operands:
            yield from _factors(operand)
    elif isinstance(tree, Call) and tree.operator.name in _ZERO_WITH_FIRST_OPERAND:
        yield from _factors(tree.operands[0])
    else:
        yield tree


def raw_value(tree: Tree, x: np.ndarray) -> np.ndarray:
    """As `evaluate`, but an overflow stays infinite, and the points may have any shape."""
    if isinstance(tree, Variable):
        return x[tree.column]
    if isinstance(tree, Constant):
        return np.full(x.shape[1:], tree.value, dtype=np.float64)
    values = [raw_value(operand, x) for operand in tree.operands]
    return tree.operator.value(np, values[0], values[-1])


def pole_between(tree: Tree, divisor: Tree, points: np.ndarray, switches: np.ndarray) -> np.ndarray | None:
    """A pole on the line between two neighbouring points. No line changes an input that `switches` marks."""
    with np.errstate(all="ignore"):
        for signed in _with_fractions_cleared(divisor):
            starts, ends = _neighbours_across(raw_value(signed, points), points, switches)
            if starts.size:
                crossings = _crossings(signed, starts, ends - starts)
                if (proven := _grows_without_end(tree, crossings, ends - starts)).any():
                    return crossings[:, proven.argmax()]
    return None


def _with_fractions_cleared(divisor: Tree) -> list[Tree]:
    """`1 - 0.001/x` is negative only in a sliver beside its own pole. Times `x`, it changes sign for good."""
    return [divisor, *(call("mul", divisor, inner) for inner in divisors(divisor))]


def poles_along(tree: Tree, path: np.ndarray) -> np.ndarray:
    """The poles, as inputs by poles, between each point of a path and the next."""
    found = [path[:, :0]]
    with np.errstate(all="ignore"):
        for divisor in (each for plain in divisors(tree) for each in _with_fractions_cleared(plain)):
            signs = np.sign(raw_value(divisor, path))
            before = np.flatnonzero((signs[:-1] != 0) & (signs[:-1] * signs[1:] <= 0))
            if before.size:
                steps = path[:, before + 1] - path[:, before]
                crossings = _crossings(divisor, path[:, before], steps)
                found.append(crossings[:, _grows_without_end(tree, crossings, steps)])
    return np.hstack(found)


def _neighbours_across(
    values: np.ndarray, points: np.ndarray, switches: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A few points near the divisor's zeros, each with its nearest point of the other sign."""
    few, many = sorted((np.flatnonzero(values > 0), np.flatnonzero(values < 0)), key=len)
    if not few.size:
        return points[:, :0], points[:, :0]
    few = few[np.argsort(np.abs(values[few]))]
    # Half are spread over the side, since a pole may cancel at one zero and not at the next.
    few = np.union1d(few[: _PAIRS // 2], few[:: -(-len(few) // _PAIRS) * 2])
    spans = np.ptp(points, axis=1)
    gaps = (points[:, few, None] - points[:, None, many]) / np.where(spans > 0, spans, 1)[:, None, None]
    distances = np.where(gaps[switches].any(axis=0), np.inf, (gaps * gaps).sum(axis=0))
    joined = np.isfinite(distances.min(axis=1))
    return points[:, few[joined]], points[:, many[distances.argmin(axis=1)[joined]]]


def _crossings(divisor: Tree, starts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Where the divisor first changes sign on each line."""
    lines, width = np.arange(starts.shape[1]), 1.0
    for _ in range(_NARROWINGS):
        values = raw_value(divisor, starts[:, :, None] + steps[:, :, None] * (width * _SECTIONS))
        before = (np.sign(values[:, 1:]) != np.sign(values[:, :1])).argmax(axis=1)
        starts, width = starts + steps * (width * _SECTIONS[before]), width * _SECTIONS[1]
    first, second = values[lines, before], values[lines, before + 1]
    return starts + steps * (width * np.nan_to_num(first / (first - second)))


def _grows_without_end(tree: Tree, places: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """For each place, whether the formula's steps fail to shrink as it is approached from either side.

    Towards a finite limit they shrink, towards a logarithm's pole they stay equal, and towards any other
    they grow. Rounding noise can grow too, but not steadily and in one direction.
    """
    reach = np.abs(places / directions, where=directions != 0, out=np.zeros_like(places)).max(axis=0)
    least = np.minimum(_LEAST_DISTANCE * np.maximum(reach, 1), 1e-5)
    distances = least[:, None, None] * np.array([_APPROACH, -_APPROACH])
    x = places[:, :, None, None] + directions[:, :, None, None] * distances
    values = raw_value(tree, x)
    changes = np.diff(values)
    steady = (changes[..., 1:] / changes[..., :-1] > 0.98).all(axis=-1)
    overflows = np.isinf(values[..., -1])
    if overflows.any():  # a divisor that only rounds to zero, as x - sin(x) does, proves nothing
        overflows &= np.all([raw_value(divisor, x[..., -1]) != 0 for divisor in divisors(tree)], axis=0)
    return (steady | overflows).any(axis=-1)
