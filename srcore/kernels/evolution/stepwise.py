"""A forward step of stepwise regression, inside a formula: which block, added at which node, gains most.

A gain of a percent is lost in the noise of the screen. The score test (Rao, 1948) sees it on the working
rows, at a small part of the cost of a fit, since all candidates share the parent's normal equations.
"""

import numpy as np

from srcore.kernels.algebra.sums import is_sum
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.initialisation import random_variable
from srcore.kernels.evolution.variation import new_piece, random_node, splice
from srcore.kernels.interpreter.evaluation import backward, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import (
    copy_program,
    left_of,
    push,
    push_constant,
    push_range,
    push_subtree,
)
from srcore.kernels.layout import (
    ADD,
    ADJOINTS,
    LITERAL,
    MAX_BLOCKS,
    MUL,
    PARAMETER,
    RESIDUAL,
    SHEET_TYPES,
    SQUARED,
    TARGET,
    WORKING,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.optimiser.fitting import pass_cost
from srcore.kernels.optimiser.least_squares import (
    add_unknown,
    aim_at_residual,
    factorise,
    solve,
    substitute,
    tolerance,
)
from srcore.kernels.optimiser.losses import reweigh, unweigh
from srcore.kernels.randomness import below, chance, uniform
from srcore.kernels.signatures import boolean, float64, int64, void

BLOCKS_TESTED, SITES_TESTED = 24, 3
OWN_PARTS, BARE_INPUTS = 0.3, 0.2
"""The shares of blocks that are a part of the parent, and an input. The others come from the bank."""
JOINING_NODES = 3
RIDGE = 1e-4
"""As in a fit's first step. It keeps rounding from passing for a column's own share."""
_STRIDE = 127
"""A prime above any count of sites, so that steps of it visit each once."""


@inlined
def _take_residual(sheet: np.ndarray, program: Record) -> None:
    residual, target = line(sheet, RESIDUAL), line(sheet, TARGET)
    predicted = line(sheet, line_of(program, program.size - 1))
    for row in range(sheet.shape[1]):
        residual[row] = target[row] - predicted[row]


@inlined
def _multiply(sheet: np.ndarray, out: int, first: int, second: int) -> None:
    product, a, b = line(sheet, out), line(sheet, first), line(sheet, second)
    for row in range(sheet.shape[1]):
        product[row] = a[row] * b[row]


@kernel(int64(IslandType, ProgramType))
def _list_sites(island: Record, parent: Record) -> int:
    """The nodes at which a block may join, and whether it scales each or is added. Returns their count."""
    step, count = island.step, 0
    step.scales[:] = 0
    for node in range(parent.size - 1, -1, -1):
        code, is_summed = parent.code[node], step.scales[node]
        if is_sum(code):
            step.scales[node - 1] = step.scales[left_of(parent, node)] = 1
        # Adding to a term is adding to its sum.
        if code == PARAMETER or not (is_summed or code == LITERAL):
            step.site[count], count = node, count + 1
        step.scales[node] = not is_summed and is_sum(code) and chance(island.random, 0.7)
    return count


@kernel(*(boolean(IslandType, ProgramType, sheet) for sheet in SHEET_TYPES))
def linearise_parent(island: Record, parent: Record, sheet: np.ndarray) -> bool:
    """Factorise its normal equations, and leave each site's effect in its line of adjoints."""
    system, rows = island.fitter.full, sheet.shape[1]
    island.fitter.wanted[:] = 1
    forward(parent, sheet, 0, rows)
    fill(line(sheet, ADJOINTS + parent.size - 1), rows, 1.0)
    backward(parent, sheet, island.fitter)
    if island.rules.loss != SQUARED:
        unweigh(sheet, island.rules)
        _take_residual(sheet, parent)
        reweigh(sheet, island.rules)
    _take_residual(sheet, parent)
    system.centred = True
    if not aim_at_residual(system, sheet):
        return False
    for node in range(parent.size):
        if parent.code[node] == PARAMETER:
            add_unknown(system, sheet, ADJOINTS + node, node)
        elif island.step.scales[node]:
            _multiply(sheet, ADJOINTS + node, ADJOINTS + node, line_of(parent, node))
    factorise(system, 0, 0.1 * RIDGE, tolerance(sheet.itemsize == 8))
    for column in range(system.count):
        system.solution[column] = system.moment[column]
    substitute(system)
    for column in range(system.count):
        island.step.explained[column] = system.solution[column]
    island.work += pass_cost(2 * parent.size + system.count * (system.count + 8) // 4, sheet)
    return True


@kernel(*(float64(IslandType, sheet, int64, int64) for sheet in SHEET_TYPES))
def score_test(island: Record, sheet: np.ndarray, site: int, values: int) -> float:
    """What a multiple of a line, joined at a site, would explain beyond what the parameters can.

    Its column stays in the normal equations, just past their count.
    """
    system = island.fitter.full
    column = system.count
    island.work += pass_cost(2 + column // 3, sheet) + column * column
    _multiply(sheet, RESIDUAL, ADJOINTS + site, values)
    if not add_unknown(system, sheet, RESIDUAL, site):
        return 0.0
    system.count = column
    for other in range(column):
        system.solution[other] = system.gram[column, other]
    own, aim = system.gram[column, column] * (1 + RIDGE) - substitute(system), system.moment[column]
    for other in range(column):
        aim -= system.solution[other] * island.step.explained[other]
    return aim * aim / own if own > 0 else 0.0


@kernel(void(IslandType, ProgramType, int64))
def _draw_block(island: Record, parent: Record, room: int) -> None:
    """Into `island.piece`. An input stands in for one that is too large."""
    block, kind, place = new_piece(island), uniform(island.random), below(island.random, MAX_BLOCKS)
    if kind < OWN_PARTS:
        push_subtree(block, parent, random_node(island, parent))
    elif kind > OWN_PARTS + BARE_INPUTS and island.bank.scale[place] > 0:
        push_range(block, island.bank.block[place], 0, island.bank.block[place].size)
    if not 0 < block.size <= room:
        push(new_piece(island), random_variable(island))


@kernel(*(int64(IslandType, ProgramType, sheet, int64) for sheet in SHEET_TYPES))
def _best_addition(island: Record, parent: Record, sheet: np.ndarray, room: int) -> int:
    """Its site, or -1. Its block is left in `island.twin`, and its column in the normal equations."""
    step, block, best = island.step, island.piece, island.twin
    sites, site, most = _list_sites(island, parent), -1, 0.0
    if sites == 0 or not linearise_parent(island, parent, sheet):
        return -1
    thrift = 0.7 + 2 * uniform(island.random)
    for _ in range(BLOCKS_TESTED):
        _draw_block(island, parent, room)
        forward(block, sheet, 0, sheet.shape[1])
        island.work += pass_cost(block.size, sheet)
        values, cost = line_of(block, block.size - 1), np.exp(thrift * np.log(block.size + JOINING_NODES))
        first, turn, turns = below(island.random, sites), 0, SITES_TESTED
        while turn < min(turns, sites):
            node, turn = step.site[(first + turn * _STRIDE) % sites], turn + 1
            gain = score_test(island, sheet, node, values) / cost
            # A block that does well at one site may do better at another.
            turns += SITES_TESTED * (gain > 0.5 * most > 0)
            if gain > most:
                site, most = node, gain
                copy_program(best, block)
    if site >= 0:
        forward(best, sheet, 0, sheet.shape[1])
        score_test(island, sheet, site, line_of(best, best.size - 1))
    return site


@kernel(boolean(IslandType, DataType, ProgramType, int64))
def step_forward(island: Record, data: Data, parent: Record, largest: int) -> bool:
    """Make `island.child`, with all its parameters moved by the Gauss-Newton step that the test foresaw."""
    system, moved, room = island.fitter.full, island.model, largest - parent.size - JOINING_NODES
    if room < 1:
        return False
    if island.rules.precise:
        site = _best_addition(island, parent, data.double[WORKING], room)
    else:
        site = _best_addition(island, parent, data.single[WORKING], room)
    if site < 0:
        return False
    system.count += 1
    offset = solve(system, 0, RIDGE, tolerance(island.rules.precise))
    copy_program(moved, parent)
    for column in range(system.count - 1):
        moved.value[system.position[column]] += system.solution[column]
    piece, scales = new_piece(island), island.step.scales[site]
    push_subtree(piece, moved, site)
    push_range(piece, island.twin, 0, island.twin.size)
    push_constant(piece, system.solution[system.count - 1])
    push(piece, MUL)
    if scales:
        push_constant(piece, 1.0)
        push(piece, ADD)
    push(piece, MUL if scales else ADD)
    splice(island, moved, site)
    push_constant(island.child, offset)
    push(island.child, ADD)
    return True
