"""Algebra on a formula before it is evaluated: constants merge, factors cancel, and repeats look alike.

The result is a guess of its own, scored like any other, so a rule may widen a formula's domain.
"""

import numpy as np

from srcore.expressions.operators import OPERATORS, Operator
from srcore.kernels.algebra.graphs import branch, constant, holds_constant, join, leaf, wrap, write
from srcore.kernels.algebra.products import build_product, gather_factors, is_product
from srcore.kernels.algebra.sums import build_sum, gather_terms, is_sum, split_coefficient, with_coefficient
from srcore.kernels.compiler import address, inlined, kernel
from srcore.kernels.interpreter.operator_loops import apply_operator
from srcore.kernels.interpreter.programs import (
    arity,
    is_constant,
    left_of,
)
from srcore.kernels.layout import (
    ADD,
    COS,
    DIV,
    EXP,
    LOG,
    MAX_NODES,
    MUL,
    NEG,
    PARAMETER,
    POW,
    SIN,
    VARIABLE,
    GraphType,
    IslandType,
    ProgramType,
    Record,
    RulesType,
)
from srcore.kernels.signatures import boolean, int64


def _parity(operator: Operator) -> int:
    """1 for an even function, -1 for an odd one, and 0 for any other."""
    if operator.arity == 2 or operator.name in ("neg", "square", "cube", "inverse"):
        return 0
    with np.errstate(all="ignore"):
        right, left = (operator.value(np, np.float64(x), 0) for x in (0.5, -0.5))
    return int(left == right) - int(left == -right)


_PARITY = np.array([_parity(operator) for operator in OPERATORS])


@inlined
def _absorbs_sign(code: int, parent: int) -> bool:
    """cos(-2*x) is always better as cos(2*x); sin(-2*x) only where a coefficient can take the sign."""
    return _PARITY[code] > 0 or is_sum(parent) or parent == MUL or parent == DIV


@kernel(int64(GraphType, RulesType, int64))
def _logarithm(graph: Record, rules: Record, operand: int) -> int:
    """log(c*x**e) becomes e*log(x) + log(c), and log(y*exp(x)) becomes log(y) + x."""
    gather_factors(graph, rules, operand)
    factors, total, others, last = graph.factors, -1, 0, 0
    if not graph.coefficient > 0:
        return wrap(graph, LOG, operand)
    for place in range(factors.count):
        node = factors.node[place]
        if graph.code[node] == EXP:
            total = join(
                graph,
                ADD,
                total,
                branch(graph, MUL, constant(graph, factors.number[place]), graph.left[node]),
            )
            factors.number[place] = 0.0
        else:
            others, last = others + 1, place
    exponent = factors.number[last] if others == 1 else 1.0
    if not (graph.positive[factors.node[last]] or exponent % 2 != 0):
        exponent = 1.0
    if total < 0 and exponent == 1 and graph.coefficient == 1:
        return wrap(graph, LOG, operand)
    total = join(graph, ADD, total, constant(graph, np.log(graph.coefficient)))
    factors.number[last] /= exponent
    graph.coefficient, graph.again = 1.0, True
    rest = wrap(graph, LOG, build_product(graph, rules))
    return branch(graph, ADD, branch(graph, MUL, constant(graph, exponent), rest), total)


@kernel(int64(GraphType, RulesType, int64))
def _exponential(graph: Record, rules: Record, operand: int) -> int:
    """exp(e*log(x) + y) becomes x**e*exp(y)."""
    gather_terms(graph, operand)
    terms, powers = graph.terms, -1
    for place in range(terms.count):
        node = terms.node[place]
        if graph.code[node] == LOG:
            powers = join(
                graph, MUL, powers, branch(graph, POW, graph.left[node], constant(graph, terms.number[place]))
            )
            terms.number[place] = 0.0
    if powers < 0:
        return wrap(graph, EXP, operand)
    graph.again = True
    return branch(graph, MUL, powers, wrap(graph, EXP, build_sum(graph, rules, 1.0)))


