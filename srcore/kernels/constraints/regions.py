"""A domain as the check takes it, with room for one formula, and that formula's values in it."""

from collections.abc import Sequence

import numpy as np
from numba import float64, int64, types, void

from srcore.expressions.tree import Tree, height, nodes, size
from srcore.kernels import layout
from srcore.kernels.compiler import Pointer, inlined, kernel
from srcore.kernels.interpreter.evaluation import fill, line
from srcore.kernels.interpreter.operator_loops import apply_operator
from srcore.kernels.interpreter.programs import arity
from srcore.kernels.layout import PARAMETER, VARIABLE, ProgramType, Record, Region, RegionType
from srcore.kernels.translation import code_of
from srcore.problem.domain import Domain

PROBES = 512
ANGLE_A_STEP = 2.0
"""Between an input's neighbouring values, on average: a wave needs about three of them a period."""
ON_POINTS, ON_SWEEP, ON_PROBES, _STACK = range(4)
"""Lines of the sheet for results. They follow a line of points and a line of probes for each input."""


def region_of(domain: Domain, columns: Sequence[int], most_nodes: int, most_height: int) -> Region:
    columns, count = list(columns), domain.points.shape[1]
    inputs = np.zeros(len(columns), layout.INPUT)
    inputs["low"], inputs["high"] = domain.ranges[:, columns]
    inputs["switch"] = domain.switches[columns]
    inputs["widest_angle"] = np.inf if domain.levels is None else ANGLE_A_STEP * domain.levels[columns]
    sheet = np.empty((2 * len(columns) + _STACK + 2 * most_height + 2, max(count, PROBES)))
    sheet[: len(columns), :count] = domain.points[columns]
    return Region(np.zeros(most_nodes, layout.NODE), inputs, sheet, count, *map(float, domain.limits))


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


@kernel(types.CPointer(float64)(RegionType, int64, int64))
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
