"""Under units, an island has a twin that searches the dimensionless groups, where every formula is strict."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import numpy as np

from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Tree, evaluate, height, size
from srcore.kernels import layout
from srcore.problem.complexity import complexity
from srcore.problem.front import front_of
from srcore.problem.model import Model, Scores
from srcore.problem.rows import in_blocks
from srcore.problem.settings import Strategy
from srcore.search.islands import MOST_GUESSES, Island, IslandCheckpoint, Orders
from srcore.search.itinerary import itinerary
from srcore.search.populations import post
from srcore.search.reductions import Reduction
from srcore.search.rounds import Batch, Candidate
from srcore.search.snapshots import is_sound
from srcore.search.training import TrainingProblem
from srcore.search.typed_seeds import is_within_limits
from srcore.units.columns import ColumnUnits
from srcore.units.groups import groups_of
from srcore.units.inference import made_explicit

SHARE, SHARE_WITHOUT_STRICT = 0.7, 0.2
"""Of the work, for the twin: if a strict formula can give the target, and if none can."""
PATIENCE = 2
"""Rounds without a gain, after which the twin starts afresh on other groups."""
_GAIN = 0.7
_SAMPLES = 6
"""Of the twin's guesses in a round that are written in the columns. That takes a thousand guesses' time."""
_MEASURES = ("complexity", "size", "height")


def island_for(problem: TrainingProblem, number: int, checkpoint: IslandCheckpoint) -> "Island | TwinIslands":
    """The twin's formulas would keep to no form, and to no demand on the inputs."""
    if problem.units and not (problem.form or problem.settings.require or problem.settings.only_in):
        return TwinIslands(problem, problem.units, number, checkpoint)
    return Island(problem, number, checkpoint)


def _explicit(candidate: Candidate, problem: TrainingProblem, units: ColumnUnits) -> Candidate | None:
    """With a number wherever the units need one. None if the limits leave no room for that."""
    if (tree := made_explicit(candidate.tree, units)) == candidate.tree:
        return candidate
    measured = complexity(tree, problem.inputs, problem.settings)
    return replace(candidate, tree=tree, complexity=measured) if _is_admitted(tree, problem) else None


def _is_admitted(tree: Tree, problem: TrainingProblem) -> bool:
    return is_sound(tree, len(problem.x)) and is_within_limits(tree, problem.settings)


class _Twin:
    """An island on one reduction, with a front of its own."""

    def __init__(self, reduction: Reduction, number: int, is_natural: bool) -> None:
        self.reduction, self.stale = reduction, 0
        self._island = Island(reduction.problem, number)
        # Between pure numbers, a scale of exactly 1 is no claim, and a 1 is as cheap as an input.
        rules = self._island.state["rules"]
        rules["completes"] &= not is_natural
        rules["cost"][layout.LITERAL] = 1
        post(self._island.state, reduction.seeds, Origin.DIRECT_FIT)
        self._front: tuple[Model, ...] = ()
        self._to_beat = np.inf
        if reduction.seeds:  # one round settles a direct fit
            self.stale, self._to_beat = PATIENCE - 1, 0.0

    def advance(self, work: int, guesses: int) -> tuple[Batch, list[Candidate]]:
        batch, finds = self._island.advance(Orders(work, guesses, self._front, ()))
        models = [
            Model("", each.tree, Scores(0, each.complexity, each.error, None), each.origin, 0)
            for each in finds
        ]
        self._front = front_of((*self._front, *models))
        self.stale += 1
        if self._front and self._front[-1].train_error < self._to_beat:
            self._to_beat, self.stale = _GAIN * self._front[-1].train_error, 0
        return batch, list(front_of(finds, attrgetter("complexity", "error")))


