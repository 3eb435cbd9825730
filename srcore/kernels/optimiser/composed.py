"""Levenberg-Marquardt for a composed formula. Its linear parameters are solved again after each step.

Steps in all parameters are kept or undone whole. Steps in the own ones alone are kept group by group, so one
hard group holds up no other.
"""

import numpy as np

from srcore.kernels.algebra.terms import copy_terms
from srcore.kernels.compiler import Feature, Pointer, inlined, kernel
from srcore.kernels.interpreter.evaluation import fill
from srcore.kernels.layout import (
    ALL_ROWS,
    SCREEN,
    SHEET_TYPES,
    SQUARED,
    WIDE,
    Data,
    DataType,
    IslandType,
    Record,
    TermsType,
)
from srcore.kernels.optimiser.blocks import evaluate, linearise_blocks, step
from srcore.kernels.optimiser.fitting import MAX_STEPS, SINGLE_FLOOR, fit_parameters
from srcore.kernels.optimiser.losses import loss, reweigh, unweigh
from srcore.kernels.optimiser.unknowns import bounded, list_unknowns, own_bits, own_values
from srcore.kernels.randomness import bell, below
from srcore.kernels.signatures import boolean, float64, int64, void

LENDERS = 5
"""How many other groups' values each group tries as a start."""
JOLTS = 2
_DOUBLE = SHEET_TYPES[1]


@kernel(*(float64(IslandType, TermsType, sheet, _DOUBLE, int64) for sheet in SHEET_TYPES))
def _project(island: Record, terms: Record, sheet: np.ndarray, design: np.ndarray, free: int) -> float:
    total = evaluate(island, terms, sheet)
    if free & island.blocks.linear == 0 or (total == np.inf and free > own_bits(island.blocks)):
        return total
    step(island, terms, sheet, design, free & island.blocks.linear, 0.0, False)
    return evaluate(island, terms, sheet)


@kernel(void(IslandType, TermsType))
def _save(island: Record, terms: Record) -> None:
    blocks = island.blocks
    for unknown in range(blocks.count):
        island.fitter.saved[unknown] = terms.forest.value[blocks.position[unknown]]
    for group in range(blocks.groups[blocks.sample]):
        blocks.saved_squares[group] = blocks.squares[group]
        for unknown in range(blocks.owns):
            blocks.saved[unknown, group] = own_values(island, terms, unknown)[group]


@kernel(boolean(IslandType, TermsType, boolean))
def _undo(island: Record, terms: Record, whole: bool) -> bool:
    """Go back to what was saved: wholly, or in the groups that gained nothing. False if there were none."""
    blocks, undone = island.blocks, whole
    for unknown in range(blocks.count * whole):
        terms.forest.value[blocks.position[unknown]] = island.fitter.saved[unknown]
    for group in range(blocks.groups[blocks.sample]):
        if whole or not blocks.squares[group] < blocks.saved_squares[group]:
            undone, blocks.squares[group] = True, blocks.saved_squares[group]
            for unknown in range(blocks.owns):
                own_values(island, terms, unknown)[group] = blocks.saved[unknown, group]
    return undone


@inlined
def _adapt_dampings(island: Record) -> bool:
    """After a step in the own parameters. True if some group overshot."""
    blocks, overshot = island.blocks, False
    for group in range(blocks.groups[blocks.sample]):
        if blocks.squares[group] < 1.001 * blocks.saved_squares[group]:
            blocks.damping[group] /= 10
        else:
            blocks.damping[group], overshot = max(20 * blocks.damping[group], 0.05), True
    return overshot


@kernel(*(void(IslandType, TermsType, sheet, _DOUBLE, int64, int64, float64) for sheet in SHEET_TYPES))
def _descend(
    island: Record, terms: Record, sheet: np.ndarray, design: np.ndarray, free: int, steps: int, enough: float
) -> None:
    """Until `steps` steps have gained little, or one gains less than the share `enough`."""
    blocks, rules, reweighted = island.blocks, island.rules, island.rules.loss != SQUARED
    total, own = _project(island, terms, sheet, design, free), own_bits(blocks)
    floor = ((1e-15 if sheet.itemsize == 8 else SINGLE_FLOOR) * rules.spread) ** 2
    damping, geometric, has_shared = rules.damping, False, free > own
    together = has_shared and own & ~blocks.linear == 0
    blocks.damping[: blocks.groups[blocks.sample]] = rules.damping
    for _ in range(MAX_STEPS if reweighted or free & ~blocks.linear else 0):
        if steps <= 0 or not floor < total < np.inf:
            break
        if reweighted:
            reweigh(sheet, rules)
            total = evaluate(island, terms, sheet)
        before, moving = total, free if together else own
        _save(island, terms)
        step(island, terms, sheet, design, moving, damping, geometric)
        total = _project(island, terms, sheet, design, moving if moving & ~blocks.linear else 0)
        gain, overshot = 1 - np.sqrt(total / before), not total < before
        if not together:
            overshot = _adapt_dampings(island)
        elif overshot:
            damping = max(damping, 0.1 * rules.damping) * (100 if geometric else 3)
        else:
            damping /= 10
            for group in range(blocks.groups[blocks.sample]):
                blocks.damping[group] /= 10
        if (overshot or not together) and _undo(island, terms, together):
            total = evaluate(island, terms, sheet)
        geometric ^= overshot and (together or not has_shared)
        if together or not has_shared:
            if abs(gain) < enough and (together or not overshot):
                break
            steps -= total > 0.72 * before
        together = has_shared and not (together and overshot and own & ~blocks.linear != 0)


