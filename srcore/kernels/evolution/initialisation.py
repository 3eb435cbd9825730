"""Random formulas."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import arity, is_full, push, push_constant
from srcore.kernels.layout import VARIABLE, IslandType, ProgramType, Record
from srcore.kernels.randomness import bell, below, chance, sign
from srcore.kernels.signatures import boolean, int64, void


@inlined
def random_variable(island: Record) -> int:
    return VARIABLE + island.rules.first_input + below(island.random, island.rules.inputs)


@inlined
def random_constant(random: Record) -> float:
    """A small whole number or a real one."""
    return sign(random) * (2.0 + below(random, 4) if chance(random, 0.3) else np.exp(bell(random)))


@kernel(int64(IslandType, int64))
def random_operator(island: Record, operands: int) -> int:
    """An allowed operator, with this many operands if there is one."""
    rules = island.rules
    if rules.binary_count == 0 or (operands == 1 and rules.unary_count > 0):
        return rules.unary[below(island.random, rules.unary_count)]
    return rules.binary[below(island.random, rules.binary_count)]


@kernel(void(IslandType, ProgramType))
def push_random_leaf(island: Record, program: Record) -> None:
    if chance(island.random, 0.8):
        push(program, random_variable(island))
    else:
        push_constant(program, random_constant(island.random))


@kernel(void(IslandType, ProgramType, int64, boolean))
def push_random_tree(island: Record, program: Record, height: int, full: bool) -> None:
    """Full: every leaf lies at `height`. Grow: a branch may end early."""
    random, depth = island.random, 0
    operators, missing = island.scratch.open_operator, island.scratch.operands_missing
    while not is_full(program):
        if depth + 1 < height and (full or depth == 0 or chance(random, 0.6)):
            operators[depth] = random_operator(island, 1 if chance(random, 0.25) else 2)
            missing[depth] = arity(operators[depth])
            depth += 1
            continue
        push_random_leaf(island, program)
        while depth > 0 and missing[depth - 1] == 1:
            depth -= 1
            push(program, operators[depth])
        if depth == 0:
            return
        missing[depth - 1] -= 1


@inlined
def random_formula(island: Record, program: Record) -> None:
    """Ramped half-and-half, or one half alone: heights from 1 to 4, full or grown."""
    program.size, program.origin = 0, Origin.RANDOM.value
    full = chance(island.random, island.rules.full_share)
    push_random_tree(island, program, 1 + below(island.random, 4), full)
