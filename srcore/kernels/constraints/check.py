"""The one check of a formula over a domain: by intervals, and on points where those are too loose."""

import numpy as np

from srcore.expressions.operators import OPERATORS, Family
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints import Constraint
from srcore.kernels.constraints.hunting import find_broken_rule
from srcore.kernels.constraints.intervals import bound
from srcore.kernels.constraints.poles import find_pole
from srcore.kernels.constraints.regions import ON_POINTS, link, result_line, values_of
from srcore.kernels.interpreter.evaluation import line
from srcore.kernels.layout import PARAMETER, VARIABLE, Region, RegionType
from srcore.kernels.signatures import Tuple, int64

RESOLVED_WAVES, NO_POLE, DEFINED, TAME, RULES = (each.value for each in Constraint)
_PERIODIC = np.array([operator.family == Family.PERIODIC for operator in OPERATORS])


@inlined
def _find_aliased_wave(region: Region, size: int) -> int:
    nodes = region.nodes
    for node in range(size):
        if nodes[node].code < PARAMETER and _PERIODIC[nodes[node].code]:
            widest = 0.0
            for leaf in range(nodes[node].first, node):
                if nodes[leaf].code >= VARIABLE:
                    widest = max(widest, region.inputs[nodes[leaf].code - VARIABLE].widest_angle)
            if not nodes[node - 1].high - nodes[node - 1].low <= widest:
                angles = values_of(region, node - 1, 0)
                low = high = angles[0]
                for row in range(region.points):
                    low, high = min(low, angles[row]), max(high, angles[row])
                if high - low > widest:
                    return node
    return -1


@inlined
def _note_place(region: Region, point: int) -> None:
    for column in range(len(region.inputs)):
        region.inputs[column].place = line(region.sheet, column)[point]


@inlined
def _find_undefined(region: Region, size: int, only: int) -> int:
    """An operation that has no value on a point where its operands have one, and that the result hangs on."""
    nodes, fails = region.nodes, result_line(region, ON_POINTS)
    for node in range(size):
        if np.isnan(nodes[node].low) and (only < 0 or only == node):
            for row in range(region.points):
                fails[row] = 1.0
            for part in (size - 1, node, nodes[node].left, node - 1):
                values = values_of(region, part, 0)
                for row in range(region.points):
                    fails[row] *= np.isfinite(values[row]) == (part < node)
            for step in range(region.points):
                row = (step + region.points // 2) % region.points  # the middle makes a plainer example
                if fails[row]:
                    _note_place(region, row)
                    return node
    return -1


@inlined
def _find_wild(region: Region, size: int) -> int:
    root = region.nodes[size - 1]
    if region.lowest <= root.low and root.high <= region.highest:
        return -1
    values = values_of(region, size - 1, 0)
    for row in range(region.points):
        if values[row] < region.lowest or values[row] > region.highest:
            _note_place(region, row)
            return size - 1
    return -1


@kernel(Tuple((int64, int64))(RegionType, int64, int64, int64))
def first_violation(region: Region, size: int, constraints: int, only: int) -> tuple[int, int]:
    """The constraint that the region's formula breaks, or 0, and the node at fault or the rule's number.

    The inputs' `place` then says where. Unless `only` is -1, the fault must lie with that node's operator.
    """
    link(region, size)
    bound(region, size)
    node = _find_aliased_wave(region, size) if constraints & RESOLVED_WAVES else -1
    if node >= 0:
        return RESOLVED_WAVES, node
    unbounded = np.isnan(region.nodes[size - 1].low)
    node = find_pole(region, size, only) if constraints & NO_POLE and unbounded else -1
    if node >= 0:
        return NO_POLE, node
    node = _find_undefined(region, size, only) if constraints & DEFINED and unbounded else -1
    if node >= 0:
        return DEFINED, node
    node = _find_wild(region, size) if constraints & TAME else -1
    if node >= 0:
        return TAME, node
    rule = find_broken_rule(region, size) if constraints & RULES else -1
    return RULES if rule >= 0 else 0, rule


@kernel(Tuple((int64, int64))(RegionType, int64, int64))
def check(region: Region, constraints: int, only: int) -> tuple[int, int]:
    """The way in for Python, whose regions have just the room for their formula."""
    return first_violation(region, len(region.nodes), constraints, only)
