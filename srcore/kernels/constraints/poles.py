"""Proof of a pole: a divisor changes sign between two points, and the formula grows without end there.

A line runs from each input's `start` by its `step`. A divisor is a node, times any `inner` one.
"""

import numpy as np

from srcore.expressions.operators import OPERATORS, Family
from srcore.kernels.compiler import Pointer, inlined, kernel
from srcore.kernels.constraints.intervals import POLES
from srcore.kernels.constraints.regions import (
    ON_POINTS,
    ON_PROBES,
    ON_SWEEP,
    PROBES,
    input_at,
    probe_line,
    result_line,
    values_of,
)
from srcore.kernels.interpreter.evaluation import line
from srcore.kernels.layout import DIV, MUL, PARAMETER, POW, VARIABLE, Region, RegionType
from srcore.kernels.signatures import boolean, float64, int64, void

_PAIRS = 6
_SECTIONS = 32
_NARROWINGS = 5
_APPROACH = np.geomspace(1e4, 1, 13)
"""Distances from a crossing, as multiples of the least."""
_LEAST_DISTANCE = 1e-11
"""As a share of the inputs' size. Any nearer, and rounding would blur the growth."""
with np.errstate(all="ignore"):
    _KEEPS_ZERO = np.array(
        [
            each.arity == 1 and each.family != Family.PERIODIC and each.value(np, np.float64(0), 0) == 0
            for each in OPERATORS
        ]
    )
AT_ZERO, PERIODIC = 1, 2
"""Where a node that `divides` makes an operator infinite: at zero, or at the poles of the next node's."""


@inlined
def _mark_divisors(region: Region, size: int, only: int) -> None:
    """Split into the factors that can change sign, and without those that their bounds keep off zero."""
    nodes = region.nodes
    for place in range(size):
        nodes[place].divides = 0
    for place in range(size - 1, -1, -1):
        node, code = nodes[place], nodes[place].code
        if node.divides == AT_ZERO and (node.low > 0 or node.high < 0 or PARAMETER <= code < VARIABLE):
            node.divides = 0
        if code >= PARAMETER:
            continue
        if node.divides == AT_ZERO and (code == MUL or code == DIV or code == POW or _KEEPS_ZERO[code]):
            node.divides, nodes[node.left].divides = 0, AT_ZERO
            if code == MUL:
                nodes[place - 1].divides = AT_ZERO
        if not np.isnan(POLES[code, 0]) and np.isnan(node.low) and (only < 0 or only == place):
            nodes[node.left if code == POW else place - 1].divides = PERIODIC if POLES[code, 1] else AT_ZERO


@kernel(void(RegionType, int64, int64, int64, int64))
def _write_divisor(region: Region, node: int, inner: int, probes: int, which: int) -> None:
    out, count = result_line(region, which), probes if probes else region.points
    values = values_of(region, node, probes)
    for row in range(count):
        out[row] = values[row]
    if region.nodes[node].divides == PERIODIC:
        code = region.nodes[node + 1].code
        for row in range(count):
            out[row] = np.sin((out[row] - POLES[code, 0]) * (np.pi / POLES[code, 1]))
    if inner >= 0:
        values = values_of(region, inner, probes)
        for row in range(count):
            out[row] *= values[row]


@kernel(void(RegionType, int64, float64, float64, int64))
def _spread_probes(region: Region, size: int, share: float, width: float, count: int) -> None:
    """Evenly along the line, a `width` apart."""
    for place in range(size):
        column = input_at(region, place)
        if column >= 0:
            probes, start, step = (
                probe_line(region, column),
                region.inputs[column].start,
                region.inputs[column].step,
            )
            for probe in range(count):
                probes[probe] = start + step * (share + width * probe)


@inlined
def _changes_sign(values: Pointer, at: int) -> bool:
    return (values[at] < 0 and values[at + 1] >= 0) or (values[at] > 0 and values[at + 1] <= 0)


@kernel(boolean(RegionType, int64, float64))
def _grows_without_end(region: Region, size: int, share: float) -> bool:
    """Whether the formula's steps fail to shrink as this place on the line is approached from either side.

    Towards a finite limit they shrink, towards a logarithm's pole they stay equal, and towards any other
    they grow. Rounding noise can grow too, but not steadily and in one direction.
    """
    reach, count = 1.0, len(_APPROACH)
    for place in range(size):
        column = input_at(region, place)
        if column >= 0:
            each = region.inputs[column]
            each.place = each.start + each.step * share
            reach = max(reach, abs(each.place / each.step) if each.step else 0.0)
    for side in (-1.0, 1.0):
        for place in range(size):
            column = input_at(region, place)
            if column >= 0:
                least = region.inputs[column].step * side * min(_LEAST_DISTANCE * reach, 1e-5)
                for probe in range(count):
                    probe_line(region, column)[probe] = region.inputs[column].place + least * _APPROACH[probe]
        values, steady = values_of(region, size - 1, count), True
        for probe in range(2, count):
            steady &= (values[probe] - values[probe - 1]) / (values[probe - 1] - values[probe - 2]) > 0.98
        overflows = np.isinf(values[count - 1])
        for place in range(size * overflows):
            # A divisor that only rounds to zero, as x - sin(x) does, proves nothing.
            overflows &= not region.nodes[place].divides or values_of(region, place, count)[count - 1] != 0
        if steady or overflows:
            return True
    return False


