"""A guess that fills a form, or has parameters for each group, is a genome: its parts in a chain of sums.

The parts are the form's named parameters and then the bodies of its holes, whose inputs are their arguments.
Without a form there is one hole, of all inputs. An own parameter, which has a value for each group, is an
input to algebra. Its code is a handle: the line of `terms.own` that holds its values.
"""

from srcore.expressions.limits import MAX_GROUPS
from srcore.expressions.prices import ANY_NUMBER
from srcore.kernels.compiler import Feature, Pointer, address, inlined, kernel
from srcore.kernels.interpreter.programs import (
    first_of,
    is_constant,
    is_full,
    left_of,
    push,
    push_constant,
    push_node,
    push_range,
    push_subtree,
)
from srcore.kernels.layout import (
    ADD,
    FORM,
    HANDLES,
    LITERAL,
    MAX_NODES,
    PARAMETER,
    VARIABLE,
    IslandType,
    ProgramType,
    Record,
    TermsType,
)
from srcore.kernels.signatures import boolean, from_dtype, int64, void

PROBE = MAX_NODES - 1
"""The source of a 0 that is added to a hole, so that the formula's slope by that hole can be read."""


@inlined
def is_own(island: Record, code: int) -> bool:
    return code >= island.rules.first_own


@inlined
def values_of_own(island: Record, terms: Record, code: int) -> Pointer:
    return address(terms.own, (code - island.rules.first_own) * MAX_GROUPS)


@inlined
def copy_over(copy: Record, source: Record) -> None:
    """The nodes alone."""
    copy.size = 0
    push_range(copy, source, 0, source.size)


@kernel(void(from_dtype(FORM), ProgramType))
def find_parts(form: Record, genome: Record) -> None:
    node = genome.size - 1
    for part in range(form.parts - 1, 0, -1):
        form.root[part], node = node - 1, left_of(genome, node)
    form.root[0] = node


@inlined
def take_part(form: Record, genome: Record, part: int, body: Record) -> None:
    find_parts(form, genome)
    body.size = 0
    push_subtree(body, genome, form.root[part])


@inlined
def push_part(genome: Record, body: Record, part: int) -> None:
    push_range(genome, body, 0, body.size)
    if part > 0:
        push(genome, ADD)


@inlined
def hold_as_one_term(terms: Record) -> bool:
    """The forest is a whole formula, with no weight or offset to fit. False if there is no room to say so."""
    forest = terms.forest
    if forest.size + 2 >= MAX_NODES:
        return False
    terms.count, terms.root[0] = 1, forest.size - 1
    forest.code[forest.size], forest.value[forest.size] = LITERAL, 1.0
    forest.code[forest.size + 1], forest.value[forest.size + 1] = LITERAL, 0.0
    return True


@kernel(boolean(IslandType, ProgramType, int64))
def make_own(island: Record, program: Record, node: int) -> bool:
    """A number becomes a new own parameter, with the values that it had. False if no handle is free."""
    terms, code = island.terms, program.code[node]
    for handle in range(HANDLES):
        if not terms.handles >> handle & 1:
            terms.handles |= 1 << handle
            for group in range(terms.known):
                own = is_own(island, code)
                value = values_of_own(island, terms, code)[group] if own else program.value[node]
                terms.own[handle, group] = value
            program.code[node] = island.rules.first_own + handle
            return True
    return False


@kernel(void(IslandType, ProgramType))
def take_own_values(island: Record, genome: Record) -> None:
    """A stored genome has the screen's values of its own parameters, in their order. Give them handles."""
    terms, seen = island.terms, 0
    terms.known, terms.sample = island.form.screened, 0
    for node in range(genome.size):
        if is_own(island, genome.code[node]):
            genome.code[node] = PARAMETER
            if seen < genome.owns and make_own(island, genome, node):
                for group in range(terms.known):
                    values_of_own(island, terms, genome.code[node])[group] = genome.own[seen, group]
            seen += 1


@kernel(void(IslandType, ProgramType, ProgramType), only_for=Feature.COMPOSED)
def write_as_numbers(island: Record, genome: Record, plain: Record) -> None:
    """As it is priced and measured: an own or a named parameter is a number, with nothing special."""
    copy_over(plain, genome)
    find_parts(island.form, genome)
    for node in range(genome.size):
        is_named = island.form.named > 0 and node <= island.form.root[island.form.named - 1]
        if is_own(island, plain.code[node]) or (is_named and is_constant(plain.code[node])):
            plain.code[node], plain.value[node] = PARAMETER, ANY_NUMBER


@kernel(boolean(IslandType, ProgramType, int64, int64), only_for=Feature.COMPOSED)
def compose_up_to(island: Record, genome: Record, stop: int, probed: int) -> bool:
    """The first nodes of the form's text, with its parts filled in, to `form.whole`. False if too long.

    Each parameter's `form.source` is its place in the genome, and any other node's is -1.
    """
    form = island.form
    text, whole, arguments = form.text, form.whole, form.arguments
    find_parts(form, genome)
    whole.size = 0
    for index in range(stop):
        if text.code[index] >= 0 or is_full(whole):
            push_node(whole, text.code[index], text.value[index])
            continue
        part, start = ~text.code[index], whole.size
        first = VARIABLE + form.first_argument[part]
        for argument in range(form.first_argument[part + 1] - form.first_argument[part] - 1, -1, -1):
            form.argument_root[argument], start = start - 1, first_of(whole, start - 1)
        arguments.size = 0
        push_range(arguments, whole, start, whole.size)
        whole.size = start
        for node in range(first_of(genome, form.root[part]), form.root[part] + 1):
            code = genome.code[node]
            if code == PARAMETER or is_own(island, code):
                push_node(whole, code, node)  # until the end, since an argument may yet be copied
            elif code >= VARIABLE:
                push_subtree(whole, arguments, form.argument_root[code - first] - start)
            else:
                push_node(whole, code, genome.value[node])
        if index == probed:
            genome.value[PROBE] = 0.0
            push_constant(whole, PROBE)
            push(whole, ADD)
    for node in range(whole.size):
        form.source[node] = -1
        if whole.code[node] == PARAMETER or is_own(island, whole.code[node]):
            form.source[node] = int(whole.value[node])
            whole.value[node] = genome.value[form.source[node]]
    island.work += 10 * whole.size
    return not is_full(whole)


@inlined
def compose(island: Record, genome: Record) -> bool:
    return compose_up_to(island, genome, island.form.text.size, -1)


@kernel(void(IslandType, TermsType, ProgramType, int64), only_for=Feature.COMPOSED)
def compose_for(island: Record, terms: Record, genome: Record, group: int) -> None:
    """An admitted genome's plain formula for one group."""
    whole = island.form.whole
    compose(island, genome)
    for node in range(whole.size):
        if is_own(island, whole.code[node]):
            whole.value[node] = values_of_own(island, terms, whole.code[node])[group]
            whole.code[node] = PARAMETER


@inlined
def formula_for(island: Record, terms: Record, guess: Record, group: int) -> Record:
    """What any guess predicts for a group. It lasts until the next is composed."""
    if not island.rules.composed:
        return guess
    compose_for(island, terms, guess, group)
    return island.form.whole


@inlined
def groups_that_differ(island: Record, guess: Record, sample: int) -> int:
    """How many formulas a guess stands for on a sample."""
    return island.blocks.groups[sample] if guess.owns > 0 else 1
