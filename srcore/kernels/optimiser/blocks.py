"""A Gauss-Newton step for a composed formula, whose rows come in a block for each group.

A group's own parameters touch only its block. So they are eliminated block by block, and the shared ones are
solved from what is left (the Schur complement), at a cost that is linear in the groups.
"""

import numpy as np

from srcore.kernels.algebra.genomes import is_own, values_of_own
from srcore.kernels.compiler import Pointer, address, inlined, kernel, summing
from srcore.kernels.interpreter.evaluation import backward, dot, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import left_of
from srcore.kernels.layout import (
    ADJOINTS,
    DESIGN,
    FIT_WEIGHT,
    INPUTS,
    PARAMETER,
    RESIDUAL,
    SHEET_TYPES,
    TARGET,
    VARIABLE,
    IslandType,
    ProgramType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.fitting import moved_by, pass_cost
from srcore.kernels.optimiser.least_squares import AIM, factorise, solve, solve_factorised
from srcore.kernels.optimiser.unknowns import bounded, own_values
from srcore.kernels.signatures import boolean, float64, int64, void

OWN_LINEAR, OWN, SHARED_LINEAR, SHARED = range(4)
"""The kinds of column, in their order. `blocks.edge` says where each ends."""
_DOUBLE = SHEET_TYPES[1]


@inlined
def block_of(blocks: Record, sheet: np.ndarray, index: int, group: int) -> tuple[Pointer, int]:
    """A group's stretch of a line, and its length."""
    start = blocks.start[blocks.sample, group]
    return address(sheet, index * sheet.shape[1] + start), blocks.start[blocks.sample, group + 1] - start


@kernel(*(void(IslandType, TermsType, ProgramType, sheet) for sheet in SHEET_TYPES))
def spread_own_values(island: Record, terms: Record, program: Record, sheet: np.ndarray) -> None:
    """To each own parameter's line of inputs."""
    for node in range(program.size):
        if is_own(island, program.code[node]):
            values = values_of_own(island, terms, program.code[node])
            for group in range(island.blocks.groups[island.blocks.sample]):
                out, rows = block_of(island.blocks, sheet, INPUTS + program.code[node] - VARIABLE, group)
                fill(out, rows, values[group])


@summing
def _squares(residual: Pointer, weight: Pointer, rows: int) -> float:
    total = 0.0
    for row in range(rows):
        total += np.float64(residual[row] * weight[row]) ** 2
    return total if total < np.inf else np.inf


@kernel(*(float64(IslandType, TermsType, sheet) for sheet in SHEET_TYPES))
def evaluate(island: Record, terms: Record, sheet: np.ndarray) -> float:
    """The weighted squares of the residuals. Each group's are left in `blocks.squares`."""
    blocks, form, rows = island.blocks, island.form, sheet.shape[1]
    whole, groups, total = form.whole, blocks.groups[blocks.sample], 0.0
    island.work += pass_cost(whole.size + 2, sheet) + 8 * groups * (1 + blocks.owns)
    for node in range(whole.size):
        if whole.code[node] == PARAMETER:
            whole.value[node] = terms.forest.value[form.source[node]]
    spread_own_values(island, terms, whole, sheet)
    forward(whole, sheet, 0, rows)
    predicted, target = line(sheet, line_of(whole, whole.size - 1)), line(sheet, TARGET)
    residual = line(sheet, RESIDUAL)
    for row in range(rows):
        residual[row] = target[row] - predicted[row]
    for group in range(groups):
        weight, count = block_of(blocks, sheet, FIT_WEIGHT, group)
        blocks.squares[group] = _squares(block_of(blocks, sheet, RESIDUAL, group)[0], weight, count)
        total += blocks.squares[group]
    return total


@inlined
def _add_weighted(out: Pointer, values: Pointer, weight: Pointer, rows: int) -> None:
    for row in range(rows):
        value = np.float64(values[row]) * weight[row]
        out[row] += value if abs(value) < np.inf else 0.0


@kernel(*(void(IslandType, sheet, _DOUBLE, int64) for sheet in SHEET_TYPES))
def _write_columns(island: Record, sheet: np.ndarray, design: np.ndarray, free: int) -> None:
    """The weighted Jacobian by the `free` unknowns, and after it the residual. Their sums need float64."""
    blocks, whole, wanted, rows = island.blocks, island.form.whole, island.fitter.wanted, sheet.shape[1]
    columns = passes = 0
    for kind in range(4):
        for unknown in range(blocks.count):
            if free >> unknown & 1 and 2 * (unknown >= blocks.owns) + (~blocks.linear >> unknown & 1) == kind:
                blocks.column[columns] = unknown
                columns += 1
        blocks.edge[kind] = columns
    for node in range(whole.size):
        wanted[node] = blocks.unknown[node] >= 0 and free >> blocks.unknown[node] & 1 != 0
        if whole.code[node] < PARAMETER:
            wanted[node] = wanted[node - 1] | wanted[left_of(whole, node)]
        passes += wanted[node]
    fill(line(sheet, ADJOINTS + whole.size - 1), rows, 1.0)
    backward(whole, sheet, island.fitter)
    for column in range(columns + 1):
        fill(line(design, DESIGN + column), rows, 0.0)
    for column in range(columns):
        for node in range(whole.size):
            if blocks.unknown[node] == blocks.column[column]:
                adjoint = line(sheet, ADJOINTS + node)
                _add_weighted(line(design, DESIGN + column), adjoint, line(sheet, FIT_WEIGHT), rows)
    _add_weighted(line(design, DESIGN + columns), line(sheet, RESIDUAL), line(sheet, FIT_WEIGHT), rows)
    island.work += pass_cost(passes, sheet) + pass_cost((columns + 1) * (columns + 6) // 5, design)


@inlined
def _is_held(blocks: Record, unknown: int, value: float, pull: float) -> bool:
    """At a limit that the rows pull it across."""
    return (value <= blocks.low[unknown] and pull < 0) or (value >= blocks.high[unknown] and pull > 0)


@kernel(void(IslandType, TermsType, _DOUBLE, int64, float64))
def _eliminate(island: Record, terms: Record, design: np.ndarray, group: int, tolerance: float) -> None:
    """Regress the shared columns and the residual on a group's own, and take that out of the system."""
    blocks, own, shared = island.blocks, island.fitter.linear, island.fitter.full
    own.count, cross = blocks.edge[OWN], blocks.cross
    for column in range(own.count):
        values, rows = block_of(blocks, design, DESIGN + column, group)
        for other in range(column + 1):
            own.gram[column, other] = dot(values, block_of(blocks, design, DESIGN + other, group)[0], rows)
        for other in range(shared.count + 1):
            partner = block_of(blocks, design, DESIGN + own.count + other, group)[0]
            cross[other, column] = dot(values, partner, rows)
        unknown = blocks.column[column]
        if _is_held(blocks, unknown, own_values(island, terms, unknown)[group], cross[shared.count, column]):
            own.gram[column, column] = 0.0
    factorise(own, blocks.edge[OWN_LINEAR], blocks.damping[group], tolerance)
    for other in range(shared.count + 1):
        for column in range(own.count):
            own.solution[column] = cross[other, column]
        solve_factorised(own)
        for column in range(own.count):
            slope = blocks.slopes[group, other, column] = own.solution[column]
            for earlier in range(min(other + 1, shared.count)):
                if other < shared.count:
                    shared.gram[other, earlier] -= slope * cross[earlier, column]
                else:
                    shared.moment[earlier] -= slope * cross[earlier, column]
    island.work += 60 + 20 * own.count * (own.count + 2 * shared.count + 2)


@inlined
def _tolerance(sheet: np.ndarray) -> float:
    return 1e-13 if sheet.itemsize == 8 else 1e-10


@kernel(*(void(IslandType, TermsType, sheet, _DOUBLE, int64) for sheet in SHEET_TYPES))
def linearise_blocks(island: Record, terms: Record, sheet: np.ndarray, design: np.ndarray, free: int) -> None:
    """After `evaluate`: the normal equations of the shared unknowns among the `free`, the own following."""
    blocks, system, rows = island.blocks, island.fitter.full, sheet.shape[1]
    _write_columns(island, sheet, design, free)
    first, aim = DESIGN + blocks.edge[OWN], line(design, DESIGN + blocks.edge[SHARED])
    system.count, system.centred = blocks.edge[SHARED] - blocks.edge[OWN], False
    system.mean[AIM], system.scale[AIM], system.moment[AIM] = 0.0, 1.0, dot(aim, aim, rows)
    for column in range(system.count):
        values = line(design, first + column)
        for other in range(column + 1):
            system.gram[column, other] = dot(values, line(design, first + other), rows)
        system.moment[column], blocks.length[column] = dot(values, aim, rows), system.gram[column, column]
        system.position[column] = blocks.position[blocks.column[blocks.edge[OWN] + column]]
        system.mean[column], system.scale[column] = 0.0, 1.0
    for group in range(blocks.groups[blocks.sample] * (blocks.edge[OWN] > 0)):
        _eliminate(island, terms, design, group, _tolerance(sheet))
    for column in range(system.count):
        unknown, value = blocks.column[blocks.edge[OWN] + column], terms.forest.value[system.position[column]]
        is_explained = system.gram[column, column] < _tolerance(sheet) * blocks.length[column]
        if is_explained or _is_held(blocks, unknown, value, system.moment[column]):
            system.gram[column, column] = 0.0


@kernel(*(void(IslandType, TermsType, sheet, _DOUBLE, int64, float64, boolean) for sheet in SHEET_TYPES))
def step(
    island: Record,
    terms: Record,
    sheet: np.ndarray,
    design: np.ndarray,
    free: int,
    damping: float,
    geometric: bool,
) -> None:
    """After `evaluate`, move the `free` unknowns. Linear ones are not damped."""
    blocks, system, genome = island.blocks, island.fitter.full, terms.forest
    linearise_blocks(island, terms, sheet, design, free)
    edge = blocks.edge
    solve(system, edge[SHARED_LINEAR] - edge[OWN], damping, _tolerance(sheet))
    for column in range(system.count):
        node, bends = system.position[column], edge[OWN] + column >= edge[SHARED_LINEAR]
        moved = moved_by(genome.value[node], system.solution[column], geometric and bends)
        genome.value[node] = bounded(blocks, blocks.column[edge[OWN] + column], moved)
    for column in range(edge[OWN]):
        values, bends = own_values(island, terms, blocks.column[column]), column >= edge[OWN_LINEAR]
        for group in range(blocks.groups[blocks.sample]):
            move = blocks.slopes[group, system.count, column]
            for other in range(system.count):
                move -= blocks.slopes[group, other, column] * system.solution[other]
            moved = moved_by(values[group], move, geometric and bends)
            values[group] = bounded(blocks, blocks.column[column], moved)
