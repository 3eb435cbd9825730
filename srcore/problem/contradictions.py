"""Rules that no curve can obey together.

Along one input, each rule is a set of linear conditions on the curve's values at a few marks. So a linear
program tells whether any curve meets them all.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, pairwise, permutations

import numpy as np

from srcore.errors import UserError
from srcore.problem.domain import PlacedRule
from srcore.problem.rules import HAS_VALUE, Claim
from srcore.tables.phrases import listed

_LEAST_RISE = 1e-5
"""As a share of the target's range."""


def refuse_contradictions(rules: Sequence[PlacedRule]) -> None:
    for column, together in dict.fromkeys(_lines(rules)):
        if not _is_possible(together, column):
            needed = list(together)
            for each in together:
                if not _is_possible(fewer := [other for other in needed if other is not each], column):
                    needed = fewer
            raise UserError(
                f"These rules contradict each other: {listed(repr(each.rule.words) for each in needed)}. "
                "Drop one, or narrow where it holds."
            )


def _lines(rules: Sequence[PlacedRule]) -> Iterator[tuple[int, tuple[PlacedRule, ...]]]:
    """An input, and the rules that meet on a line along it."""
    rules = [each for each in rules if each.rule != HAS_VALUE]
    if len(rules) < 2:
        return
    lows, highs = np.moveaxis(np.array([each.box for each in rules]), 1, 0)
    for column in {column for each in rules for column in each.columns} or {0}:
        along = np.array([each.columns in ((), (column,)) for each in rules])
        for pair in combinations_with_replacement(np.flatnonzero(along), 2):
            point = lows[list(pair)].max(axis=0)
            is_met = np.delete((lows <= point) & (point <= highs), column, axis=1).all(axis=1) & along
            if is_met.sum() > 1:
                yield column, tuple(rules[at] for at in np.flatnonzero(is_met))


def _is_possible(rules: Sequence[PlacedRule], column: int) -> bool:
    claims = [each.rule.claim for each in rules]
    if Claim.ODD in claims and Claim.EVEN in claims:
        return False
    if len(rules) < 2:
        return True
    from scipy.optimize import linprog  # slow to load

    ends = np.ravel([each.box[:, column] for each in rules])
    marks = np.unique([*ends, *-ends, 0.0])
    lows, highs = np.delete([each.box for each in rules], column, axis=2).swapaxes(0, 1)
    # A target that rises may be flat along some lines, but not along all.
    meets_everywhere = ((lows == lows.max(axis=0)) & (highs == highs.min(axis=0))).all(axis=1)
    slopes = [each for each in zip(rules, meets_everywhere, strict=True) if each[0].rule.claim.order == 1]
    for (one, is_strict), (other, _) in permutations(slopes, 2):
        starts, stops = np.transpose([one.box[:, column], other.box[:, column]])
        if is_strict and one.rule.claim != other.rule.claim and starts.max() < stops.min():
            return False  # only a curve that is flat where they overlap would obey both
    conditions = [
        condition
        for each, is_strict in zip(rules, meets_everywhere, strict=True)
        for condition in _conditions(each, marks, column, _LEAST_RISE * is_strict)
    ]
    if not conditions:
        return True
    rows, least = map(np.array, zip(*conditions, strict=True))
    return linprog(np.zeros(len(marks)), -rows, -least, bounds=(None, None)).status != 2


def _conditions(
    placed: PlacedRule, marks: np.ndarray, column: int, least_rise: float
) -> Iterator[tuple[np.ndarray, float]]:
    """Each a weighted sum of the values at the marks, and the least that it may be."""
    claim, (low, high), value = placed.rule.claim, placed.box[:, column], np.eye(len(marks))
    inside = np.flatnonzero((low <= marks) & (marks <= high))
    rises = [claim.sign * (value[after] - value[before]) for before, after in pairwise(inside)]
    if claim.order == 1:
        yield from ((rise, 0.0) for rise in rises)
        yield np.sum(rises, axis=0), least_rise
    elif claim.order == 2:
        steps = zip(rises, np.diff(marks[inside]), strict=True)
        for (first, near), (second, far) in pairwise(steps):
            yield (second * near - first * far) / (near + far), 0.0
    for at in inside if claim in (Claim.ODD, Claim.EVEN) else ():
        gap = value[at] + value[-1 - at] * (1 if claim == Claim.ODD else -1)
        yield from ((gap, 0.0), (-gap, 0.0))
    for sign, limit in zip((1, -1), placed.rule.limits, strict=True):
        yield from ((sign * value[at], sign * limit / placed.unit) for at in inside if np.isfinite(limit))
