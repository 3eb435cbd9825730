"""Rewrites that keep a formula's value but change its brackets, so that simplifying may find it shorter."""

from numba import boolean, int64, void

from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.layout import DIV, MUL, SQUARE, IslandType, ProgramType, Record
from srcore.kernels.programs import first_of, left_of, push, push_subtree
from srcore.kernels.randomness import below, chance
from srcore.kernels.sums import is_sum
from srcore.kernels.variation import new_piece, splice


@kernel(void(IslandType, ProgramType, int64, int64, int64))
def _push_distributed(island: Record, parent: Record, total: int, code: int, factor: int) -> None:
    """Push the sum at `total` with each of its terms multiplied or divided by the subtree at `factor`."""
    piece, in_chain = island.piece, island.marks[0]
    for node in range(first_of(parent, total), total + 1):
        in_chain[node] = node == total
    for node in range(total, first_of(parent, total), -1):
        if in_chain[node] and is_sum(parent.code[node]):
            in_chain[node - 1] = in_chain[left_of(parent, node)] = 1
    for node in range(first_of(parent, total), total + 1):
        if in_chain[node] and is_sum(parent.code[node]):
            push(piece, parent.code[node])
        elif in_chain[node]:
            push_subtree(piece, parent, node)
            push_subtree(piece, parent, factor)
            push(piece, code)


@inlined
def _random_operand(island: Record, program: Record, node: int) -> int:
    return node - 1 if chance(island.random, 0.5) else left_of(program, node)


@kernel(boolean(IslandType, ProgramType))
def regrouping(island: Record, parent: Record) -> bool:
    """Multiply a bracket out, or take a factor out of a sum. False if no sum turns up."""
    random, piece = island.random, new_piece(island)
    for _ in range(8):
        node = below(random, parent.size)
        code = parent.code[node]
        if is_sum(code):
            factor, inverted = node, False
            while is_sum(parent.code[factor]):
                factor = _random_operand(island, parent, factor)
            while (parent.code[factor] == MUL or parent.code[factor] == DIV) and chance(random, 0.8):
                operand = _random_operand(island, parent, factor)
                inverted ^= parent.code[factor] == DIV and operand == factor - 1
                factor = operand
            _push_distributed(island, parent, node, MUL if inverted else DIV, factor)
            push_subtree(piece, parent, factor)
            push(piece, DIV if inverted else MUL)
        elif (code == MUL or code == DIV or code == SQUARE) and is_sum(parent.code[left_of(parent, node)]):
            _push_distributed(island, parent, left_of(parent, node), DIV if code == DIV else MUL, node - 1)
        elif code == MUL and is_sum(parent.code[node - 1]):
            _push_distributed(island, parent, node - 1, MUL, left_of(parent, node))
        else:
            continue
        splice(island, parent, node)
        return True
    return False
