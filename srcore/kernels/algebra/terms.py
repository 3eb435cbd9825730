"""A formula as a weighted sum of terms, which is how it is fitted, and back."""

from srcore.kernels.algebra.graphs import append, write
from srcore.kernels.algebra.simplification import gather_simplified
from srcore.kernels.compiler import inlined, kernel
from srcore.kernels.interpreter.programs import copy_nodes, first_of, left_of, push, push_constant, push_range
from srcore.kernels.layout import (
    ADD,
    DIV,
    HANDLES,
    LITERAL,
    MAX_NODES,
    MAX_TERMS,
    MUL,
    PARAMETER,
    SUB,
    IslandType,
    ProgramType,
    Record,
    RulesType,
    TermsType,
)
from srcore.kernels.randomness import mix
from srcore.kernels.signatures import boolean, void


@kernel(void(RulesType, TermsType, ProgramType))
def join_terms(rules: Record, terms: Record, program: Record) -> None:
    """The weighted sum as one program, without the terms that weigh nothing."""
    forest = terms.forest
    program.size = 0
    for term in range(terms.count):
        root, weight = terms.root[term], forest.value[forest.size + term]
        if weight == 0:
            continue
        start, first = program.size, first_of(forest, root)
        subtracted = weight == -1 and start > 0 and rules.allowed[SUB] != 0
        weight = -weight if subtracted else weight
        push_range(program, forest, first, root + 1)
        if forest.code[root] == DIV and left_of(forest, root) == first and forest.code[first] == LITERAL:
            program.code[start], program.value[start] = PARAMETER, weight * forest.value[first]
        elif weight != 1:
            push_constant(program, weight)
            push(program, MUL)
        if start > 0:
            push(program, SUB if subtracted else ADD)
    start, offset = program.size, forest.value[forest.size + terms.count]
    if offset != 0 or start == 0:
        push_constant(program, offset)
        if start > 0:
            push(program, ADD)


@kernel(void(RulesType, TermsType, ProgramType))
def _merge_terms(rules: Record, terms: Record, spare: Record) -> None:
    """Where only a scale and an offset are fitted, the sum is one term, and its numbers tell it apart."""
    forest = terms.forest
    if terms.count > 1:
        first, last = forest.size, forest.size + terms.count
        scale, scale_code = forest.value[first], forest.code[first]
        offset, offset_code = forest.value[last], forest.code[last]
        for position in range(first, last):
            forest.value[position] /= scale
        forest.value[last] = 0.0
        join_terms(rules, terms, spare)
        forest.size = 0
        push_range(forest, spare, 0, min(spare.size, MAX_NODES - 2))
        terms.count, terms.root[0] = 1, forest.size - 1
        forest.value[forest.size], forest.code[forest.size] = scale, scale_code
        forest.value[forest.size + 1], forest.code[forest.size + 1] = offset, offset_code
    for node in range(forest.size):
        forest.key = mix(forest.key, int(forest.value[node] * 1024))


@kernel(boolean(IslandType, ProgramType, TermsType))
def split_into_terms(island: Record, program: Record, terms: Record) -> bool:
    """Simplify a formula, using up the program. Weights of 1 and an offset of 0 come out as fixed."""
    graph, forest = island.graph, terms.forest
    if not gather_simplified(island, program) or graph.terms.count > MAX_TERMS:
        return False
    terms.count, forest.size, forest.key = graph.terms.count, 0, 0
    for term in range(terms.count):
        write(graph, graph.terms.node[term], forest)
        terms.root[term] = forest.size - 1
        forest.key += graph.form[graph.terms.node[term]]
    if forest.size + 3 * terms.count + 2 >= MAX_NODES:
        return False
    append(graph.terms, -1, graph.offset)
    for term in range(terms.count + 1):
        value = graph.terms.number[term]
        forest.value[forest.size + term] = value
        forest.code[forest.size + term] = LITERAL if abs(value) == (term < terms.count) else PARAMETER
    if not island.rules.fit_constants:
        _merge_terms(island.rules, terms, program)
    return forest.size + 3 * terms.count + 2 < MAX_NODES


@inlined
def free_weights(terms: Record) -> None:
    """Have the weights of 1 and the offset of 0 fitted too."""
    forest = terms.forest
    for position in range(forest.size, forest.size + terms.count + 1):
        if forest.code[position] == LITERAL:
            forest.code[position], forest.value[position] = PARAMETER, 2.0


@kernel(void(TermsType, TermsType))
def copy_terms(copy: Record, terms: Record) -> None:
    copy_nodes(copy.forest, terms.forest, terms.forest.size + terms.count + 1)
    copy.count = terms.count
    for term in range(terms.count):
        copy.root[term] = terms.root[term]
    copy.handles, copy.known, copy.sample = terms.handles, terms.known, terms.sample
    for handle in range(HANDLES):
        for group in range(terms.known * (terms.handles >> handle & 1)):
            copy.own[handle, group] = terms.own[handle, group]