@kernel(*(void(IslandType, TermsType, sheet, _DOUBLE, int64) for sheet in SHEET_TYPES))
def _borrow(island: Record, terms: Record, sheet: np.ndarray, design: np.ndarray, fitted: int) -> None:
    """Groups that are new, or stuck, try the values of those `fitted` before, and jolts of their own."""
    blocks, own, first = island.blocks, own_bits(island.blocks), below(island.random, fitted)
    _project(island, terms, sheet, design, own)
    for turn in range(-JOLTS, min(LENDERS, fitted)):
        _save(island, terms)
        for unknown in range(blocks.owns):
            values = own_values(island, terms, unknown)
            for group in range(blocks.groups[blocks.sample]):
                if turn < 0:
                    values[group] = bounded(
                        blocks, unknown, values[group] * np.exp(0.5 * bell(island.random))
                    )
                else:
                    values[group] = blocks.saved[unknown, (first + turn) % fitted]
        _project(island, terms, sheet, design, own)
        _undo(island, terms, False)


@kernel(
    *(float64(IslandType, TermsType, sheet, _DOUBLE, int64, int64, float64) for sheet in SHEET_TYPES),
    only_for=Feature.COMPOSED,
)
def _fit(
    island: Record,
    terms: Record,
    sheet: np.ndarray,
    design: np.ndarray,
    sample: int,
    steps: int,
    enough: float,
) -> float:
    blocks, rules, fitted = island.blocks, island.rules, terms.known
    if not list_unknowns(island, terms):
        return np.inf
    blocks.sample, terms.known = sample, max(fitted, blocks.groups[sample])
    for unknown in range(blocks.owns):
        values = own_values(island, terms, unknown)
        for group in range(fitted, terms.known):
            values[group] = values[group % fitted]
    # Weights that are far too large would drown the target in rounding.
    for unknown in range(blocks.count * (sample == SCREEN)):
        if blocks.linear >> unknown & 1:
            terms.forest.value[blocks.position[unknown]] = 0.0
            for group in range(fitted * (unknown < blocks.owns)):
                own_values(island, terms, unknown)[group] = 0.0
    if rules.loss != SQUARED:
        unweigh(sheet, rules)
    if sample > terms.sample and own_bits(blocks) & ~blocks.linear:
        _borrow(island, terms, sheet, design, fitted)
    elif sample > terms.sample and blocks.owns > 0:
        _project(island, terms, sheet, design, own_bits(blocks))
    terms.sample = max(terms.sample, sample)
    if rules.loss != SQUARED and sample != SCREEN and evaluate(island, terms, sheet) < np.inf:
        reweigh(sheet, rules)
    _descend(island, terms, sheet, design, (1 << blocks.count) - 1, steps, enough)
    return loss(sheet, sheet.shape[1], rules)


@kernel(float64(IslandType, TermsType, DataType, int64, boolean, int64, float64))
def fit_guess(
    island: Record, terms: Record, data: Data, sample: int, double: bool, steps: int, enough: float
) -> float:
    """Fit any guess on one sample of the rows, and return its error there."""
    if not island.rules.composed:
        return fit_parameters(island, terms, data, sample, double, steps, enough)
    design = data.all_groups if sample == ALL_ROWS else data.double[sample]
    if double or sample == ALL_ROWS:
        return max(_fit(island, terms, design, design, sample, steps, enough), island.rules.floor)
    return max(_fit(island, terms, data.single[sample], design, sample, steps, enough), SINGLE_FLOOR)


@kernel(float64(IslandType, TermsType, DataType, int64, boolean), only_for=Feature.COMPOSED)
def linearise_composed(island: Record, terms: Record, data: Data, sample: int, own_follow: bool) -> float:
    """The error in float64, and the undamped normal equations of the shared parameters."""
    blocks, sheet = island.blocks, data.double[sample]
    error = fit_guess(island, terms, data, sample, True, 0, 0.0)
    blocks.damping[: blocks.groups[sample]] = 0.0
    linearise_blocks(
        island, terms, sheet, sheet, (1 << blocks.count) - 1 - (not own_follow) * own_bits(blocks)
    )
    return error


@inlined
def _middle_group(values: Pointer, groups: int) -> int:
    for group in range(groups):
        lower = 0
        for other in range(groups):
            lower += values[other] < values[group]
        if lower == groups // 2:
            return group
    return 0


@kernel(void(IslandType, TermsType, DataType), only_for=Feature.COMPOSED)
def align_groups(island: Record, terms: Record, data: Data) -> None:
    """All groups start again from a typical one, so that no rates swap places and no signs turn in some.

    A group keeps the values that it had only if they fit it better.
    """
    blocks, sheet, before = island.blocks, data.double[WIDE], island.spare_terms
    if fit_guess(island, terms, data, WIDE, True, 4, 1e-4) == np.inf:
        return
    own, groups, bending = own_bits(blocks), blocks.groups[WIDE], 0
    if own & ~blocks.linear == 0:
        return
    while blocks.linear >> bending & 1:
        bending += 1
    copy_terms(before, terms)
    typical = _middle_group(own_values(island, terms, bending), groups)
    for unknown in range(blocks.owns):
        fill(own_values(island, terms, unknown), groups, own_values(island, before, unknown)[typical])
    _descend(island, terms, sheet, sheet, own, 6, 1e-4)
    _save(island, terms)
    for group in range(groups):
        blocks.saved_squares[group] = 0.99 * blocks.squares[group] - (1e-8 * island.rules.spread) ** 2
    copy_terms(terms, before)
    evaluate(island, terms, sheet)
    _undo(island, terms, False)
