"""The hunt for a place where a formula breaks one of the user's rules, unless intervals rule that out.

Every rule bounds a weighted sum of the formula's values at up to three points: a test. Tests are drawn all
over the rule's box, with a liking for its faces and corners, and then ever closer about the worst one. The
draws are always the same, so a formula gets the same answer wherever it is asked about.
"""

import numpy as np

from srcore.expressions.operators import OPERATORS, ZERO
from srcore.kernels.compiler import Feature, Pointer, inlined, kernel
from srcore.kernels.constraints.intervals import trend_in
from srcore.kernels.constraints.regions import ON_POINTS, PROBES, input_at, probe_line, result_line, values_of
from srcore.kernels.interpreter.evaluation import line
from srcore.kernels.interpreter.vector_maths import exp
from srcore.kernels.layout import (
    ALONG,
    INPUTS,
    MAY_FALL,
    MAY_RISE,
    MIRRORED,
    PARAMETER,
    POW,
    STILL,
    SWAPPED,
    TESTS,
    Record,
    Region,
    RegionType,
)
from srcore.kernels.randomness import chance, uniform
from srcore.kernels.signatures import boolean, float64, int64, void

SWEEPS, STARTS, NARROWINGS, NEAR_TESTS = 6, 7, 5, 40
_LEAST_STEP = np.array([0.0, 1e-6, 1e-4])
"""As a share of the range, for a slope and for a curvature. Any shorter, and rounding would hide a breach."""
_BESIDE_ZERO = 1e-9
_HAS_LANDMARK = np.array([ZERO in (each.turns, each.poles) or each.name == "step" for each in OPERATORS])


@inlined
def sum_of(rule: Record, values: Pointer, test: int, stride: int) -> float:
    """A test's points stand `stride` apart."""
    total = 0.0
    for point in range(rule.points):
        total += rule.weight[point] * values[test + point * stride]
    return total


@inlined
def excess(rule: Record, values: Pointer, along: Pointer, test: int, stride: int) -> float:
    """By how much a test fails, if it is positive. Differences count as slopes, however short their step."""
    total, size = sum_of(rule, values, test, stride), abs(values[test])
    if not abs(total) < np.inf:
        return np.inf
    beyond = max(rule.low - total, total - rule.high) - rule.tolerance - 1e-14 * size
    for _ in range(rule.points - 1 if rule.move == ALONG else 0):
        beyond *= rule.span / (along[test + stride] - along[test])
    return beyond * rule.urgency


@inlined
def _draw_points(region: Region, number: int, moving: int, count: int, radius: float) -> None:
    box, random = region.boxes[number], region.rules[number].random
    rule = region.rules[number]
    fixed_zeros = int(
        rule.move == ALONG and box[0, rule.column] * box[1, rule.column] == 0
    )  # a step may end there
    for each in range(moving):
        fixed_zeros += box[0, region.inputs[each].moving] == 0 == box[1, region.inputs[each].moving]
    for test in range(count):
        on_face, zeros = uniform(random), fixed_zeros
        for each in range(moving):
            column = region.inputs[each].moving
            low, high, share = box[0, column], box[1, column], uniform(random)
            if radius < 1:
                value = region.inputs[column].place + radius * (high - low) * (2 * share - 1) ** 3 * 2
            elif chance(random, on_face):
                depth = max(2 * uniform(random) - 1, 0.0) ** 8 * (high - low)
                value = low + depth if share < 0.5 else high - depth
            else:
                value = low + share * (high - low)
            value = min(max(value, low), high)
            if region.inputs[column].switch and low < high:
                value = min(max(np.rint(value), low), high)
            elif value == 0 and low < high:
                # Where two inputs are both zero, a*b/(a + b) lacks a value, but no one would mind.
                value = (zeros > 0) * _BESIDE_ZERO * (high + low)
                zeros += 1
            probe_line(region, column)[test] = value


@kernel(void(RegionType, int64, int64, int64, float64))
def _draw(region: Region, number: int, moving: int, count: int, radius: float) -> None:
    """Tests on the probe lines of the first inputs that are `moving`: anywhere, or near their `place`."""
    rule, box = region.rules[number], region.boxes[number]
    _draw_points(region, number, moving, count, radius)
    for each in range(moving):
        probes = probe_line(region, region.inputs[each].moving)
        for probe in range(count, count * rule.points):
            probes[probe] = probes[probe - count]
    along, other, steps = probe_line(region, rule.column), probe_line(region, rule.other), rule.points - 1
    low, high = box[0, rule.column], box[1, rule.column]
    for test in range(count):
        if rule.move == MIRRORED:
            along[count + test] = -along[test]
        elif rule.move == SWAPPED:
            along[count + test], other[count + test] = other[test], along[test]
        elif rule.move == ALONG:
            share = uniform(rule.random)
            step = rule.span * share**6 if radius == 1 else rule.step * 1.5 * share
            step = rule.span if region.inputs[rule.column].switch else step
            step = min(max(step, _LEAST_STEP[steps] * rule.span), rule.span / steps)
            first = max(min(along[test] - steps * step / 2, high - steps * step), low)
            for point in range(rule.points):
                along[test + point * count] = min(first + point * step, high)


@inlined
def _note_test(region: Region, number: int, moving: int, test: int, count: int) -> None:
    """As the centre of the next draws, and for whoever asks where the rule is broken."""
    rule = region.rules[number]
    for each in range(moving):
        noted, probes = (
            region.inputs[region.inputs[each].moving],
            probe_line(region, region.inputs[each].moving),
        )
        for point in range(rule.points):
            noted.test[point] = probes[test + point * count]
        noted.place = noted.test[0]
    if rule.move == ALONG:
        noted = region.inputs[rule.column]
        rule.step, noted.place = (
            noted.test[1] - noted.test[0],
            (noted.test[0] + noted.test[rule.points - 1]) / 2,
        )


