"""Everyday shapes as building blocks. Each is laid over the values that its argument takes on the rows."""

import numpy as np

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.holes import aim_view
from srcore.kernels.evolution.initialisation import random_variable
from srcore.kernels.evolution.variation import new_piece, random_node, random_term, splice
from srcore.kernels.interpreter.evaluation import forward, line, line_of
from srcore.kernels.interpreter.programs import (
    copy_program,
    push,
    push_constant,
    push_node,
    push_range,
    push_subtree,
)
from srcore.kernels.layout import (
    ADD,
    MUL,
    START_WEIGHT,
    TARGET,
    VARIABLE,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.randomness import bell, below, chance, sign
from srcore.kernels.signatures import int64, void

ARGUMENT, CENTRE, WIDTH = range(VARIABLE, VARIABLE + 3)
"""The inputs of a shape in `island.shapes`."""


@kernel(void(IslandType, ProgramType, DataType, int64))
def apply_shape(island: Record, piece: Record, data: Data, row: int) -> None:
    """The piece becomes a random shape of itself, centred near its value on a row of the screen."""
    random, argument, sheet = island.random, island.twin, data.sight
    if island.shapes.count == 0:
        return
    shape, rows = island.shapes.program[below(random, island.shapes.count)], sheet.shape[1]
    copy_program(argument, piece)
    forward(argument, sheet, 0, rows)
    island.work += 40 * argument.size
    values = line(sheet, line_of(argument, argument.size - 1))
    reach = nearest = 0.0
    for _ in range(6):
        gap = values[below(random, rows)] - values[row]
        reach += abs(gap) / 6
        nearest = gap if gap != 0 and (nearest == 0 or abs(gap) < abs(nearest)) else nearest
    # Just off the row, so that a corner or a step has it on one side.
    centre, width = values[row] + 0.1 * nearest, sign(random) * reach * np.exp(bell(random) - 0.7)
    piece.size = 0
    for node in range(shape.size):
        code = shape.code[node]
        if code == ARGUMENT:
            push_range(piece, argument, 0, argument.size)
        elif code > ARGUMENT:
            push_constant(piece, centre if code == CENTRE else width)
        else:
            push_node(piece, code, shape.value[node])


@inlined
def _missed_row(island: Record, parent: Record, data: Data) -> int:
    """Of a few random rows, the one that the parent misses most."""
    sheet = data.sight
    aim_view(island, data)
    forward(parent, sheet, 0, sheet.shape[1])
    island.work += 40 * parent.size
    predicted, chosen, most = line(sheet, line_of(parent, parent.size - 1)), 0, -1.0
    for _ in range(1 << below(island.random, 6)):
        row = below(island.random, sheet.shape[1])
        miss = abs(line(sheet, TARGET)[row] - predicted[row]) * line(sheet, START_WEIGHT)[row]
        chosen, most = (row, miss) if miss > most else (chosen, most)
    return chosen


@kernel(void(IslandType, ProgramType, DataType))
def shape_mutation(island: Record, parent: Record, data: Data) -> None:
    """A subtree is put through a shape; or a shape of an input joins the formula, or multiplies a term."""
    random, piece, row = island.random, new_piece(island), _missed_row(island, parent, data)
    node, in_place = random_node(island, parent), chance(random, 0.45)
    if in_place or chance(random, 0.2):
        push_subtree(piece, parent, node)
    else:
        push(piece, random_variable(island))
    apply_shape(island, piece, data, row)
    if not in_place:
        multiplied = chance(random, 0.45)
        if multiplied and chance(random, 0.5):
            push_constant(piece, 1 + bell(random))
            push(piece, ADD)
        elif not multiplied and chance(random, 0.25):
            push_subtree(piece, parent, random_term(island, parent))
            push(piece, MUL)
        node = random_term(island, parent) if multiplied else parent.size - 1
        push_subtree(piece, parent, node)
        push(piece, MUL if multiplied else ADD)
    splice(island, parent, node)
