"""Crossover and the mutations. Each builds a piece and puts it in place of one subtree of the parent."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.evolution.initialisation import (
    push_random_leaf,
    push_random_tree,
    random_constant,
    random_operator,
    random_variable,
)
from srcore.kernels.interpreter.evaluation import forward, line, line_of
from srcore.kernels.interpreter.programs import (
    arity,
    copy_program,
    first_of,
    is_constant,
    is_full,
    left_of,
    push,
    push_constant,
    push_range,
    push_subtree,
)
from srcore.kernels.layout import (
    ADD,
    DIV,
    MUL,
    PARAMETER,
    POW,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.randomness import bell, below, chance, sign, uniform
from srcore.kernels.signatures import float64, int64, void

_MUTATION = void(IslandType, ProgramType)


@kernel(int64(IslandType, ProgramType))
def random_node(island: Record, program: Record) -> int:
    """Seldom a constant, since fitting looks after those."""
    node = below(island.random, program.size)
    for _ in range(2):
        node = below(island.random, program.size) if is_constant(program.code[node]) else node
    return node


@kernel(int64(IslandType, ProgramType))
def random_term(island: Record, program: Record) -> int:
    """The root of one of the terms whose sum a formula is."""
    node, chosen, seen = program.size - 1, 0, 0
    while node >= 0:
        term = node - 1 if program.code[node] == ADD else node
        if not is_constant(program.code[term]):
            seen += 1
            chosen = term if below(island.random, seen) == 0 else chosen
        node = left_of(program, node) if term < node else -1
    return chosen


@kernel(void(IslandType, ProgramType, int64))
def splice(island: Record, parent: Record, node: int) -> None:
    """The child is the parent with `island.piece` in place of the subtree at `node`."""
    child, piece = island.child, island.piece
    child.size = piece.size if is_full(piece) else 0
    push_range(child, parent, 0, first_of(parent, node))
    push_range(child, piece, 0, piece.size)
    push_range(child, parent, node + 1, parent.size)
    growth = 0 if is_full(child) else child.size - parent.size
    for later in range(node + 1, parent.size):
        child.length[np.uint64(later + growth)] += growth * (first_of(parent, later) <= node)


@inlined
def new_piece(island: Record) -> Record:
    island.piece.size = 0
    return island.piece


@kernel(void(IslandType, ProgramType, ProgramType))
def subtree_crossover(island: Record, parent: Record, donor: Record) -> None:
    """A subtree of the donor replaces one of the parent's, or joins it."""
    node, piece = random_node(island, parent), new_piece(island)
    joined = chance(island.random, 0.3) and island.rules.binary_count > 0
    if joined:
        push_subtree(piece, parent, node)
    push_subtree(piece, donor, random_node(island, donor))
    if joined:
        push(piece, random_operator(island, 2))
    splice(island, parent, node)


@kernel(void(IslandType, ProgramType, ProgramType))
def term_crossover(island: Record, parent: Record, donor: Record) -> None:
    """One of the donor's terms joins the parent's, or replaces one."""
    node, piece = random_term(island, parent), new_piece(island)
    push_subtree(piece, donor, random_term(island, donor))
    if parent.size + piece.size < island.rules.max_size and chance(island.random, 0.6):
        push_subtree(piece, parent, node)
        push(piece, ADD)
    splice(island, parent, node)


@kernel(_MUTATION)
def point_mutation(island: Record, parent: Record) -> None:
    """One node changes; an operator may instead swap its operands."""
    node, piece = random_node(island, parent), new_piece(island)
    operands = arity(parent.code[node])
    code = random_operator(island, operands)
    if operands == 0:
        push_random_leaf(island, piece)
    elif operands == 2 and chance(island.random, 0.2):
        push_subtree(piece, parent, node - 1)
        push_subtree(piece, parent, left_of(parent, node))
        push(piece, parent.code[node])
    else:
        push_range(piece, parent, first_of(parent, node), node)
        push(piece, code if arity(code) == operands else parent.code[node])
    splice(island, parent, node)


@kernel(_MUTATION)
def hoist_mutation(island: Record, parent: Record) -> None:
    """A subtree gives way to a part of itself: mostly an operand, which deletes one operator."""
    random, node = island.random, random_node(island, parent)
    while arity(parent.code[node]) == 0 and node + 1 < parent.size:
        node += 1
    part = node
    while arity(parent.code[part]) > 0 and (part == node or chance(random, 0.25)):
        part = part - 1 if chance(random, 0.5) else left_of(parent, part)
    push_subtree(new_piece(island), parent, part)
    splice(island, parent, node)