@kernel(boolean(RegionType, int64, int64, int64, float64, float64))
def _is_pole_within(region: Region, size: int, node: int, inner: int, share: float, width: float) -> bool:
    """Home in on the divisor's first change of sign in a stretch of the line."""
    values, at = result_line(region, ON_PROBES), 0
    for _ in range(_NARROWINGS):
        width /= _SECTIONS
        _spread_probes(region, size, share, width, _SECTIONS + 1)
        _write_divisor(region, node, inner, _SECTIONS + 1, ON_PROBES)
        at = 0
        while at < _SECTIONS - 1 and not _changes_sign(values, at):
            at += 1
        share += width * at
    part = values[at] / (values[at] - values[at + 1])
    return _grows_without_end(region, size, share + width * (part if 0 <= part <= 1 else 0.0))


@inlined
def _join_to_nearest(region: Region, size: int, point: int) -> bool:
    """Lay the line to the nearest point where the divisor has the other sign, and switches are the same."""
    values, distances = result_line(region, ON_POINTS), result_line(region, ON_SWEEP)
    for row in range(region.points):
        distances[row] = 0.0 if values[row] * np.sign(values[point]) < 0 else np.inf
    for place in range(size):
        column = input_at(region, place)
        if column >= 0:
            each, x = region.inputs[column], line(region.sheet, column)
            each.start, scale = x[point], 1e200 if each.switch else 1 / max(each.high - each.low, 1e-300)
            for row in range(region.points):
                distances[row] += ((x[row] - each.start) * scale) ** 2
    nearest = point
    for row in range(region.points):
        nearest = row if distances[row] < distances[nearest] else nearest
    for place in range(size):
        column = input_at(region, place)
        if column >= 0:
            region.inputs[column].step = line(region.sheet, column)[nearest] - region.inputs[column].start
    return nearest != point


@kernel(boolean(RegionType, int64, int64, int64))
def _is_pole_between_points(region: Region, size: int, node: int, inner: int) -> bool:
    _write_divisor(region, node, inner, 0, ON_POINTS)
    values, above, below = result_line(region, ON_POINTS), 0, 0
    for row in range(region.points):
        above, below = above + (values[row] > 0), below + (values[row] < 0)
    side, few, least = 1.0 if above < below else -1.0, min(above, below), 0.0
    for turn in range(min(_PAIRS, few)):
        # Half are nearest to zero, and half spread out, since a pole may cancel at one zero and not the next.
        point, seen, nearest = -1, 0, np.inf
        for row in range(region.points):
            value = side * values[row]
            if value > 0 and (seen == turn * few // _PAIRS if turn % 2 else least < value < nearest):
                point, nearest = row, value
            seen += value > 0
        least = least if turn % 2 else nearest
        if (
            point >= 0
            and _join_to_nearest(region, size, point)
            and _is_pole_within(region, size, node, inner, 0.0, 1.0)
        ):
            return True
    return False


@kernel(boolean(RegionType, int64, int64, int64))
def _is_pole_in_range(region: Region, size: int, node: int, inner: int) -> bool:
    """Where one input moves a divisor, all its range is between points, and two zeros can hide in one gap."""
    moving = -1
    for place in range(region.nodes[node].first, node + 1):
        column = region.nodes[place].code - VARIABLE
        if column >= 0 and column != moving and region.inputs[column].low < region.inputs[column].high:
            if moving >= 0 or region.inputs[column].switch:
                return False
            moving = column
    if moving < 0:
        return False
    values, width = result_line(region, ON_SWEEP), 1 / (PROBES - 1)
    for turn in range(3):  # from a few points, since at one a factor of zero may hide the pole
        for place in range(size):
            column = input_at(region, place)
            if column >= 0:
                each = region.inputs[column]
                each.start = (
                    each.low if column == moving else line(region.sheet, column)[turn * region.points // 3]
                )
                each.step = each.high - each.low if column == moving else 0.0
        if turn == 0:
            _spread_probes(region, size, 0.0, width, PROBES)
            _write_divisor(region, node, inner, PROBES, ON_SWEEP)
        tries = _PAIRS
        for at in range(PROBES - 1):
            if tries and _changes_sign(values, at):
                tries -= 1
                if _is_pole_within(region, size, node, inner, at * width, width):
                    return True
    return False


@kernel(int64(RegionType, int64, int64))
def find_pole(region: Region, size: int, only: int) -> int:
    """The node at whose zero the formula has a pole, or -1. Bounds must have been worked out."""
    _mark_divisors(region, size, only)
    nodes = region.nodes
    for node in range(size):
        if not nodes[node].divides:
            continue
        # 1 - 0.001/x is negative only in a sliver beside its own pole. Times x, it changes sign for good.
        for place in range(nodes[node].first - 1, node):
            inner = -1 if place < nodes[node].first else place
            if (inner < 0 or nodes[inner].divides == AT_ZERO) and (
                _is_pole_between_points(region, size, node, inner)
                or _is_pole_in_range(region, size, node, inner)
            ):
                return node
    return -1