@kernel(int64(RegionType, int64, int64))
def list_moving(region: Region, size: int, number: int) -> int:
    """The inputs of the formula and of the rule. Returns how many they are."""
    rule, inputs, count = region.rules[number], region.inputs, 1
    inputs[0].moving = rule.column
    for place in range(-1, size):
        column = rule.other if place < 0 else input_at(region, place)
        if column >= 0 and column != rule.column and (place < 0 or column != rule.other):
            inputs[count].moving = column
            count += 1
    return count


@kernel(boolean(RegionType, int64, int64, int64, int64, int64, boolean))
def _hunt(
    region: Region, size: int, number: int, count: int, landmark: int, approach: int, relative: bool
) -> bool:
    """From the worst of `count` tests, or after closing in on a node's zero for so many draws.

    Slopes that are `relative` to the value do not lure it to wherever the formula is small.
    """
    rule, moving = region.rules[number], list_moving(region, size, number)
    along, worst, radius = probe_line(region, rule.column), -np.inf, 1.0
    for draws in range(4 * NARROWINGS):
        _draw(region, number, moving, count, radius)
        values, found = values_of(region, size - 1, count * rule.points), 0
        if rule.exponential:
            for probe in range(count * rule.points):
                result_line(region, ON_POINTS)[probe] = exp(values[probe])
            values = result_line(region, ON_POINTS)
        before, rule.hunted = worst, rule.hunted + count * rule.points
        for test in range(count):
            beyond = excess(rule, values, along, test, count)
            beyond /= abs(values[test]) + 1e-300 if relative and beyond < 0 else 1.0
            if beyond > worst:
                found, worst = test, beyond
        if draws < approach and worst <= 0:
            values, worst = values_of(region, landmark, count), -np.inf
            for test in range(count):
                found = test if abs(values[test]) < abs(values[found]) else found
        if draws == 0 or draws < approach or worst > before:
            _note_test(region, number, moving, found, count)
        is_closing = draws >= approach and 0.8 * before < worst < 0 and before > -np.inf
        radius, count = radius * (0.9 if is_closing else 0.45), NEAR_TESTS
        if radius < 0.45 ** (NARROWINGS + 0.5) or worst == np.inf:
            break
    return worst > 0


@inlined
def _landmark(region: Region, place: int) -> int:
    """The node's operand, if it may be zero and the node then turns, jumps or has a pole. Or else -1."""
    node = region.nodes[place]
    if node.code >= PARAMETER or not _HAS_LANDMARK[node.code]:
        return -1
    operand = node.left if node.code == POW else place - 1
    return -1 if region.nodes[operand].low >= 0 or region.nodes[operand].high <= 0 else operand


@inlined
def _is_evident(region: Region, size: int, rule: Record) -> bool:
    """Whether intervals over the whole domain show that it holds."""
    root = region.nodes[size - 1]
    if not (rule.is_inside and root.low <= root.high):
        return False
    if rule.move == STILL:
        low, high = (np.exp(root.low), np.exp(root.high)) if rule.exponential else (root.low, root.high)
        return rule.low <= low and high <= rule.high
    barred = MAY_RISE | MAY_FALL if rule.points == 3 else MAY_FALL if rule.weight[1] > 0 else MAY_RISE
    return rule.move == ALONG and trend_in(region, size, rule.column) & barred == 0


@kernel(int64(RegionType, int64), only_for=Feature.RULES)
def find_broken_rule(region: Region, size: int) -> int:
    """Its number, or -1. The inputs' `test` then holds the points that show it. Bounds must be worked out."""
    for number in range(len(region.rules)):
        region.rules[number].random.state, region.rules[number].hunted = 0, 0
    for sweep in range(SWEEPS):
        for number in range(len(region.rules)):
            rule = region.rules[number]
            # An equation that fails anywhere fails nearly everywhere.
            if _is_evident(region, size, rule) or (sweep > 0 and rule.low == rule.high):
                continue
            most, relative = PROBES // rule.points, rule.move == ALONG and sweep % 2 == 1
            for start in range(STARTS):
                # The worst of many is mostly at one place, and the worst of a few is anywhere.
                if _hunt(region, size, number, most >> start, 0, 0, relative):
                    return number
            for place in range(size):
                landmark = _landmark(region, place)  # a narrow spike or dip can only stand there
                for approach in range(1, NARROWINGS * (landmark >= 0)):
                    if _hunt(region, size, number, most >> 1, landmark, approach, relative):
                        return number
    return -1


@inlined
def keep_test(region: Region, size: int, number: int, sheet: np.ndarray) -> None:
    """The test that a hunt has just found takes the place of the oldest that fits are held to."""
    rule = region.rules[number]
    slot, rule.kept = rule.first + rule.kept % TESTS, rule.kept + 1
    for each in range(list_moving(region, size, number)):
        column = region.inputs[each].moving
        for point in range(rule.points):
            line(sheet, INPUTS + column)[slot + point * TESTS] = region.inputs[column].test[point]


@kernel(void(RegionType, float64[:, ::1]))
def draw_tests(region: Region, sheet: np.ndarray) -> None:
    """The first that fits are held to."""
    inputs = len(region.inputs)
    for column in range(inputs):
        region.inputs[column].moving = column
    for number in range(len(region.rules)):
        rule = region.rules[number]
        _draw(region, number, inputs, TESTS, 1.0)
        for column in range(inputs):
            for probe in range(TESTS * rule.points):
                line(sheet, INPUTS + column)[rule.first + probe] = probe_line(region, column)[probe]
