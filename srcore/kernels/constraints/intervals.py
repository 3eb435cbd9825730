"""Interval arithmetic. An operator takes its extremes at its operands' ends or at a turning point."""

import numpy as np

from srcore.expressions.operators import OPERATORS, Places
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.constraints.regions import ON_POINTS, ON_PROBES, ON_SWEEP, link, result_line
from srcore.kernels.interpreter.operator_loops import apply_operator
from srcore.kernels.interpreter.programs import arity
from srcore.kernels.layout import (
    MAY_FALL,
    MAY_RISE,
    MUL,
    PARAMETER,
    POW,
    SQUARE,
    VARIABLE,
    Record,
    Region,
    RegionType,
)
from srcore.kernels.signatures import float64, int64, void

_NOWHERE = Places(np.nan)
_TURNS = np.array([operator.turns or _NOWHERE for operator in OPERATORS], float)
POLES = np.array([operator.poles or _NOWHERE for operator in OPERATORS], float)


@inlined
def first_within(first: float, period: float, operand: Record) -> float:
    """The lowest of some `Places` in an operand's interval, or NaN."""
    place = first + np.ceil((operand.low - first) / period) * period if period else first
    return place if operand.low <= place <= operand.high else np.nan


@inlined
def _is_square(nodes: np.ndarray, place: int) -> bool:
    left = nodes[place].left
    length = place - 1 - left
    alike = nodes[place].code == MUL and left + 1 - nodes[left].first == length
    for node in range(left + 1, left + 1 + length * alike):
        alike &= (
            nodes[node].code == nodes[node - length].code and nodes[node].value == nodes[node - length].value
        )
    return alike


@inlined
def _trend(before: float, after: float) -> int:
    return MAY_RISE * (after > before) | MAY_FALL * (after < before)


@inlined
def _bound_operator(region: Region, place: int) -> None:
    node, last = region.nodes[place], region.nodes[place - 1]
    first, code = region.nodes[node.left], SQUARE if _is_square(region.nodes, place) else node.code
    a, b, values = (
        result_line(region, ON_POINTS),
        result_line(region, ON_SWEEP),
        result_line(region, ON_PROBES),
    )
    turn = first_within(_TURNS[code, 0], _TURNS[code, 1], first)
    a[0], a[1], a[2], a[3], count = first.low, first.high, turn, turn + _TURNS[code, 1], 2
    count += (a[2] <= first.high) + (a[3] <= first.high)
    for corner in range(count):
        a[count + corner], b[corner], b[count + corner] = a[corner], last.low, last.high
    count *= arity(code)
    apply_operator(code, count, a, b, values)
    low, high, finite = np.inf, -np.inf, first.low + last.low < np.inf
    for corner in range(count):
        low, high = min(low, values[corner]), max(high, values[corner])
        finite &= abs(values[corner]) < np.inf
    if code == POW:
        finite &= first.low >= 0 or last.low == last.high  # a negative base has only whole powers
    else:
        finite &= np.isnan(first_within(POLES[code, 0], POLES[code, 1], last))
    node.low, node.high = (low, high) if finite else (np.nan, np.nan)
    node.by_first, node.by_last, corners = 0, 0, count // arity(code)
    for corner in range(corners):
        if arity(code) == 2:
            node.by_last |= _trend(values[corner], values[corners + corner])
        for side in range(0, count, corners):
            node.by_first |= _trend(values[side], values[side + corner])
            node.by_first |= _trend(values[side + corner], values[side + 1])


@inlined
def _passed_on(outer: int, inner: int) -> int:
    flipped = (inner & MAY_RISE != 0) * MAY_FALL | (inner & MAY_FALL != 0) * MAY_RISE
    return (outer & MAY_RISE != 0) * inner | (outer & MAY_FALL != 0) * flipped


@inlined
def trend_in(region: Region, size: int, column: int) -> int:
    """Which ways a formula with finite bounds may go as one input rises."""
    nodes = region.nodes
    for place in range(size):
        node = nodes[place]
        node.trend = MAY_RISE * (node.code == VARIABLE + column)
        if node.code < PARAMETER:
            node.trend = _passed_on(node.by_first, nodes[node.left].trend)
            node.trend |= _passed_on(node.by_last, nodes[place - 1].trend)
    return nodes[size - 1].trend


@kernel(void(RegionType, int64))
def bound(region: Region, size: int) -> None:
    """Give each node its bounds over the inputs' ranges: NaN if it may lack a value somewhere."""
    for place in range(size):
        node = region.nodes[place]
        if node.code >= VARIABLE:
            node.low, node.high = (
                region.inputs[node.code - VARIABLE].low,
                region.inputs[node.code - VARIABLE].high,
            )
        elif node.code >= PARAMETER:
            node.low = node.high = node.value
        else:
            _bound_operator(region, place)


@kernel(void(RegionType, float64[:, :, ::1], float64[:, ::1]))
def bound_boxes(region: Region, ends: np.ndarray, found: np.ndarray) -> None:
    size = len(region.nodes)
    link(region, size)
    for box in range(ends.shape[2]):
        for column in range(len(region.inputs)):
            region.inputs[column].low, region.inputs[column].high = ends[0, column, box], ends[1, column, box]
        bound(region, size)
        found[0, box], found[1, box] = region.nodes[size - 1].low, region.nodes[size - 1].high