@kernel(int64(GraphType, RulesType, int64, int64))
def _wave(graph: Record, rules: Record, code: int, operand: int) -> int:
    """sin(x + 2*pi) becomes sin(x), and cos(x + pi) becomes -cos(x)."""
    gather_terms(graph, operand)
    half_turns = np.rint(graph.offset / np.pi)
    if not (0 < abs(half_turns) < 100 and abs(graph.offset - half_turns * np.pi) < 1e-12):
        return wrap(graph, code, operand)
    graph.offset, graph.again = 0.0, True
    wave = wrap(graph, code, build_sum(graph, rules, 1.0))
    return branch(graph, MUL, constant(graph, -1.0), wave) if half_turns % 2 else wave


@inlined
def _folded(graph: Record, code: int, left: int, right: int) -> int:
    operands = graph.operands
    operands[0], operands[1] = graph.value[left], graph.value[right]
    apply_operator(code, 1, address(operands, 0), address(operands, 1), address(operands, 2))
    return constant(graph, operands[2])


@kernel(int64(GraphType, RulesType, ProgramType))
def _normal_form(graph: Record, rules: Record, program: Record) -> int:
    """One pass from the leaves up. A chain of sums or of products is rearranged once, at its top."""
    parent_code, node_of = graph.parent_code, graph.node_of
    graph.count, graph.again = 0, False
    constant(graph, np.nan)
    parent_code[program.size - 1] = PARAMETER
    for index in range(program.size):
        if program.code[index] < PARAMETER:
            code = program.code[index]
            varying_power = code == POW and not is_constant(program.code[index - 1])
            parent_code[index - 1] = parent_code[left_of(program, index)] = (
                PARAMETER if varying_power else code
            )
    for index in range(program.size):
        code = program.code[index]
        if code >= VARIABLE:
            node_of[index] = leaf(graph, code, 1.0 * rules.positive[code - VARIABLE])
            continue
        if arity(code) == 0:
            node_of[index] = constant(graph, program.value[index])
            continue
        left, right = node_of[left_of(program, index)], node_of[index - 1]
        if holds_constant(graph, left) and holds_constant(graph, right):
            node = _folded(graph, code, left, right)
        elif (
            _PARITY[code]
            and split_coefficient(graph, left)[0] < 0
            and _absorbs_sign(code, parent_code[index])
        ):
            coefficient, bare = split_coefficient(graph, left)
            node = wrap(graph, code, with_coefficient(graph, rules, -coefficient, bare))
            node = node if _PARITY[code] > 0 else branch(graph, MUL, constant(graph, -1.0), node)
        elif (code == SIN or code == COS) and is_sum(graph.code[left]):
            node = _wave(graph, rules, code, left)
        elif code == LOG:
            node = _logarithm(graph, rules, left)
        else:
            node = _exponential(graph, rules, left) if code == EXP else branch(graph, code, left, right)
            if is_sum(code) or code == NEG:
                if not is_sum(parent_code[index]):
                    gather_terms(graph, node)
                    node = build_sum(graph, rules, 1.0)
            elif (is_product(code) or code == EXP) and not is_product(parent_code[index]):
                gather_factors(graph, rules, node)
                node = build_product(graph, rules)
        node_of[index] = node
    return node_of[program.size - 1]


@kernel(boolean(IslandType, ProgramType))
def gather_simplified(island: Record, program: Record) -> bool:
    """Leave a formula's terms in the graph, using up the program. False if it outgrows its room."""
    graph = island.graph
    root = _normal_form(graph, island.rules, program)
    for _ in range(3):
        if graph.again:
            program.size = 0
            write(graph, root, program)
            if program.size == MAX_NODES:
                return False
            root = _normal_form(graph, island.rules, program)
    gather_terms(graph, root)
    return True


@kernel(boolean(IslandType, ProgramType))
def simplify(island: Record, program: Record) -> bool:
    """Put a formula in normal form, in place. False if that fails."""
    if not gather_simplified(island, program):
        return False
    program.size = 0
    write(island.graph, build_sum(island.graph, island.rules, 1.0), program)
    return program.size < MAX_NODES
