"""The normal form of a sum: like terms merged, sorted, each with one coefficient, and one offset last."""

import numpy as np

from srcore.kernels.algebra.graphs import append, branch, collect, constant, holds_constant, join, leaf
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.layout import ADD, DIV, LITERAL, MUL, NEG, SUB, GraphType, Record, RulesType
from srcore.kernels.signatures import Tuple, float64, int64, void


@inlined
def is_sum(code: int) -> bool:
    return code == ADD or code == SUB


@inlined
def _is_scaled(graph: Record, node: int) -> bool:
    return graph.code[node] == MUL and holds_constant(graph, graph.left[node])


@kernel(Tuple((float64, int64))(GraphType, int64))
def split_coefficient(graph: Record, node: int) -> tuple[float, int]:
    """The inverse of `with_coefficient`."""
    if _is_scaled(graph, node):
        return graph.value[graph.left[node]], graph.right[node]
    if graph.code[node] != DIV:
        return 1.0, node
    above, below = graph.left[node], graph.right[node]
    if holds_constant(graph, below):
        return 1 / graph.value[below], above
    if _is_scaled(graph, below):
        return 1 / graph.value[graph.left[below]], branch(graph, DIV, above, graph.right[below])
    if holds_constant(graph, above):
        return graph.value[above], branch(graph, DIV, leaf(graph, LITERAL, 1.0), below)
    if _is_scaled(graph, above):
        return graph.value[graph.left[above]], branch(graph, DIV, graph.right[above], below)
    return 1.0, node


@kernel(int64(GraphType, RulesType, float64, int64))
def with_coefficient(graph: Record, rules: Record, coefficient: float, node: int) -> int:
    """A product that has no coefficient, times one, written as people do: `c*x/y`, `c/y`, `x/2`."""
    if coefficient == 1:
        return node
    above, below = (graph.left[node], graph.right[node]) if graph.code[node] == DIV else (node, -1)
    divisor = np.rint(1 / coefficient)
    if holds_constant(graph, above):
        above = constant(graph, coefficient * graph.value[above])
    elif 2 <= divisor <= 12 and 1 / divisor == coefficient and rules.allowed[DIV]:
        below = join(graph, MUL, constant(graph, divisor), below)
    else:
        above = branch(graph, MUL, constant(graph, coefficient), above)
    return join(graph, DIV, above, below)


@kernel(void(GraphType, int64))
def gather_terms(graph: Record, root: int) -> None:
    """Fill `graph.terms` and `graph.offset` from a sum of nodes that are in normal form."""
    pending, terms = graph.pending_terms, graph.terms
    pending.count = terms.count = 0
    graph.offset = 0.0
    append(pending, root, 1.0)
    while pending.count > 0:
        pending.count -= 1
        node, weight = pending.node[pending.count], pending.number[pending.count]
        code = graph.code[node]
        if holds_constant(graph, node):
            graph.offset += weight * graph.value[node]
        elif is_sum(code):
            append(pending, graph.right[node], weight if code == ADD else -weight)
            append(pending, graph.left[node], weight)
        elif code == NEG:
            append(pending, graph.left[node], -weight)
        else:
            coefficient, bare = split_coefficient(graph, node)
            weight *= coefficient
            # Multiply out only where the formula gets no longer.
            if is_sum(graph.code[bare]) and (graph.unweighted[bare] <= 1 or abs(weight) == 1):
                append(pending, bare, weight)
            else:
                collect(graph, terms, bare, weight)
    kept = 0
    for place in range(terms.count):
        terms.node[kept], terms.number[kept] = terms.node[place], terms.number[place]
        kept += terms.number[place] != 0
    terms.count = kept


@kernel(int64(GraphType, RulesType, float64))
def build_sum(graph: Record, rules: Record, divisor: float) -> int:
    """The gathered terms, each divided by `divisor`, with a positive one in front if there is any."""
    terms = graph.terms
    append(terms, -1, graph.offset)
    leader = 0
    for place in range(terms.count - 1, -1, -1):
        terms.number[place] /= divisor
        leader = place if terms.number[place] > 0 else leader
    total, unweighted = -1, 0
    for turn in range(terms.count):
        place = leader if turn == 0 else turn - (turn <= leader)
        node, weight = terms.node[place], terms.number[place]
        if weight != 0:
            subtracted = total >= 0 and weight < 0 and rules.allowed[SUB] != 0
            unweighted += node >= 0 and abs(weight) == 1
            weight = -weight if subtracted else weight
            term = constant(graph, weight) if node < 0 else with_coefficient(graph, rules, weight, node)
            total = join(graph, SUB if subtracted else ADD, total, term)
    if total < 0:
        return constant(graph, 0.0)
    if is_sum(graph.code[total]) and terms.count + (graph.offset != 0) > 2:
        graph.unweighted[total] = unweighted
    return total
