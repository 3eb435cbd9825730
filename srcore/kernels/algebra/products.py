"""The normal form of a product: one coefficient, like factors merged, and equal powers taken together."""

import numpy as np

from srcore.expressions.literals import is_plain_exponent
from srcore.kernels.algebra.graphs import append, branch, collect, constant, holds_constant, join, leaf, wrap
from srcore.kernels.algebra.sums import build_sum, gather_terms, is_sum, with_coefficient
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.layout import (
    ADD,
    CUBE,
    DIV,
    EXP,
    INVERSE,
    LITERAL,
    MUL,
    NEG,
    PARAMETER,
    POW,
    SQRT,
    SQUARE,
    GraphType,
    Record,
    RulesType,
)
from srcore.kernels.signatures import float64, int64, void


@inlined
def _is_whole(number: float) -> bool:
    return number == np.floor(number)


_is_plain = inlined(is_plain_exponent)


@inlined
def is_product(code: int) -> bool:
    return code < PARAMETER and (1 << code) & _PRODUCTS != 0


_PRODUCTS = sum(1 << code for code in (MUL, DIV, SQUARE, CUBE, SQRT, INVERSE, POW))


@inlined
def _own_exponent(graph: Record, node: int) -> float:
    """The power to which a node raises its first operand; 0 if it is no power."""
    code = graph.code[node]
    if code == POW:
        return graph.value[graph.right[node]] if holds_constant(graph, graph.right[node]) else 0.0
    return (
        2.0
        if code == SQUARE
        else 0.5
        if code == SQRT
        else 3.0
        if code == CUBE
        else -1.0
        if code == INVERSE
        else 0.0
    )


@kernel(int64(GraphType, RulesType, int64, float64))
def _pull_constant(graph: Record, rules: Record, node: int, exponent: float) -> int:
    """Move a constant that only doubles the product's coefficient out of a factor."""
    # A sum leads with a negative term only if all are negative.
    first = graph.left[node]
    is_negative = graph.code[first] == MUL and graph.value[graph.left[first]] == -1
    if is_sum(graph.code[node]) and (graph.unweighted[node] == 0 or is_negative):
        gather_terms(graph, node)
        if graph.terms.count > 0:
            lead = graph.terms.number[0] if _is_whole(exponent) else abs(graph.terms.number[0])
            graph.coefficient *= lead**exponent
            return build_sum(graph, rules, lead)
    elif graph.code[node] == EXP and is_sum(graph.code[graph.left[node]]):
        gather_terms(graph, graph.left[node])
        if 0 < abs(graph.offset * exponent) < 60:
            graph.coefficient *= np.exp(graph.offset * exponent)
            graph.offset = 0.0
            return wrap(graph, EXP, build_sum(graph, rules, 1.0))
    return node


@kernel(void(GraphType, RulesType, int64))
def gather_factors(graph: Record, rules: Record, root: int) -> None:
    """Fill `graph.factors` and `graph.coefficient` from a product of nodes that are in normal form."""
    pending = graph.pending_factors
    pending.count = graph.factors.count = 0
    graph.coefficient = 1.0
    append(pending, root, 1.0)
    while pending.count > 0:
        pending.count -= 1
        node, exponent = pending.node[pending.count], pending.number[pending.count]
        code, left, right, own = (
            graph.code[node],
            graph.left[node],
            graph.right[node],
            _own_exponent(graph, node),
        )
        # A root does not pass into what may be negative: sqrt(x*y) is not sqrt(x)*sqrt(y), nor sqrt(x**2) x.
        whole = _is_whole(exponent)
        if holds_constant(graph, node):
            graph.coefficient *= graph.value[node] if exponent == 1 else graph.value[node] ** exponent
        elif (code == MUL or code == DIV) and (whole or graph.positive[left] | graph.positive[right] != 0):
            append(pending, right, exponent if code == MUL else -exponent)
            append(pending, left, exponent)
        elif own != 0 and (whole or graph.positive[left] != 0 or not _is_whole(own)):
            append(pending, left, exponent * own)
        elif code == NEG and whole:
            graph.coefficient *= (-1.0) ** exponent
            append(pending, left, exponent)
        elif not (code == POW and holds_constant(graph, right) and own == 0):
            collect(graph, graph.factors, _pull_constant(graph, rules, node, exponent), exponent)