class TwinIslands:
    """They act as one island. Only the ordinary one is in a snapshot: the twin often starts afresh anyway."""

    def __init__(
        self, problem: TrainingProblem, units: ColumnUnits, number: int, checkpoint: IslandCheckpoint
    ) -> None:
        self._problem, self._units = problem, units
        self._island = Island(problem, number, checkpoint)
        self._random = np.random.default_rng([problem.settings.seed or 0, number, checkpoint.rounds, 1])
        self._best: Tree | None = None
        self._reductions = itinerary(problem, units, self._random, lambda: self._best, is_first=not number)
        self._share = SHARE if groups_of(units).target else SHARE_WITHOUT_STRICT
        self._share *= problem.settings.strategy == Strategy.PARETO
        self._twin: _Twin | None = None
        self._migrants: tuple[Tree, ...] = ()

    def snapshot(self) -> bytes:
        return self._island.snapshot()

    def advance(self, orders: Orders) -> tuple[Batch, list[Candidate]]:
        orders, self._migrants = replace(orders, migrants=orders.migrants + self._migrants), ()
        self._best = orders.front[-1].tree if orders.front else None
        allowed = min(orders.guesses, MOST_GUESSES)
        if not (int(allowed * self._share) and (twin := self._next_twin())):
            return self._ordinary(orders)
        # Without groups there is only a constant to fit.
        guesses = int(allowed * self._share) if twin.reduction.groups[0].factors else 1
        work = int(orders.work * self._share)
        batch, finds = self._ordinary(replace(orders, work=orders.work - work, guesses=allowed - guesses))
        more, found = self._in_columns(twin.reduction, *twin.advance(work, guesses), orders.front, finds)
        if guesses == 1:
            self._twin = None
        first, total = len(batch.guesses), len(batch.guesses) + len(more.guesses)
        samples = (*batch.samples, *(replace(each, position=first + each.position) for each in more.samples))
        return replace(batch, guesses=np.concatenate([batch.guesses, more.guesses]), samples=samples), [
            *(replace(each, progress=each.progress * first / total) for each in finds),
            *(replace(each, progress=(first + each.progress * (total - first)) / total) for each in found),
        ]

    def _ordinary(self, orders: Orders) -> tuple[Batch, list[Candidate]]:
        batch, finds = self._island.advance(orders)
        return batch, [*filter(None, (_explicit(each, self._problem, self._units) for each in finds))]

    def _next_twin(self) -> _Twin | None:
        if not self._twin or self._twin.stale >= PATIENCE:
            reduction, number = next(self._reductions), int(self._random.integers(2**31))
            self._twin = _Twin(reduction, number, is_natural=not self._units.free) if reduction else None
        return self._twin

    def _in_columns(
        self,
        reduction: Reduction,
        batch: Batch,
        finds: Sequence[Candidate],
        front: Sequence[Model],
        others: Sequence[Candidate],
    ) -> tuple[Batch, list[Candidate]]:
        """Its finds are scored on all rows. Its other guesses show estimates, never below the front."""
        problem, guesses = self._problem, batch.guesses
        positions = [int(find.progress * len(guesses)) for find in finds]
        some = [
            each
            for each in batch.samples[:: 1 + len(batch.samples) // _SAMPLES]
            if each.position not in positions
        ]
        trees = {at: find.tree for at, find in zip(positions, finds, strict=True)}
        trees |= {each.position: each.tree for each in some}
        trees = {at: reduction.in_columns(tree) for at, tree in trees.items()}
        trees = {at: tree for at, tree in trees.items() if is_sound(tree, len(problem.x))}
        measures = {
            at: (complexity(tree, problem.inputs, problem.settings), size(tree), height(tree))
            for at, tree in trees.items()
        }
        limits = (MAX_COMPLEXITY, problem.settings.max_size, problem.settings.max_height)
        for name, limit, values in zip(_MEASURES, limits, zip(*measures.values(), strict=True), strict=False):
            growth = sum(values) / max(guesses[name][list(measures)].sum(), 1)
            guesses[name] = np.clip(np.rint(guesses[name] * growth), 1, limit)
            guesses[name][list(measures)] = np.minimum(values, limit)

        found = []
        for at, find in zip(positions, finds, strict=True):
            if (
                at in trees
                and _is_admitted(trees[at], problem)
                and (error := self._error(trees[at])) < np.inf
            ):
                found.append(replace(find, tree=trees[at], complexity=measures[at][0], error=error))
        self._migrants = tuple(trees[at] for at in positions if at in trees)

        staircase = np.full(MAX_COMPLEXITY + 1, np.inf)
        steps = [(each.complexity, each.train_error) for each in front]
        for step, error in steps + [(each.complexity, each.error) for each in (*others, *found)]:
            staircase[step:] = np.minimum(staircase[step:], np.log10(max(error, problem.floor)))
        least = np.nan_to_num(staircase, posinf=-np.inf)[guesses["complexity"]]
        guesses["log_error"] = np.maximum(guesses["log_error"] + np.log10(reduction.error_ratio), least)
        for each in found:
            guesses["log_error"][int(each.progress * len(guesses))] = np.log10(max(each.error, problem.floor))
        samples = tuple(replace(each, tree=trees[each.position]) for each in some if each.position in trees)
        return replace(batch, samples=samples), found

    def _error(self, tree: Tree) -> float:
        problem = self._problem
        predicted = in_blocks(lambda x: evaluate(tree, x), problem.x)
        error = problem.objective.error(predicted, problem.observed, problem.weights)
        return error if error > problem.floor else 0.0
