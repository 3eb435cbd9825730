"""Algebra on a genome takes each part alone, and so never touches the form's fixed text."""

from srcore.kernels.algebra.absorption import absorb
from srcore.kernels.algebra.genomes import (
    copy_over,
    find_parts,
    hold_as_one_term,
    is_own,
    make_own,
    push_part,
    take_part,
    write_as_numbers,
)
from srcore.kernels.algebra.scales import NUDGE, count_claims, write_lacking
from srcore.kernels.algebra.simplification import simplify
from srcore.kernels.algebra.terms import join_terms, split_into_terms
from srcore.kernels.compiler import Feature, inlined, kernel
from srcore.kernels.interpreter.programs import is_full
from srcore.kernels.layout import LITERAL, PARAMETER, IslandType, ProgramType, Record
from srcore.kernels.randomness import chance, mix
from srcore.kernels.signatures import boolean, void

_TRACE = 1e-30
"""A new offset: it changes nothing, but algebra keeps it."""


@inlined
def _loosen(terms: Record) -> None:
    """Have the weights of 1 and the offset of 0 fitted too, from there: a form need not be linear."""
    forest = terms.forest
    for position in range(forest.size, forest.size + terms.count + 1):
        if forest.code[position] == LITERAL:
            forest.value[position] = forest.value[position] * (1 + NUDGE) + _TRACE


@kernel(void(IslandType, ProgramType))
def _untie(island: Record, genome: Record) -> None:
    """As with constants, a copy of an own parameter is another one."""
    first, seen = island.rules.first_own, 0
    for node in range(genome.size):
        if is_own(island, genome.code[node]):
            if seen >> genome.code[node] - first & 1 and not make_own(island, genome, node):
                genome.code[node], genome.value[node] = PARAMETER, 2.0
            else:
                seen |= 1 << genome.code[node] - first


@kernel(void(IslandType, ProgramType))
def _give_to_groups(island: Record, genome: Record) -> None:
    """Some of the numbers that the parent did not have become the groups' own."""
    form, owns = island.form, 0
    for node in range(genome.size):
        owns += is_own(island, genome.code[node])
    for node in range(genome.size):
        is_new = genome.code[node] == PARAMETER and owns < form.most_own
        for old in range(form.parent.size * is_new):
            is_new &= form.parent.value[old] != genome.value[node]
        if is_new and chance(island.random, form.own_share) and make_own(island, genome, node):
            owns, genome.key = owns + 1, mix(genome.key, node)
    form.own_share = 0.0


@kernel(boolean(IslandType, ProgramType, boolean), only_for=Feature.COMPOSED)
def split_parts(island: Record, genome: Record, loosened: bool) -> bool:
    """Simplify a genome into `island.terms`, as the only term. False if a part outgrows its room."""
    form, terms = island.form, island.terms
    forest, body, own_terms = terms.forest, form.body, form.terms
    _untie(island, genome)
    forest.size = forest.key = 0
    for part in range(form.parts):
        take_part(form, genome, part, body)
        forest.key = mix(forest.key, is_own(island, body.code[0]))
        if part >= form.named:
            absorb(island, body)
            if not split_into_terms(island, body, own_terms):
                return False
            if loosened:
                _loosen(own_terms)
            join_terms(island.rules, own_terms, body)
            _untie(island, body)
            absorb(island, body)
            forest.key += own_terms.forest.key
        push_part(forest, body, part)
    if not hold_as_one_term(terms):
        return False
    terms.handles = 0
    for node in range(forest.size):
        if is_own(island, forest.code[node]):
            terms.handles |= 1 << forest.code[node] - island.rules.first_own
    if form.own_share > 0:
        _give_to_groups(island, forest)
    return True


@inlined
def split_guess(island: Record, guess: Record) -> bool:
    """Any guess into `island.terms`, with no more weights than it has."""
    if island.rules.composed:
        return split_parts(island, guess, False)
    return split_into_terms(island, guess, island.terms)


@kernel(boolean(IslandType, ProgramType))
def simplify_guess(island: Record, guess: Record) -> bool:
    """In place. False if that fails."""
    form = island.form
    if not island.rules.composed:
        return simplify(island, guess)
    copy_over(form.spare, guess)
    guess.size = 0
    for part in range(form.parts):
        take_part(form, form.spare, part, form.body)
        if part >= form.named and not simplify(island, form.body):
            return False
        push_part(guess, form.body, part)
    return not is_full(guess)


@kernel(boolean(IslandType, ProgramType, ProgramType), only_for=Feature.COMPOSED)
def write_parts_with_scales(island: Record, genome: Record, scaled: Record) -> bool:
    """With the numbers that its parts lack inside. The form may supply a part's own scale."""
    form, lacking, lacks = island.form, island.scratch.lacking, 0
    write_as_numbers(island, genome, form.spare)
    count_claims(island, form.spare)
    find_parts(form, genome)
    for part in range(form.parts):
        lacking[form.root[part]] = lacking[form.root[part] + (part > 0)] = 0
    for node in range(genome.size):
        lacks |= lacking[node]
    return lacks != 0 and write_lacking(island, genome, scaled)
