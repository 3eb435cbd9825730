"""Where the data cannot tell: formulas that are as good on the rows, and part ways outside them."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from srcore.diagnostics.factors import factors_used
from srcore.diagnostics.response import BEYOND
from srcore.expressions.tree import evaluate
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.verdict.case import Case
from srcore.verdict.hazards import fault_of
from srcore.verdict.probes import is_wild, probes, values_at
from srcore.verdict.wording import place

_MOST_TRIED = 6
_LEAST_TOLERANCE = 0.05
_ERRORS_APART = 3.0
_SHARE_APART = 0.1
"""Of the target's range or, where errors are shares, of the value."""
_PROBABILITY_APART = 0.4
_ROWS_COUNT = 5.0
"""How many times more a difference all over the rows matters than one at a single place outside them."""


def disagreement(case: Case, front: Sequence[Model]) -> str | None:
    """Only the widest, and only if it is large beside the error to expect anyway."""
    grounds = case.grounds
    if case.is_exact or not (others := rivals(case, front, _MOST_TRIED)):
        return None
    trees = [grounds.outcome(each.tree) for each in (case.model, *others)]
    if not (places := probes(factors_used(trees[0], grounds.factors), grounds.sample, BEYOND)):
        return None
    values = np.array([values_at(tree, places) for tree in trees])
    # A rival that blows up there says something about itself, and nothing about the data.
    values = np.where(np.isnan(values) | is_wild(values, grounds), values[0], values)
    lows, highs = values.min(axis=0), values.max(axis=0)
    apart = np.nan_to_num(_apart(lows, highs, case))
    rows = np.argsort(apart, axis=1)[:, apart.shape[1] // 2]
    at = int(apart[np.arange(len(places)), rows].argmax())
    if apart[at, rows[at]] <= 1:
        return None
    ends = lows[at, rows[at]], highs[at, rows[at]]
    low, high = (place(each, 10 * (ends[1] - ends[0])) for each in ends)
    return (
        f"Equally good formulas disagree {places[at].where}: at {places[at].setting} they give "
        f"{'probabilities ' * grounds.objective.classifies}from {low} to {high}."
    )


def distinct(case: Case, models: Iterable[Model], least: float, most: int) -> list[Model]:
    """In their order, those that predict unlike this model and each other, on the rows or outside them.

    `least` is in units of the least difference that matters.
    """
    grounds, found = case.grounds, list[Model]()
    places = probes(factors_used(case.model.tree, grounds.factors), grounds.sample, BEYOND)

    def predicted(model: Model) -> tuple[np.ndarray, np.ndarray]:
        tree = grounds.outcome(model.tree)
        return evaluate(tree, grounds.sample.x), values_at(tree, places) if places else np.zeros((1, 1))

    def gaps(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.nan_to_num(_apart(np.minimum(one, other), np.maximum(one, other), case))

    seen = [predicted(case.model)]
    for model in models:
        if len(found) >= most:
            break
        rows, outside = predicted(model)
        if all(
            _ROWS_COUNT * np.sqrt(np.mean(gaps(rows, other) ** 2)) > least
            or np.median(gaps(outside, beyond), axis=1).max() > least
            for other, beyond in seen
        ):
            seen.append((rows, outside))
            found.append(model)
    return found


def rivals(case: Case, models: Sequence[Model], most_tried: int) -> list[Model]:
    """Those of like complexity whose error on new rows is the same, as far as so many rows can tell."""
    model, grounds = case.model, case.grounds
    ratio = 1 + max(_LEAST_TOLERANCE, 1 / math.sqrt(grounds.expectation.rows.sum()))
    others = [each for each in models if each.tree != model.tree and each.complexity <= 2 * model.complexity]
    nearest = sorted(others, key=lambda each: abs(each.complexity - model.complexity))
    return [
        each
        for each in nearest[:most_tried]
        if case.error / ratio <= error_beside(each, case) <= case.error * ratio
        and not fault_of(each.tree, grounds.dataset)
    ]


def error_beside(rival: Model, case: Case) -> float:
    """On the same rows as the model's."""
    other = Case(rival, case.grounds)
    return other.error if case.usual.all() else case.error_of(other.unseen)


def _apart(lows: np.ndarray, highs: np.ndarray, case: Case) -> np.ndarray:
    """In units of the least difference that matters."""
    grounds = case.grounds
    if grounds.objective.classifies:
        return (highs - lows) / _PROBABILITY_APART
    if grounds.objective.is_relative:
        shares = np.abs(grounds.objective.residuals(lows, highs))
        return shares / max(_ERRORS_APART * case.error, _SHARE_APART)
    error = case.error_of(case.unseen, Objective(loss=Loss.SQUARED))
    return (highs - lows) / max(_ERRORS_APART * error, _SHARE_APART * np.ptp(grounds.dataset.y))
