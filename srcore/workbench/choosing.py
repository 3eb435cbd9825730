"""Choosing among a run's models by what they do, and not only by their errors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from srcore.expressions.algebra import form
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.model import Model
from srcore.problem.scoring import Scorer
from srcore.runs.verdicts import grounds_for
from srcore.selection.safety import fault
from srcore.store.run import Run
from srcore.verdict import disagreement
from srcore.verdict.behaviour import Direction, directions
from srcore.verdict.case import Case, Grounds
from srcore.verdict.hazards import wildness
from srcore.workbench.memory import kept_for
from srcore.workbench.near_misses import NEAR, level_at, runners_up

__all__ = ["Direction", "Traits", "candidates", "equally_good", "near_misses", "traits"]

_MOST_REMEMBERED = 2000
_MOST_NEAR_MISSES = 120
_MOST_RIVALS = 40
_SLIGHTLY_APART, _CLEARLY_APART = 0.1, 1.0
"""In units of the least difference that matters."""
_WORSE_AT_MOST = 1.1
"""How many times the recommended model's error a candidate may have."""


@dataclass(frozen=True)
class Traits:
    """Inputs go by their positions."""

    inputs: frozenset[int]
    safe: bool
    """It has no pole and no gap, and does not grow wildly, among the rows or just beyond them."""
    directions: Mapping[int, Direction]
    """For each of its inputs, as the verdict words it."""


def traits(run: Run, tree: Tree) -> Traits:
    return kept_for(run, _examiner)(tree)


def near_misses(run: Run) -> list[Model]:
    """Behind the front by their true errors, and each of a form of its own. From simple to complex."""
    scored = kept_for(run, _scored)
    with run.snapshot():
        summary = run.summary()
        ids = runners_up(run, summary, _MOST_NEAR_MISSES)
        known = {id: scored.get(id) or run.model(id) for id in ids}
    scored.clear()
    scored.update(known)
    front, forms, found = summary.front, {form(model.tree) for model in summary.front}, []
    for model in sorted(known.values(), key=lambda each: (each.complexity, each.train_error)):
        level = level_at(front, model.complexity)
        # One that beats the front was barred from it, as for overfitting.
        if level < model.train_error <= NEAR * level and (own := form(model.tree)) not in forms:
            forms.add(own)
            found.append(model)
    return found


def equally_good(run: Run, model: Model, most: int = 8) -> list[Model]:
    """Safe ones that the rows cannot tell from this one by their errors, and that are no copy of it."""
    case = Case(model, kept_for(run, _grounds))
    with np.errstate(all="ignore"):
        rivals = disagreement.rivals(case, [*run.summary().front, *near_misses(run)], _MOST_RIVALS)
        safe = (each for each in rivals if traits(run, each.tree).safe)
        return disagreement.distinct(case, safe, _SLIGHTLY_APART, most)


def candidates(run: Run, most: int = 4) -> list[Model]:
    """The recommended model, and then others about as good or better that predict differently."""
    summary = run.summary()
    if not (first := summary.recommended):
        return []
    case = Case(first, kept_for(run, _grounds))
    others = sorted(
        [*summary.front, *near_misses(run)],
        key=lambda each: (each.id != summary.state.accurate, each.complexity),
    )
    with np.errstate(all="ignore"):
        good = (
            each
            for each in others
            if disagreement.error_beside(each, case) <= _WORSE_AT_MOST * case.error
            and (each.id == summary.state.accurate or traits(run, each.tree).safe)
        )
        found = disagreement.distinct(case, good, _CLEARLY_APART, most - 1)
    return [first, *sorted(found, key=lambda each: each.complexity)]


def _grounds(run: Run) -> Grounds:
    return grounds_for(run, run.dataset)


def _scored(_: Run) -> dict[str, Model]:
    return {}


def _examiner(run: Run) -> Callable[[Tree], Traits]:
    grounds = kept_for(run, _grounds)
    scorer = Scorer(grounds.sample, run.about.settings)

    @lru_cache(_MOST_REMEMBERED)
    def examined(tree: Tree) -> Traits:
        with np.errstate(all="ignore"):
            case = Case(Model("", tree, scorer.scores(tree), Origin.TYPED, 0.0), grounds)
            broken, _ = fault(tree, grounds.dataset, grounds.objective.classifies)
            return Traits(frozenset(columns_used(tree)), not (broken or wildness(case)), directions(case))

    return examined
