"""Varying a genome. One hole's body is varied as any formula is, on a view of the screen from inside it."""

import numpy as np

from srcore.expressions.origins import Origin
from srcore.kernels.algebra.genomes import (
    PROBE,
    compose_up_to,
    find_parts,
    is_own,
    make_own,
    push_part,
    take_own_values,
    take_part,
    values_of_own,
)
from srcore.kernels.compiler import Feature, inlined, kernel
from srcore.kernels.evolution.initialisation import random_constant, random_formula
from srcore.kernels.evolution.variation import new_piece, random_node, random_term, splice
from srcore.kernels.interpreter.evaluation import backward, fill, forward, line, line_of
from srcore.kernels.interpreter.programs import copy_program, first_of, push, push_constant, push_subtree
from srcore.kernels.layout import (
    ADD,
    ADJOINTS,
    FIT_WEIGHT,
    INPUTS,
    LABEL,
    MUL,
    PARAMETER,
    SCREEN,
    START_WEIGHT,
    TARGET,
    Data,
    DataType,
    IslandType,
    ProgramType,
    Record,
)
from srcore.kernels.optimiser.blocks import spread_own_values
from srcore.kernels.randomness import bell, below, chance, uniform
from srcore.kernels.signatures import int64, void


@inlined
def _enter(island: Record, hole: int) -> None:
    """Random inputs are now this hole's arguments."""
    form, rules = island.form, island.rules
    form.hole, rules.first_input = hole, form.first_argument[hole]
    rules.inputs = form.first_argument[hole + 1] - rules.first_input


@inlined
def random_hole(island: Record) -> int:
    return island.form.named + below(island.random, island.form.parts - island.form.named)


@kernel(void(IslandType))
def random_guess(island: Record) -> None:
    """To `island.child`. Named parameters start near an earlier fit's, which knows their scale."""
    form, child, archive, random = island.form, island.child, island.archive, island.random
    if not island.rules.composed:
        random_formula(island, child)
        return
    child.size = form.parent.size = island.terms.handles = 0
    take_own_values(island, child)
    elder = archive.member[below(random, archive.count)]
    for part in range(form.parts):
        if part >= form.named:
            _enter(island, part)
            random_formula(island, form.body)
        elif archive.count > 0 and chance(random, 0.7):
            take_part(form, elder, part, form.body)
            form.body.code[0] = PARAMETER
            form.body.value[0] *= np.exp(bell(random) * chance(random, 0.5))
        else:
            form.body.size = 0
            push_constant(form.body, random_constant(random))
        push_part(child, form.body, part)
    child.origin, form.own_share = Origin.RANDOM.value, uniform(random) * (form.most_own > 0)


@kernel(void(IslandType, DataType, int64), only_for=Feature.COMPOSED)
def open_hole(island: Record, data: Data, hole: int) -> None:
    """Write its arguments to the view, as they are where `form.parent` first uses it."""
    form, sheet, rows = island.form, data.double[SCREEN], data.sight.shape[1]
    _enter(island, hole)
    island.blocks.sample = SCREEN
    spread_own_values(island, island.terms, form.parent, sheet)
    spread_own_values(island, island.terms, form.parent, data.sight)
    if not compose_up_to(island, form.parent, form.first_use[hole], -1):
        return
    forward(form.whole, sheet, 0, rows)
    island.work += 50 * form.whole.size
    node = form.whole.size - 1
    for argument in range(form.first_argument[hole + 1] - 1, form.first_argument[hole] - 1, -1):
        values, copy = line(sheet, line_of(form.whole, node)), line(data.sight, INPUTS + argument)
        for row in range(rows):
            copy[row] = values[row]
        node = first_of(form.whole, node) - 1


