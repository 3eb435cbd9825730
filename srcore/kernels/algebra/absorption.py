"""An own parameter takes in the numbers beside it, as a constant does in algebra: 2*a*x is a*x."""

from srcore.kernels.algebra.genomes import is_own, values_of_own
from srcore.kernels.algebra.sums import is_sum
from srcore.kernels.compiler import address, inlined, kernel
from srcore.kernels.interpreter.operator_loops import apply_operator
from srcore.kernels.interpreter.programs import arity, is_constant, left_of, push, push_node
from srcore.kernels.layout import ADD, DIV, LITERAL, MUL, PARAMETER, SUB, IslandType, ProgramType, Record
from srcore.kernels.signatures import int64, void


@inlined
def _is_number(island: Record, code: int) -> bool:
    return is_constant(code) or is_own(island, code)


@inlined
def _value(island: Record, body: Record, node: int, group: int) -> float:
    code = body.code[node]
    return values_of_own(island, island.terms, code)[group] if is_own(island, code) else body.value[node]


@inlined
def _kind(code: int) -> int:
    return ADD if is_sum(code) else MUL if code == MUL or code == DIV else -1


@inlined
def _find_chains(chains: Record, body: Record) -> None:
    """The top of the sum or product that each node is in, or -1, and the sign or power that it has there."""
    chains.top[body.size - 1] = -1
    for node in range(body.size - 1, -1, -1):
        code, top = body.code[node], chains.top[node]
        chains.dropped[node] = False
        if code < PARAMETER:
            goes_on = top >= 0 and _kind(body.code[top]) == _kind(code)
            top, sign = (top, chains.sign[node]) if goes_on else (node if _kind(code) >= 0 else -1, 1)
            left = left_of(body, node)
            chains.top[left] = chains.top[node - 1] = top
            chains.parent[left] = chains.parent[node - 1] = node
            chains.sign[left], chains.sign[node - 1] = sign, -sign if code == SUB or code == DIV else sign


@kernel(void(IslandType, ProgramType, int64, int64))
def _take_in(island: Record, body: Record, own: int, other: int) -> None:
    chains, values = island.form.chains, values_of_own(island, island.terms, body.code[own])
    parent, alike = chains.parent[other], chains.sign[own] == chains.sign[other]
    adds = is_sum(body.code[parent])
    for group in range(island.terms.known):
        value = _value(island, body, other, group)
        if adds:
            values[group] += value if alike else -value
        else:
            values[group] *= value if alike else 1 / value
    body.code[other], body.value[other] = LITERAL, 0.0 if adds else 1.0
    if not chains.dropped[parent] and (other == parent - 1 or _kind(body.code[parent]) == body.code[parent]):
        chains.dropped[other] = chains.dropped[parent] = True


@kernel(void(IslandType, ProgramType))
def _fold_last(island: Record, body: Record) -> None:
    """If the last operator acts on numbers alone, and one is an own parameter, that takes its place."""
    node, operands = body.size - 1, island.graph.operands
    code, left = body.code[node], left_of(body, node)
    kept = max(body.code[left], body.code[node - 1])
    if is_own(island, kept) and _is_number(island, min(body.code[left], body.code[node - 1])):
        for group in range(island.terms.known):
            operands[0], operands[1] = (
                _value(island, body, left, group),
                _value(island, body, node - 1, group),
            )
            apply_operator(code, 1, address(operands, 0), address(operands, 1), address(operands, 2))
            values_of_own(island, island.terms, kept)[group] = operands[2]
        body.size = left
        push(body, kept)


@inlined
def _turn_divisors(island: Record, body: Record) -> None:
    """x/a becomes x*a, which is linear in a."""
    for node in range(1, body.size):
        if body.code[node] == DIV and is_own(island, body.code[node - 1]):
            body.code[node], values = MUL, values_of_own(island, island.terms, body.code[node - 1])
            for group in range(island.terms.known):
                values[group] = 1 / values[group]


@kernel(void(IslandType, ProgramType))
def absorb(island: Record, body: Record) -> None:
    """In place. No two leaves may have one handle."""
    chains, size = island.form.chains, body.size
    if island.terms.handles == 0:
        return
    _turn_divisors(island, body)
    _find_chains(chains, body)
    for own in range(size):
        if is_own(island, body.code[own]) and chains.top[own] >= 0:
            for other in range(size):
                is_beside = chains.top[other] == chains.top[own] and other != own
                if is_beside and _is_number(island, body.code[other]):
                    _take_in(island, body, own, other)
    body.size = 0
    for node in range(size):
        if not chains.dropped[node]:
            push_node(body, body.code[node], body.value[node])
            if arity(body.code[body.size - 1]) > 0:
                _fold_last(island, body)
