"""Formulas as linked nodes, which algebra can rearrange without moving subtrees."""

import numpy as np

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import arity, is_constant, is_full, push_node
from srcore.kernels.layout import (
    ADD,
    DIV,
    EXP,
    LITERAL,
    MAX_GRAPH,
    MAX_ITEMS,
    MUL,
    PARAMETER,
    POW,
    SQRT,
    SQUARE,
    GraphType,
    ItemsType,
    ProgramType,
    Record,
)
from srcore.kernels.randomness import mix
from srcore.kernels.signatures import float64, int64, void

UNDEFINED = 0
"""The first node of every graph: a NaN that also stands for whatever did not fit."""
_HASH_BITS = 48


@kernel(int64(GraphType, int64, float64))
def leaf(graph: Record, code: int, value: float) -> int:
    """A constant, or a variable with a positive `value` if it is never negative."""
    node = graph.count
    if node == MAX_GRAPH:
        return UNDEFINED
    graph.count += 1
    graph.code[node], graph.value[node], graph.positive[node] = code, value, value > 0
    graph.form[node] = (1 << _HASH_BITS) + code + ((int(value * 12) & 0xFFFF) << 20 if code == LITERAL else 0)
    graph.identity[node] = mix(code, np.float64(value).view(np.int64))
    return node


@inlined
def constant(graph: Record, value: float) -> int:
    return leaf(graph, PARAMETER, value)


@kernel(int64(GraphType, int64, int64, int64))
def branch(graph: Record, code: int, left: int, right: int) -> int:
    """An operator's node. A unary one has its operand on both sides."""
    node = graph.count
    if node == MAX_GRAPH:
        return UNDEFINED
    graph.count += 1
    graph.code[node], graph.left[node], graph.right[node], graph.value[node] = code, left, right, 0.0
    size = 1 + (graph.form[left] >> _HASH_BITS) + (arity(code) - 1) * (graph.form[right] >> _HASH_BITS)
    form = mix(mix(code, graph.form[left]), graph.form[right]) & ((1 << _HASH_BITS) - 1)
    graph.form[node] = (min(size, MAX_GRAPH) << _HASH_BITS) + form
    graph.identity[node] = mix(mix(code, graph.identity[left]), graph.identity[right])
    graph.positive[node] = code == EXP or code == SQRT or code == SQUARE
    if code == ADD or code == MUL or code == DIV or code == POW:
        graph.positive[node] = graph.positive[left] & graph.positive[left if code == POW else right]
    return node


@inlined
def wrap(graph: Record, code: int, operand: int) -> int:
    return branch(graph, code, operand, operand)


@inlined
def join(graph: Record, code: int, left: int, right: int) -> int:
    """`branch`, where a side of -1 is absent."""
    return right if left < 0 else left if right < 0 else branch(graph, code, left, right)


@inlined
def holds_constant(graph: Record, node: int) -> bool:
    return is_constant(graph.code[node])


@kernel(void(ItemsType, int64, float64))
def append(items: Record, node: int, number: float) -> None:
    if items.count == MAX_ITEMS:
        items.node[0] = UNDEFINED
    else:
        items.node[items.count], items.number[items.count] = node, number
        items.count += 1


@kernel(void(GraphType, ItemsType, int64, float64))
def collect(graph: Record, items: Record, node: int, number: float) -> None:
    """Add `number` to the coefficient or exponent of `node` in a list that is sorted by form."""
    for place in range(items.count):
        if graph.identity[items.node[place]] == graph.identity[node]:
            items.number[place] += number
            return
    append(items, node, number)
    place = items.count - 1
    while place > 0 and graph.form[items.node[place - 1]] > graph.form[node]:
        items.node[place], items.number[place] = items.node[place - 1], items.number[place - 1]
        place -= 1
    items.node[place], items.number[place] = node, number


@kernel(void(GraphType, int64, ProgramType))
def write(graph: Record, root: int, program: Record) -> None:
    """Append the formula under `root` to a program."""
    stack, depth = graph.stack, 1
    stack[0] = root
    while depth > 0 and not is_full(program):
        depth -= 1
        node = stack[depth]
        if node < 0 or arity(graph.code[node]) == 0:
            node = ~node if node < 0 else node
            push_node(program, graph.code[node], graph.value[node])
        elif depth + 3 <= MAX_GRAPH:
            stack[depth], stack[depth + 1] = ~node, graph.right[node]
            depth += 1 + arity(graph.code[node])
            stack[depth - 1] = graph.left[node]