@kernel(void(IslandType, DataType))
def aim_view(island: Record, data: Data) -> None:
    """The view's target becomes what the open hole should have been, to first order."""
    form, sheet, view, rows = island.form, data.double[SCREEN], data.sight, data.sight.shape[1]
    whole, probe = form.whole, 0
    if not (
        island.rules.composed
        and compose_up_to(island, form.parent, form.text.size, form.first_use[form.hole])
    ):
        return
    for node in range(whole.size):
        probe = node if form.source[node] == PROBE else probe
    for node in range(whole.size):
        island.fitter.wanted[node] = first_of(whole, node) <= probe < node
    forward(whole, sheet, 0, rows)
    fill(line(sheet, ADJOINTS + whole.size - 1), rows, 1.0)
    backward(whole, sheet, island.fitter)
    island.work += 100 * whole.size
    value, slope = line(sheet, line_of(whole, probe + 1)), line(sheet, ADJOINTS + probe)
    predicted = line(sheet, line_of(whole, whole.size - 1))
    for row in range(rows):
        aim = value[row] + (line(sheet, LABEL)[row] - predicted[row]) / slope[row]
        weight = line(sheet, START_WEIGHT)[row] * abs(slope[row])
        aim, weight = (aim, weight) if abs(aim * weight) < np.inf else (0.0, 0.0)
        line(view, TARGET)[row] = line(view, LABEL)[row] = aim
        line(view, START_WEIGHT)[row] = line(view, FIT_WEIGHT)[row] = weight


@inlined
def _share(island: Record, genome: Record, node: int) -> None:
    values = values_of_own(island, island.terms, genome.code[node])
    genome.code[node], genome.value[node] = PARAMETER, values[below(island.random, island.terms.known)]


@kernel(void(IslandType, ProgramType, int64), only_for=Feature.COMPOSED)
def donated(island: Record, donor: Record, with_own: int) -> None:
    """The body that a genome has in the open hole, to `form.donor`. Without its own parameters, or with."""
    form = island.form
    copy_program(form.spare, donor)
    form.spare.owns *= with_own
    take_own_values(island, form.spare)
    take_part(form, form.spare, form.hole, form.donor)


@inlined
def gift_of(island: Record, donor: Record, with_own: bool) -> Record:
    """What any donor offers to a variation."""
    if not island.rules.composed:
        return donor
    donated(island, donor, int(with_own))
    return island.form.donor


@kernel(int64(IslandType), only_for=Feature.COMPOSED)
def regroup(island: Record) -> int:
    """Numbers of `form.parent` change between shared and own, or a branch gets an own scale or shift."""
    form, child, random = island.form, island.child, island.random
    parent, origin = form.parent, Origin.POINT_MUTATION.value
    if form.parts == form.named or chance(random, 0.6):
        copy_program(child, parent)
        for _ in range(1 + chance(random, 0.3)):
            chosen, seen = -1, 0
            for node in range(child.size):
                if child.code[node] == PARAMETER or is_own(island, child.code[node]):
                    seen += 1
                    chosen = node if below(random, seen) == 0 else chosen
            if chosen >= 0 and is_own(island, child.code[chosen]):
                _share(island, child, chosen)
            elif chosen >= 0:
                make_own(island, child, chosen)
        return origin
    hole, body, piece, draw = random_hole(island), form.body, new_piece(island), uniform(random)
    take_part(form, parent, hole, body)
    node = (
        body.size - 1
        if draw < 0.3
        else random_term(island, body)
        if draw < 0.5
        else random_node(island, body)
    )
    push_subtree(piece, body, node)
    # The new parameter may do the work of those inside.
    for inner in range(piece.size):
        if is_own(island, piece.code[inner]) and chance(random, 0.4):
            _share(island, piece, inner)
    scales = chance(random, 0.65)
    push_constant(piece, 1.0 if scales else 0.0)
    make_own(island, piece, piece.size - 1)
    push(piece, MUL if scales else ADD)
    splice(island, parent, first_of(parent, form.root[hole]) + node)
    return Origin.INSERTION.value


@inlined
def close_hole(island: Record) -> None:
    """The child, which is a new body for the open hole, becomes the genome that has it."""
    form = island.form
    copy_program(island.piece, island.child)
    find_parts(form, form.parent)
    splice(island, form.parent, form.root[form.hole])
