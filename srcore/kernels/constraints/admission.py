"""The one place that decides whether a formula is admissible, and how complex it is."""

import math

import numpy as np

from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.expressions.operators import OPERATORS, Precedence
from srcore.expressions.prices import OWN_PRICE
from srcore.kernels.algebra.genomes import compose, is_own, values_of_own, write_as_numbers
from srcore.kernels.algebra.scales import price_of
from srcore.kernels.compiler import Feature, inlined, kernel
from srcore.kernels.constraints.measuring import FIXED_POWER, measure
from srcore.kernels.interpreter.programs import arity, is_constant, is_full, left_of, push
from srcore.kernels.layout import (
    ADD,
    CHARACTERS,
    COSTS,
    DIV,
    EXP,
    EXPRESSIONAL,
    LOG,
    MUL,
    NICHES,
    NODES,
    NONLINEARITY,
    PARAMETER,
    POW,
    PRICE,
    SUB,
    UNSAMPLED,
    VARIABLE,
    IslandType,
    ProgramType,
    Record,
    TermsType,
)
from srcore.kernels.randomness import mix
from srcore.kernels.signatures import boolean, int64

_ORDER = np.array([operator.order for operator in OPERATORS])
_PRECEDENCE = np.array(
    [*(operator.precedence for operator in OPERATORS), *[Precedence.CALL] * 3], dtype=np.int64
)
_CHARACTERS = np.array([len(operator.text.format("", "").replace(" ", "")) for operator in OPERATORS])
_CALL, _POWER = int(Precedence.CALL), int(Precedence.POWER)


@inlined
def _brackets(program: Record, node: int, operand: int) -> int:
    code = program.code[node]
    outer, inner = _PRECEDENCE[code], _PRECEDENCE[min(program.code[operand], VARIABLE)]
    ties = outer == _POWER or (operand == node - 1 and code != ADD and code != MUL)
    return 2 if outer != _CALL and (inner < outer or (inner == outer and ties)) else 0


@inlined
def _characters(program: Record, node: int, rules: Record) -> int | np.int64:
    code, value = program.code[node], abs(program.value[node])
    if code >= VARIABLE:
        return np.int64(rules.name_length[code - VARIABLE])
    if is_constant(code):
        return 1 + (value >= 10) + (value >= 100) if value == np.floor(value) and value < 1000 else 5
    count = _CHARACTERS[code] + _brackets(program, node, node - 1)
    return count + (_brackets(program, node, left_of(program, node)) if arity(code) == 2 else 0)


@inlined
def _nonlinearity(program: Record, node: int, orders: np.ndarray) -> int:
    code = program.code[node]
    if arity(code) == 0:
        return 1 if code >= VARIABLE else 0
    left, right = orders[left_of(program, node)], orders[node - 1]
    if code == MUL or code == DIV:
        return left + _ORDER[code] * right
    if code == POW and is_constant(program.code[node - 1]):
        return left * max(2, math.ceil(min(abs(program.value[node - 1]), MAX_COMPLEXITY)))
    return _ORDER[code] * max(left, right)


@inlined
def _is_new_input(program: Record, node: int) -> bool:
    new = program.code[node] >= VARIABLE
    for earlier in range(node):
        new &= program.code[earlier] != program.code[node]
    return new


@kernel(int64(IslandType, ProgramType))
def complexity_of(island: Record, program: Record) -> int:
    rules, orders = island.rules, island.scratch.order
    if rules.measure == PRICE:
        return price_of(island, program)
    total = 0
    for node in range(program.size):
        if rules.measure == EXPRESSIONAL:
            total += program.length[node]
        elif rules.measure == CHARACTERS:
            total += _characters(program, node, rules)
        elif rules.measure == COSTS:
            total += rules.cost[min(program.code[node], VARIABLE)]
        elif rules.measure == NONLINEARITY:
            total = orders[node] = min(_nonlinearity(program, node, orders), MAX_COMPLEXITY)
        else:
            total += _is_new_input(program, node)
    return min(total, MAX_COMPLEXITY)


