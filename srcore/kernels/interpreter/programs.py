"""Building and walking formulas in postfix order."""

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.layout import LITERAL, MAX_NODES, PARAMETER, SCREEN_GROUPS, ProgramType, Record
from srcore.kernels.signatures import float64, int64, void

_BINARY = sum(1 << code for code, operator in enumerate(OPERATORS) if operator.arity == 2)


@inlined
def arity(code: int) -> int:
    return 0 if code >= PARAMETER else 1 + ((_BINARY >> code) & 1)


@inlined
def is_constant(code: int) -> bool:
    return PARAMETER <= code <= LITERAL


@inlined
def first_of(program: Record, node: int) -> int:
    """Where the subtree that ends at `node` begins."""
    return node + 1 - program.length[node]


@inlined
def left_of(program: Record, node: int) -> int:
    """An operator's first operand. Its last is always `node - 1`."""
    return node - 1 - (program.length[node - 1] if arity(program.code[node]) == 2 else 0)


@inlined
def count_parameters(program: Record) -> int:
    count = 0
    for node in range(program.size):
        count += program.code[node] == PARAMETER
    return count


@inlined
def is_full(program: Record) -> bool:
    """Whether nodes may have been lost for want of room. Such a program is never admitted."""
    return program.size >= MAX_NODES


@kernel(void(ProgramType, int64, float64))
def push_node(program: Record, code: int, value: float) -> None:
    node = program.size
    if node < MAX_NODES:
        length = 1
        for _ in range(arity(code)):
            length += program.length[node - length]
        program.code[node], program.value[node], program.length[node] = code, value, length
        program.size += 1


@inlined
def push(program: Record, code: int) -> None:
    push_node(program, code, 0.0)


@inlined
def push_constant(program: Record, value: float) -> None:
    push_node(program, PARAMETER, value)


@kernel(void(ProgramType, ProgramType, int64, int64))
def push_range(program: Record, source: Record, start: int, stop: int) -> None:
    """Append nodes as they are, with the lengths of their subtrees."""
    count = min(stop - start, MAX_NODES - program.size)
    for step in range(count):
        node, copy = (
            np.uint64(start + step),
            np.uint64(program.size + step),
        )  # unsigned: no test for negatives
        program.code[copy], program.value[copy] = source.code[node], source.value[node]
        program.length[copy] = source.length[node]
    program.size += count


@inlined
def push_subtree(program: Record, source: Record, node: int) -> None:
    push_range(program, source, first_of(source, node), node + 1)


@kernel(void(ProgramType, ProgramType, int64))
def copy_nodes(copy: Record, source: Record, count: int) -> None:
    for node in range(count):
        copy.code[node], copy.length[node] = source.code[node], source.length[node]
        copy.value[node] = source.value[node]
    copy.size, copy.height, copy.complexity = source.size, source.height, source.complexity
    copy.key, copy.niche, copy.origin, copy.position = (
        source.key,
        source.niche,
        source.origin,
        source.position,
    )
    copy.operators = source.operators
    copy.screen_error, copy.sample_error = source.screen_error, source.sample_error
    copy.fitness, copy.train_error, copy.staleness = source.fitness, source.train_error, source.staleness
    copy.whole_size, copy.owns = source.whole_size, source.owns
    for own in range(source.owns):
        for group in range(SCREEN_GROUPS):
            copy.own[own, group] = source.own[own, group]


@inlined
def copy_program(copy: Record, source: Record) -> None:
    copy_nodes(copy, source, source.size)