@inlined
def _merge_exponentials(graph: Record) -> None:
    """exp(a)**2/exp(b) becomes exp(2*a - b), whose inside the next pass puts in normal form."""
    factors, count, plain = graph.factors, 0, True
    for place in range(factors.count):
        if graph.code[factors.node[place]] == EXP and factors.number[place] != 0:
            inside = graph.left[factors.node[place]]
            scaled = is_product(graph.code[inside]) and holds_constant(graph, graph.left[inside])
            count += 1
            plain &= factors.number[place] == 1 or (factors.number[place] == -1 and not scaled)
    if count > 1 or not plain:
        total = -1
        for place in range(factors.count):
            if graph.code[factors.node[place]] == EXP:
                term = branch(
                    graph, MUL, constant(graph, factors.number[place]), graph.left[factors.node[place]]
                )
                total = join(graph, ADD, total, term)
                factors.number[place] = 0.0
        append(factors, wrap(graph, EXP, total), 1.0)
        graph.again = True


@kernel(int64(GraphType, RulesType, int64, float64))
def _raise(graph: Record, rules: Record, base: int, exponent: float) -> int:
    """A power, spelled with the operators that are allowed."""
    if exponent == 1:
        return base
    code = SQUARE if exponent == 2 else SQRT if exponent == 0.5 else CUBE if exponent == 3 else POW
    if code != POW and rules.allowed[code]:
        return wrap(graph, code, base)
    if rules.allowed[POW] or rules.fit_exponents or not (0 < exponent <= 8 and _is_whole(2 * exponent)):
        return branch(graph, POW, base, leaf(graph, LITERAL if _is_plain(exponent) else PARAMETER, exponent))
    product = -1
    while exponent >= 1:
        squared = exponent >= 2 and rules.allowed[SQUARE] != 0
        product = join(graph, MUL, product, wrap(graph, SQUARE, base) if squared else base)
        exponent -= 1 + squared
    return join(graph, MUL, product, wrap(graph, SQRT, base)) if exponent > 0 else product


@kernel(int64(GraphType, RulesType))
def build_product(graph: Record, rules: Record) -> int:
    """The gathered factors and coefficient as one fraction."""
    _merge_exponentials(graph)
    factors, above, below = graph.factors, -1, -1
    for first in range(factors.count):
        size = abs(factors.number[first])
        if not size > 0:
            continue
        up = down = -1
        for place in range(first, factors.count):
            if factors.number[place] == size:
                up = join(graph, MUL, up, factors.node[place])
            elif factors.number[place] == -size:
                down = join(graph, MUL, down, factors.node[place])
            else:
                continue
            factors.number[place] = 0.0
        if size == 1:
            above, below = join(graph, MUL, up, above), join(graph, MUL, down, below)
        elif up >= 0:
            above = join(graph, MUL, above, _raise(graph, rules, join(graph, DIV, up, down), size))
        elif _is_plain(size):
            below = join(graph, MUL, below, _raise(graph, rules, down, size))
        else:
            above = join(graph, MUL, above, _raise(graph, rules, down, -size))
    if max(above, below) < 0 or graph.coefficient == 0:
        return constant(graph, graph.coefficient)
    if below >= 0 and not rules.allowed[DIV]:
        above, below = join(graph, MUL, above, wrap(graph, INVERSE, below)), -1
    above = leaf(graph, LITERAL, 1.0) if above < 0 else above
    return with_coefficient(graph, rules, graph.coefficient, join(graph, DIV, above, below))