@inlined
def shown_size(rules: Record, program: Record) -> int:
    """A search on the logarithm shows exp(program), or just `u` if the program is log(u)."""
    if not rules.logarithm:
        return program.size
    return program.size - 1 if program.code[program.size - 1] == LOG else program.size + 1


@kernel(boolean(IslandType, ProgramType))
def _keeps_to_inputs(island: Record, program: Record) -> bool:
    """Whether each operator acts only on inputs that allow it."""
    barred = island.scratch.order
    for node in range(program.size):
        code = program.code[node]
        if code >= PARAMETER:
            barred[node] = island.rules.barred_over[code - VARIABLE] if code >= VARIABLE else 0
        else:
            barred[node] = barred[node - 1] | barred[left_of(program, node)]
            if barred[node] >> code & 1:
                return False
    return True


@inlined
def _has_allowed_operators(island: Record, program: Record) -> bool:
    """Of a formula that was just measured."""
    rules = island.rules
    if program.operators & rules.barred or program.nesting > rules.max_nesting:
        return False
    return program.parameters <= rules.max_parameters and (
        rules.confined == 0 or _keeps_to_inputs(island, program)
    )


@kernel(boolean(IslandType, ProgramType, boolean))
def _admit(island: Record, program: Record, any_operators: bool) -> bool:
    rules = island.rules
    size, shown = program.size, shown_size(rules, program)
    if is_full(program) or shown > rules.max_size:
        return False
    measure(program, island.scratch, min(size, shown))
    if not (any_operators or _has_allowed_operators(island, program)):
        return False
    functions = program.operators & ~(1 << ADD | 1 << SUB | 1 << MUL | FIXED_POWER)
    program.niche = mix(functions | (program.operators & FIXED_POWER != 0) << POW, program.parameters)
    program.height, program.key = program.height + (shown > size), program.key + shown
    if shown > size:
        push(program, EXP)
    program.size = shown
    program.complexity = program.size if rules.measure == NODES else complexity_of(island, program)
    program.size = size
    program.niche = mix(program.niche, program.complexity) & (NICHES - 1)
    return program.height <= rules.max_height


@kernel(boolean(IslandType, ProgramType))
def admit(island: Record, program: Record) -> bool:
    """Whether a formula keeps within the rules. If so, its measurements are filled in."""
    return _admit(island, program, False)


@inlined
def holds(program: Record, code: int) -> bool:
    found = False
    for node in range(program.size):
        found |= program.code[node] == code
    return found


@inlined
def has_required_inputs(rules: Record, program: Record) -> bool:
    found = True
    for place in range(rules.required_count):
        found &= holds(program, rules.required[place])
    return found


@kernel(boolean(IslandType, TermsType, ProgramType), only_for=Feature.COMPOSED)
def _admit_genome(island: Record, terms: Record, genome: Record) -> bool:
    """The limits on operators hold for its parts, and the others for the whole. It stores its own values."""
    form, rules, owns = island.form, island.rules, 0
    plain, whole = form.spare, form.whole
    if is_full(genome):
        return False
    for node in range(genome.size):
        if is_own(island, genome.code[node]):
            if owns == form.most_own:
                return False
            values = values_of_own(island, terms, genome.code[node])
            for group in range(form.screened):
                genome.own[owns, group] = values[group]
            genome.value[node], owns = values[0], owns + 1
    write_as_numbers(island, genome, plain)
    measure(plain, island.scratch, plain.size)
    plain.parameters += owns * (island.blocks.groups[UNSAMPLED] - 1)
    if not (_has_allowed_operators(island, plain) and compose(island, plain) and _admit(island, whole, True)):
        return False
    genome.owns, genome.whole_size, genome.height = owns, shown_size(rules, whole), whole.height
    genome.complexity = min(whole.complexity + OWN_PRICE * owns, MAX_COMPLEXITY)
    genome.operators, genome.niche = plain.operators, mix(whole.niche, owns) & (NICHES - 1)
    return has_required_inputs(rules, whole)


@inlined
def admit_guess(island: Record, terms: Record, guess: Record) -> bool:
    """`admit` for a whole guess, which was written from these terms."""
    if island.rules.composed:
        return _admit_genome(island, terms, guess)
    return _admit(island, guess, False) and has_required_inputs(island.rules, guess)
