"""Which reductions an island's twin searches, one after another."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from srcore.expressions.tree import Tree
from srcore.search.pairing import POSSIBLE, SURE, pairs_in
from srcore.search.polynomials import best_polynomial, quadratic
from srcore.search.reductions import Reducer, Reduction
from srcore.search.training import TrainingProblem
from srcore.units.columns import ColumnUnits

_SCALES, _SEEDED = 8, 7
"""How many scales get a direct fit, and how many of those fits a search."""


def itinerary(
    problem: TrainingProblem,
    units: ColumnUnits,
    random: np.random.Generator,
    best: Callable[[], Tree | None],
    is_first: bool,
) -> Iterator[Reduction | None]:
    """Without end. The first island begins with the likeliest, and with those that a direct fit suits.

    `best` gives the most accurate formula so far.
    """
    pairs = [pair for pair in pairs_in(problem, units) if pair.discord < POSSIBLE]
    sure = sum(pair.discord < SURE for pair in pairs)
    first = Reducer(problem, units, pairs[:sure])
    yield first.likeliest() if is_first else first.drawn(random)
    guide = best()
    reducer = cache(lambda count: Reducer(problem, units, pairs[:count], guide))
    if is_first and guide:
        yield from _seeded([reducer(count) for count in sorted({0, *range(sure, len(pairs) + 1)})], guide)
    while True:
        count = sure if random.random() < 0.5 else int(random.integers(len(pairs) + 1))
        yield reducer(count).drawn(random)


def _seeded(reducers: list[Reducer], guide: Tree) -> list[Reduction]:
    found = []
    for reducer in reducers:
        for reduction in reducer.plain(_SCALES):
            if fit := best_polynomial(
                reduction.problem, reduction.reduced(guide), quadratic(reduction.problem)
            ):
                length = reduction.problem.telling_rows * math.log(fit.error * reduction.error_ratio)
                found.append((length + fit.nats, replace(reduction, seeds=(fit.tree,))))
    return [reduction for _, reduction in sorted(found, key=lambda each: each[0])[:_SEEDED]]