@kernel(_MUTATION)
def subtree_mutation(island: Record, parent: Record) -> None:
    push_random_tree(island, new_piece(island), 1 + below(island.random, 3), False)
    splice(island, parent, random_node(island, parent))


@kernel(_MUTATION)
def constant_mutation(island: Record, parent: Record) -> None:
    """The same form with other constants, for fitting to start from."""
    random, child = island.random, island.child
    copy_program(child, parent)
    for node in range(child.size):
        if child.code[node] == PARAMETER and chance(random, 0.5):
            child.value[node] *= np.exp(bell(random)) * (-1.0 if chance(random, 0.2) else 1.0)


@kernel(float64(IslandType, ProgramType, DataType))
def _typical_value(island: Record, program: Record, data: Data) -> float:
    """The value, on a random row, of the subtree that was pushed last."""
    sheet = data.sight
    row = below(island.random, sheet.shape[1])
    forward(program, sheet, row, 1)
    value = line(sheet, line_of(program, program.size - 1))[row]
    return value if 0 < abs(value) < np.inf else 1.0


@kernel(void(IslandType, ProgramType, DataType))
def push_random_function(island: Record, piece: Record, data: Data) -> None:
    """Apply a function to the last subtree, often with constants on the scale of its values."""
    random, rules = island.random, island.rules
    if chance(random, 0.35):
        push_constant(
            piece,
            _typical_value(island, piece, data) * (-1.0 if chance(random, 0.3) else random_constant(random)),
        )
        push(piece, ADD)
    kind = uniform(random)
    if kind < 0.15 and rules.fit_exponents:
        push_constant(piece, 1 + bell(random))
        push(piece, POW)
    elif kind < 0.3 and rules.fit_exponents:
        push_constant(piece, -1.0 if chance(random, 0.7) else -0.5)
        push(piece, POW)
    elif kind < 0.85 and rules.unary_count > 0:
        if chance(random, 0.6):
            push_constant(piece, sign(random) * np.exp(bell(random)) / _typical_value(island, piece, data))
            push(piece, MUL)
        push(piece, random_operator(island, 1))


@kernel(void(IslandType, ProgramType, DataType))
def insertion(island: Record, parent: Record, data: Data) -> None:
    """A subtree is wrapped in a function, or combined with a small new one or another part of the parent."""
    random, node, piece = island.random, random_node(island, parent), new_piece(island)
    push_subtree(piece, parent, node)
    kind = uniform(random)
    if kind < 0.1:
        push_constant(piece, np.exp(0.3 * bell(random)))
        push(piece, MUL)
    elif kind < 0.45 or island.rules.binary_count == 0:
        push_random_function(island, piece, data)
        if chance(random, 0.2):
            push_random_function(island, piece, data)
    else:
        own = _typical_value(island, piece, data)
        if chance(random, 0.75):
            push(piece, random_variable(island))
        else:
            push_subtree(piece, parent, random_node(island, parent))
        for _ in range(below(random, 3)):
            push_random_function(island, piece, data)
        code = random_operator(island, 2)
        if code != MUL and code != DIV and chance(random, 0.7):
            push_constant(piece, 0.5 * bell(random) * own / _typical_value(island, piece, data))
            push(piece, MUL)
        push(piece, code)
    splice(island, parent, node)


@kernel(int64(IslandType, ProgramType, DataType, float64))
def mutate(island: Record, parent: Record, data: Data, draw: float) -> int:
    """Apply the mutation on whose share of the odds a draw falls, and return its origin."""
    odds = island.rules.odds
    draw -= odds.point_mutation
    if draw < 0:
        point_mutation(island, parent)
        return Origin.POINT_MUTATION.value
    draw -= odds.hoist_mutation
    if draw < 0:
        hoist_mutation(island, parent)
        return Origin.HOIST_MUTATION.value
    draw -= odds.subtree_mutation
    if draw < 0:
        subtree_mutation(island, parent)
        return Origin.SUBTREE_MUTATION.value
    if draw < odds.constant_mutation:
        constant_mutation(island, parent)
        return Origin.CONSTANT_MUTATION.value
    insertion(island, parent, data)
    return Origin.INSERTION.value
