"""The parameters of a genome as unknowns: the groups' own first, and those that it is linear in marked."""

from srcore.expressions.limits import MAX_OWN
from srcore.kernels.algebra.genomes import compose, is_own, values_of_own
from srcore.kernels.algebra.sums import is_sum
from srcore.kernels.compiler import Pointer, inlined, kernel
from srcore.kernels.interpreter.programs import first_of, left_of
from srcore.kernels.layout import (
    DIV,
    MAX_UNKNOWNS,
    MUL,
    NEG,
    PARAMETER,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.signatures import boolean, int64


@inlined
def own_bits(blocks: Record) -> int:
    return (1 << blocks.owns) - 1


@inlined
def bounded(blocks: Record, unknown: int, value: float) -> float:
    return min(max(value, blocks.low[unknown]), blocks.high[unknown])


@inlined
def own_values(island: Record, terms: Record, unknown: int) -> Pointer:
    return values_of_own(island, terms, terms.forest.code[island.blocks.position[unknown]])


@inlined
def _claim(blocks: Record, node: int, varied: int) -> int:
    """Of two factors, only one can be linear. Best is one that scales the product, as a weight does."""
    bits, count = blocks.bits[node], 0
    for unknown in range(blocks.count):
        count += bits >> unknown & 1
    return (
        256 * blocks.scales[node] + 128 * (bits & own_bits(blocks) != 0) + 64 * (bits & varied != 0) + count
    )


@kernel(int64(IslandType, int64, int64))
def _linear_bits(island: Record, unbounded: int, varied: int) -> int:
    """Unknowns in which, taken together, the whole formula is linear."""
    blocks, whole, bent = island.blocks, island.form.whole, 0
    bits, scales = blocks.bits, blocks.scales
    for node in range(whole.size):
        code, unknown = whole.code[node], blocks.unknown[node]
        if code >= PARAMETER:
            bits[node] = 0 if unknown < 0 else 1 << unknown & unbounded
            scales[node] = bits[node] != 0
            continue
        left, right = left_of(whole, node), node - 1
        if is_sum(code) or code == NEG:
            bits[node], scales[node] = bits[left] | bits[right], scales[left] & scales[right]
        elif code == MUL or code == DIV:
            if code == MUL and _claim(blocks, right, varied) > _claim(blocks, left, varied):
                left, right = right, left
            bits[node], scales[node], bent = bits[left], scales[left], bent | bits[right]
        else:
            bits[node], scales[node], bent = 0, False, bent | bits[left] | bits[right]
    return bits[whole.size - 1] & ~bent


@kernel(boolean(IslandType, TermsType))
def list_unknowns(island: Record, terms: Record) -> bool:
    """Compose the genome, with its values brought within their limits. False if it is too large to fit."""
    form, blocks, genome = island.form, island.blocks, terms.forest
    if not compose(island, genome):
        return False
    count = unbounded = varied = 0
    for shared in range(2):
        blocks.owns = count
        for part in range(form.parts):
            for node in range(first_of(genome, form.root[part]), form.root[part] + 1):
                if genome.code[node] == PARAMETER if shared else is_own(island, genome.code[node]):
                    if count == (MAX_UNKNOWNS if shared else MAX_OWN):
                        return False
                    blocks.position[count], blocks.bits[node] = node, count
                    blocks.low[count], blocks.high[count] = form.low[part], form.high[part]
                    unbounded |= (not form.is_limited[part]) << count
                    varied |= (part == form.hole) << count
                    genome.value[node] = bounded(blocks, count, genome.value[node])
                    count += 1
    for unknown in range(blocks.owns):
        values = own_values(island, terms, unknown)
        for group in range(terms.known):
            values[group] = bounded(blocks, unknown, values[group])
    for node in range(form.whole.size):
        blocks.unknown[node] = -1 if form.source[node] < 0 else blocks.bits[form.source[node]]
    blocks.count = count
    blocks.linear = _linear_bits(island, unbounded, varied)
    return True
