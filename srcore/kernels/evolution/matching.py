"""Looking at what is left: find the small formula that would best mend a model at one of its nodes.

The model's slope by that node turns its residuals into what the node's value should have been, to
first order. A few sums per block then tell how much each block of a bank would explain.
"""

import numpy as np

from srcore.kernels.algebra.simplification import simplify
from srcore.kernels.compiler import Pointer, address, inlined, kernel, summing
from srcore.kernels.constraints.admission import admit
from srcore.kernels.evolution.holes import aim_view, gift_of
from srcore.kernels.evolution.initialisation import random_operator, random_variable
from srcore.kernels.evolution.selection import tournament
from srcore.kernels.evolution.shaping import apply_shape
from srcore.kernels.evolution.variation import new_piece, push_random_function, random_node, splice
from srcore.kernels.interpreter.evaluation import backward, dot, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import (
    copy_program,
    first_of,
    push,
    push_constant,
    push_range,
    push_subtree,
)
from srcore.kernels.layout import (
    ADD,
    ADJOINTS,
    DIV,
    FIT_WEIGHT,
    LOGISTIC,
    MAX_BLOCKS,
    MUL,
    RESIDUAL,
    SCREEN_ROWS,
    SQUARE,
    SQUARED,
    TARGET,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.optimiser.losses import reweigh, unweigh
from srcore.kernels.randomness import below, chance, uniform
from srcore.kernels.signatures import boolean, int64, void

BLOCKS_TRIED = 384
LARGEST_BLOCK = 12
SHAPE_SHARE = 0.15
"""Of the random blocks, those that are an everyday shape of one input."""
AIM, DIRECTION, FREE = range(3)
"""Lines of `bank.vectors`: what to explain, how a block enters, then what fitting can adjust anyway."""


@kernel(void(IslandType, ProgramType, DataType))
def _push_random_block(island: Record, block: Record, data: Data) -> None:
    random, allowed = island.random, island.rules.allowed
    push(block, random_variable(island))
    if chance(random, SHAPE_SHARE):
        apply_shape(island, block, data, below(random, data.sight.shape[1]))
        return
    for _ in range(below(random, 3) + below(random, 2)):
        push(block, random_variable(island))
        if chance(random, 0.15) and allowed[SQUARE]:
            push(block, SQUARE)
        push(
            block,
            (MUL if chance(random, 0.5) else DIV) if chance(random, 0.6) else random_operator(island, 2),
        )
    kind = uniform(random)
    if kind < 0.3:
        push(block, random_operator(island, 1))
    elif kind < 0.5:
        push_random_function(island, block, data)


@kernel(void(IslandType, DataType))
def restock(island: Record, data: Data) -> None:
    """Put a new block in the bank: a random one, or a part of a good model, or the inverse of either."""
    random, bank, block, sheet = island.random, island.bank, new_piece(island), data.sight
    inverted = chance(random, 0.25)
    if inverted:
        push_constant(block, 1.0)
    if island.archive.count > 0 and chance(random, 0.2):
        donor = gift_of(island, island.archive.member[tournament(island, island.archive, 16)], False)
        push_subtree(block, donor, random_node(island, donor))
    else:
        _push_random_block(island, block, data)
    if inverted:
        push(block, DIV)
    island.work += 2000
    if not (
        admit(island, block)
        and simplify(island, block)
        and block.size <= LARGEST_BLOCK
        and admit(island, block)
    ):
        return
    forward(block, sheet, 0, sheet.shape[1])
    values = line(sheet, line_of(block, block.size - 1))
    length = np.sqrt(dot(values, values, sheet.shape[1]))
    if 0 < length < np.inf:
        # A form has one place, so common forms do not crowd the bank.
        place = (block.key ^ block.key >> 20) % MAX_BLOCKS
        copy_program(bank.block[place], block)
        bank.scale[place], bank.hole[place] = 1 / length, island.form.hole
        for row in range(sheet.shape[1]):
            bank.values[place, row] = values[row] / length


@inlined
def _remove_along(vector: Pointer, unit: Pointer, rows: int) -> None:
    part = dot(vector, unit, rows)
    for row in range(rows):
        vector[row] -= part * unit[row]


@inlined
def _normalise(vector: Pointer, rows: int, least: float) -> float:
    length = np.sqrt(dot(vector, vector, rows))
    scale = 1 / length if length > least else 0.0
    for row in range(rows):
        vector[row] *= scale
    return length


@summing
def _explained(probes: np.ndarray, values: Pointer) -> tuple[float, float]:
    """A block's product with the aim, and the squared length of what fitting could not supply without it."""
    aim = own = first = second = third = np.float32(0)
    for row in range(SCREEN_ROWS):
        value = values[row]
        aim += value * probes[AIM, row]
        own += value * value * probes[DIRECTION, row]
        first += value * probes[FREE, row]
        second += value * probes[FREE + 1, row]
        third += value * probes[FREE + 2, row]
    return np.float64(aim), np.float64(own) * 1.0001 - np.float64(
        first * first + second * second + third * third
    )


@kernel(int64(IslandType, int64))
def _best_block(island: Record, rows: int) -> int:
    """Of a stretch of the bank, the block that explains most, or -1."""
    bank = island.bank
    vectors, probes = bank.vectors, bank.probes
    for index in range(FREE, FREE + 3):
        _normalise(line(vectors, index), rows, 0.0)
        for earlier in range(FREE, index):
            _remove_along(line(vectors, index), line(vectors, earlier), rows)
        _normalise(line(vectors, index), rows, 1e-6)
        _remove_along(line(vectors, AIM), line(vectors, index), rows)
    _normalise(line(vectors, AIM), rows, 0.0)
    scale = 1 / np.sqrt(dot(line(vectors, DIRECTION), line(vectors, DIRECTION), rows))
    for index in range(FREE + 3):
        for row in range(rows):
            probes[index, row] = (
                vectors[index, row] * vectors[DIRECTION, row] * scale * (scale if index == DIRECTION else 1.0)
            )
    best, most = -1, 0.0
    bank.cursor += 16  # a stretch that slides slowly stays in the cache
    for turn in range(BLOCKS_TRIED):
        place = (bank.cursor + turn) & (MAX_BLOCKS - 1)
        if bank.scale[place] > 0 and bank.hole[place] == island.form.hole:
            aim, own = _explained(probes, address(bank.values, place * SCREEN_ROWS))
            if own > 0 and aim * aim > most * own:
                best, most = place, aim * aim / own
    return best


@kernel(boolean(IslandType, ProgramType, DataType))
def residual_match(island: Record, parent: Record, data: Data) -> bool:
    """Add a block to a subtree, multiply the subtree by one, or replace it with one."""
    random, bank, sheet, wanted = island.random, island.bank, data.sight, island.fitter.wanted
    restock(island, data)
    aim_view(island, data)
    rows, vectors, root = sheet.shape[1], bank.vectors, parent.size - 1
    node = root if chance(random, 0.15) else random_node(island, parent)
    multiplied, shifted = chance(random, 0.55), chance(random, 0.5)
    replaced = not multiplied and chance(random, 0.5)
    for index in range(parent.size):
        wanted[index] = first_of(parent, index) <= node < index
    forward(parent, sheet, 0, rows)
    fill(line(sheet, ADJOINTS + root), rows, 1.0)
    backward(parent, sheet, island.fitter)
    value, slope = line(sheet, line_of(parent, node)), line(sheet, ADJOINTS + node)
    predicted, target, weight = (
        line(sheet, line_of(parent, root)),
        line(sheet, TARGET),
        line(sheet, FIT_WEIGHT),
    )
    if island.rules.loss != SQUARED:
        unweigh(sheet, island.rules)
    if island.rules.loss == LOGISTIC:
        for row in range(rows):
            line(sheet, RESIDUAL)[row] = target[row] - predicted[row]
        reweigh(sheet, island.rules)
    for row in range(rows):
        rest = predicted[row] - (slope[row] * value[row] if multiplied or replaced else 0.0)
        vectors[AIM, row] = weight[row] * (target[row] - rest)
        vectors[DIRECTION, row] = weight[row] * slope[row] * (value[row] if multiplied else 1.0)
        vectors[FREE, row] = weight[row]
        vectors[FREE + 1, row] = weight[row] * rest
        vectors[FREE + 2, row] = vectors[DIRECTION, row] if shifted else 0.0
    island.work += 8000 + 100 * parent.size
    place = _best_block(island, rows)
    if place < 0:
        return False
    # Start the new constants from the regression of what was left on the block alone.
    total = mean = square = left = cross = 0.0
    for row in range(rows):
        direction, block = vectors[DIRECTION, row], bank.values[place, row]
        aim = weight[row] * (
            target[row] - predicted[row] + (slope[row] * value[row] if multiplied or replaced else 0.0)
        )
        total += direction * direction
        mean += direction * direction * block
        square += direction * direction * block * block
        left += direction * aim
        cross += direction * block * aim
    factor = (cross * total - left * mean) / (square * total - mean * mean) if shifted else cross / square
    piece = new_piece(island)
    push_range(piece, bank.block[place], 0, bank.block[place].size)
    push_constant(piece, factor * bank.scale[place])
    push(piece, MUL)
    if shifted:
        push_constant(piece, (left - factor * mean) / total)
        push(piece, ADD)
    if not replaced:
        push_subtree(piece, parent, node)
        push(piece, MUL if multiplied else ADD)
    splice(island, parent, node)
    return True
