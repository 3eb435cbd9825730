"""The models and sampled guesses that lie nearest behind a run's front."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from srcore.problem.model import Model
from srcore.problem.settings import Strategy
from srcore.store.run import Run, Summary

NEAR = 1.1
"""How many times the error of its run's front, at its complexity, a runner-up may have."""
_PER_COMPLEXITY = 2
_ROWS = 1_000_000
"""How many rows may be evaluated for one run's runners-up. A large table has fewer of them."""


def runners_up(run: Run, summary: Summary, most: int) -> list[str]:
    """Their ids, the nearest first. Those of guesses are chosen by the search's estimate."""
    front = summary.front
    if not front or summary.about.settings.strategy == Strategy.BOOSTING:
        return []
    places = [(each.id, each.complexity, each.train_error) for each in run.comparable_arrivals()]
    places += [(spot.id, spot.complexity, 10.0 ** min(spot.log_error, 300)) for spot in run.near_misses()]
    on_front, taken, ids = set(summary.state.front), Counter[int](), []
    near = [
        (error / level if level else 1.0, id, place)
        for id, place, error in places
        if id not in on_front and error <= NEAR * (level := level_at(front, place)) < math.inf
    ]
    for _, id, place in sorted(near):
        taken[place] += 1
        if taken[place] <= _PER_COMPLEXITY:
            ids.append(id)
    return ids[: min(most, _ROWS // summary.about.train_rows)]


def level_at(front: Sequence[Model], place: int) -> float:
    """The least error at a complexity or below."""
    simpler = bisect_right(front, place, key=lambda model: model.complexity)
    return front[simpler - 1].train_error if simpler else math.inf
