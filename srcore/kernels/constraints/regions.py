"""A domain as the check takes it, with room for one formula, and that formula's values in it."""

from collections.abc import Sequence

import numpy as np

from srcore.expressions.tree import Tree, height, nodes, size
from srcore.kernels import layout
from srcore.kernels.compiler import Pointer, inlined, kernel
from srcore.kernels.constraints import demanded
from srcore.kernels.interpreter.evaluation import fill, line
from srcore.kernels.interpreter.operator_loops import apply_operator
from srcore.kernels.interpreter.programs import arity
from srcore.kernels.layout import PARAMETER, VARIABLE, ProgramType, Record, Region, RegionType
from srcore.kernels.signatures import PointerTo, float64, int64, void
from srcore.kernels.translation import code_of
from srcore.problem.domain import Domain, PlacedRule
from srcore.problem.rules import Claim

PROBES = 512
ANGLE_A_STEP = 2.0
"""Between an input's neighbouring values, on average: a wave needs about three of them a period."""
ON_POINTS, ON_SWEEP, ON_PROBES, _STACK = range(4)
"""Lines of the sheet for results. They follow a line of points and a line of probes for each input."""
_TESTS = {
    Claim.WITHIN: (layout.STILL, (1,)),
    Claim.INCREASING: (layout.ALONG, (-1, 1)),
    Claim.DECREASING: (layout.ALONG, (1, -1)),
    Claim.CONVEX: (layout.ALONG, (1, -2, 1)),
    Claim.CONCAVE: (layout.ALONG, (-1, 2, -1)),
    Claim.ODD: (layout.MIRRORED, (1, 1)),
    Claim.EVEN: (layout.MIRRORED, (1, -1)),
    Claim.SYMMETRIC: (layout.SWAPPED, (1, -1)),
}
_EQUATIONS_FIRST = 1e3
"""A fit that met a bound first might leave itself no way to meet an equation."""


def region_of(domain: Domain, columns: Sequence[int], most_nodes: int, most_height: int) -> Region:
    columns, count = list(columns), domain.points.shape[1]
    inputs = np.zeros(len(columns), layout.INPUT)
    inputs["low"], inputs["high"] = domain.ranges[:, columns]
    inputs["switch"] = domain.switches[columns]
    inputs["widest_angle"] = np.inf if domain.levels is None else ANGLE_A_STEP * domain.levels[columns]
    sheet = np.empty((2 * len(columns) + _STACK + 2 * most_height + 2, max(count, PROBES)))
    sheet[: len(columns), :count] = domain.points[columns]
    rules = np.zeros(len(domain.rules), layout.RULE)
    boxes = np.empty((len(rules), 2, len(columns)))
    for placed, rule, box in zip(domain.rules, rules, boxes, strict=True):
        box[:], rule["first"] = placed.box[:, columns], layout.TESTS * rules["points"].sum()
        rule["is_inside"] = (inputs["low"] <= box[0]).all() and (box[1] <= inputs["high"]).all()
        _write_rule(placed, columns, rule)
    room, (lowest, highest) = np.zeros(most_nodes, layout.NODE), map(float, domain.limits)
    return Region(room, inputs, sheet, count, lowest, highest, rules, boxes, demanded(domain).value)


def _write_rule(placed: PlacedRule, columns: list[int], rule: np.void) -> None:
    move, weights = _TESTS[placed.rule.claim]
    rule["move"], rule["points"], rule["weight"][: len(weights)] = move, len(weights), weights
    first, last = (placed.columns[0], placed.columns[-1]) if placed.columns else (0, 0)
    rule["column"], rule["other"] = columns.index(first), columns.index(last)
    low, high = placed.rule.limits if move == layout.STILL else (0, np.inf if move == layout.ALONG else 0)
    rule["low"], rule["high"], rule["tolerance"] = low, high, placed.tolerance
    rule["span"], rule["urgency"] = (
        np.ptp(placed.box[:, first]),
        _EQUATIONS_FIRST ** (low == high) / placed.unit,
    )


def region_for(tree: Tree, domain: Domain, columns: Sequence[int]) -> Region:
    """With a formula of those columns in it."""
    region = region_of(domain, columns, size(tree), height(tree))
    region.nodes["code"], region.nodes["value"] = zip(*map(code_of, nodes(tree)), strict=True)
    return region


@kernel(void(RegionType, ProgramType))
def load(region: Region, program: Record) -> None:
    for node in range(program.size):
        region.nodes[node].code, region.nodes[node].value = program.code[node], program.value[node]


@kernel(void(RegionType, int64))
def link(region: Region, size: int) -> None:
    """Note where each node's subtree and first operand are, and which leaf is the first of its input."""
    nodes = region.nodes
    for place in range(size):
        node = nodes[place]
        node.left = place - 1 if arity(node.code) < 2 else nodes[place - 1].first - 1
        node.first = place if arity(node.code) == 0 else nodes[node.left].first
        if node.code >= VARIABLE:
            region.inputs[node.code - VARIABLE].leaf = -1
    for place in range(size):
        if nodes[place].code >= VARIABLE and region.inputs[nodes[place].code - VARIABLE].leaf < 0:
            region.inputs[nodes[place].code - VARIABLE].leaf = place


@inlined
def input_at(region: Region, place: int) -> int:
    """The input whose first leaf a node is, or -1. So a walk over the nodes meets each input once."""
    column = region.nodes[place].code - VARIABLE
    return column if column >= 0 and region.inputs[column].leaf == place else -1


@inlined
def result_line(region: Region, which: int) -> Pointer:
    return line(region.sheet, 2 * len(region.inputs) + which)


@inlined
def probe_line(region: Region, column: int) -> Pointer:
    return line(region.sheet, len(region.inputs) + column)


@kernel(PointerTo(float64)(RegionType, int64, int64))
def values_of(region: Region, root: int, probes: int) -> Pointer:
    """A subtree's values on so many probes, or with none on the points. They last until the next call."""
    nodes, sheet, depth = region.nodes, region.sheet, 0
    count, stack = probes if probes else region.points, 2 * len(region.inputs) + _STACK
    for place in range(nodes[root].first, root + 1):
        node = nodes[place]
        depth += 1 - arity(node.code)
        # Each level alternates between two lines, so that no loop writes over its operand.
        node.line = stack + 2 * depth - 2
        if node.code >= VARIABLE:
            node.line = node.code - VARIABLE + (len(region.inputs) if probes else 0)
        elif node.code >= PARAMETER:
            fill(line(sheet, node.line), count, node.value)
        else:
            node.line += nodes[node.left].line == node.line
            first, last = line(sheet, nodes[node.left].line), line(sheet, nodes[place - 1].line)
            apply_operator(node.code, count, first, last, line(sheet, node.line))
    return line(sheet, nodes[root].line)
