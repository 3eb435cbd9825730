"""The system that gives the shortest description of the trajectory.

A best-first search: regressions propose a formula for one equation, and a fit on the trajectory decides.
"""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

import numpy as np

from srcore.dynamics.proposals import Neighbourhood, Proposal, all_of, from_rates
from srcore.dynamics.record import Solution
from srcore.dynamics.refitting import Fit, refit
from srcore.dynamics.rules import Rules, obedient_fit
from srcore.dynamics.solving import solve
from srcore.dynamics.study import Study
from srcore.dynamics.terms import degree_of, put_together, shape_of, shelf, system_length, taken_apart
from srcore.dynamics.track import Track
from srcore.expressions.tree import Parameter, Tree, nodes
from srcore.selection.picks import PERSUASIVE_ROWS

COUNTED_FITS = 100
"""For each equation, where the clock must not decide, so that a seed repeats."""
_MARGIN = 10.0
"""In nats. A system that is longer than the best by more, or promises to be, is not pursued."""
_FINALISTS, _KEPT = 6, 40
_FRONT_TERMS, _MOST_AT_ONCE = 30, 60
_LEAST_BELIEF = 0.1
_AS_GOOD = 2.0
_Key = tuple[frozenset[tuple[Tree, int]], ...]
"""The shapes of each equation's terms, and how often each stands there."""
_change = attrgetter("change")


@dataclass(eq=False)
class Candidate:
    fit: Fit
    form: float
    """In nats."""
    key: _Key
    is_expanded: bool = False


class Chooser:
    def __init__(self, track: Track, rules: Sequence[Rules]) -> None:
        self.track, self._rules, self._belief = track, rules, 1.0
        terms = shelf(track)
        self._shelves = [
            [] if each.is_fixed_form else list(filter(each.admits_term, terms)) for each in rules
        ]
        self._fronts: Sequence[Sequence[Tree]] = [[] for _ in rules]
        self._offered: Sequence[Sequence[Tree]] = self._fronts
        self._pools = self._shelves
        self._seeds = [
            list(filter(rules[at].admits, from_rates(track, at, pool))) if pool else []
            for at, pool in enumerate(self._shelves)
        ]
        self.candidates: list[Candidate] = []
        """The best first."""
        self._tried: set[Hashable] = set()
        self._leaders: set[Hashable] = set()
        self._waiting: list[tuple[float, int, tuple[Tree, ...], Fit | None]] = []
        self._order = count()
        self.fits = 0

    def length(self, candidate: Candidate) -> float:
        return self._belief * candidate.fit.nats + candidate.form

    def offer(self, fronts: Sequence[Sequence[Tree]]) -> None:
        """The search's models for each equation, the simplest first."""
        if fronts == self._offered:
            return
        self._offered = fronts
        self._fronts = [
            [tree if rules.is_fixed_form else put_together(taken_apart(tree)) for tree in front]
            for front, rules in zip(fronts, self._rules, strict=True)
        ]
        self._pools = []
        for front, terms, rules in zip(fronts, self._shelves, self._rules, strict=True):
            known = set(terms)
            found = {
                shape_of(term): term for tree in front for term in taken_apart(tree) if term not in known
            }
            self._pools.append([] if rules.is_fixed_form else terms + list(found.values())[:_FRONT_TERMS])
        for candidate in self.candidates:
            candidate.is_expanded = False

    def search(self, should_stop: Callable[[], bool]) -> None:
        """Until nothing promises to be better. It may be called again, and always tries for one system."""
        if not self.candidates:
            self._start(should_stop)
        self._reconsider()
        while self.candidates and not should_stop():
            bar = self.length(self.candidates[0]) + _MARGIN
            fresh = next((each for each in self.candidates if not each.is_expanded), None)
            promise = self._waiting[0][0] if self._waiting else math.inf
            if fresh and (
                fresh is self.candidates[0] or self.length(fresh) + _MARGIN / 2 < min(promise, bar)
            ):
                self._expand(fresh)
            elif promise < bar:
                self._try(*heapq.heappop(self._waiting)[2:], bar)
            elif not self._reconsider():
                break

    def ranked(self) -> dict[Candidate, float]:
        """The leaders and their lengths, once the doubts about them are counted."""

        def doubted(candidate: Candidate) -> float:
            pairs = zip(self._rules, candidate.fit.trees, strict=True)
            return self.length(candidate) + sum(rules.doubt(tree) for rules, tree in pairs)

        lengths: dict[Candidate, float] = {}
        for candidate in self.candidates:
            if len(lengths) >= _FINALISTS and self.length(candidate) > min(lengths.values()):
                break
            lengths[candidate] = doubted(candidate)
        return dict(sorted(lengths.items(), key=lambda pair: pair[1]))

    def solution(self, study: Study, thorough: bool) -> Solution:
        """Of the best candidate. There must be one."""
        (best, least), *others = self.ranked().items()
        rival: list[Tree | None] = []
        # One that only adds terms is no other explanation.
        for other, length in others:
            if length < least + _AS_GOOD and not rival:
                pairs = zip(best.key, other.key, other.fit.trees, strict=True)
                found = [None if own <= theirs else tree for own, theirs, tree in pairs]
                rival = found if any(each is not None for each in found) else []
        return solve(study, best.fit, self._rules, rival, thorough)

    def _start(self, should_stop: Callable[[], bool]) -> None:
        choices = [[*seeds[:3], *front] for seeds, front in zip(self._seeds, self._fronts, strict=True)]
        for rank in range(max(map(len, choices)) if all(choices) else 0):
            if self.candidates and (rank >= 3 or should_stop()):
                break
            self._try(tuple(each[min(rank, len(each) - 1)] for each in choices), None)
        # Terms that nearly cancel are lost on the smoothed rates. So start from too many as well, and prune.
        quadratics = [[term for term in terms if degree_of(term) <= 2] for terms in self._shelves]
        if all(quadratics) and sum(map(len, quadratics)) <= _MOST_AT_ONCE and not should_stop():
            trees = [all_of(self.track, at, terms) for at, terms in enumerate(quadratics)]
            if fit := refit(trees, self.track):
                near = Neighbourhood(fit, self._belief)
                self._try(
                    tuple(min(near.sums(*pair), key=_change).tree for pair in enumerate(quadratics)), fit
                )

    def _reconsider(self) -> bool:
        """With a new leader, tell the noise afresh from its path, and fit the leaders again."""
        if not self.candidates or self.candidates[0].key in self._leaders:
            return False
        leaders, best = self.candidates[:_FINALISTS], self.candidates[0]
        self._leaders.add(best.key)
        track = self.track.along(best.fit.path)
        fits = [obedient_fit(each.fit.trees, track, self._rules, each.fit) for each in leaders]
        if not fits[0]:
            return False
        self.track, self._belief = track, _belief_in(fits[0])
        self.candidates, self._waiting, self._tried = [], [], set()
        for fit in fits:
            self._keep(fit)
        return True

    def _expand(self, candidate: Candidate) -> None:
        candidate.is_expanded = True
        fit, now = candidate.fit, self.length(candidate)
        near, bests = Neighbourhood(fit, self._belief), []
        for at, (pool, front) in enumerate(zip(self._pools, self._fronts, strict=True)):
            proposals = list(near.sums(at, pool)) if pool else []
            if candidate is self.candidates[0] or not pool:
                proposals += near.formulas(at, front)
            for change, tree in proposals:
                self._queue(now + change, (*fit.trees[:at], tree, *fit.trees[at + 1 :]), fit)
            bests.append(min([Proposal(0.0, fit.trees[at]), *proposals], key=_change))
        self._queue(now + sum(change for change, _ in bests), tuple(tree for _, tree in bests), fit)

    def _queue(self, promise: float, trees: tuple[Tree, ...], parent: Fit) -> None:
        heapq.heappush(self._waiting, (promise, next(self._order), trees, parent))

    def _try(self, trees: tuple[Tree, ...], parent: Fit | None, bar: float = math.inf) -> None:
        if (key := _attempt(trees)) not in self._tried:
            self._tried.add(key)
            self.fits += 1
            to_beat = (bar - self._form(trees)) / self._belief
            self._keep(obedient_fit(trees, self.track, self._rules, parent, to_beat))

    def _keep(self, fit: Fit | None) -> None:
        if fit:
            self._tried.add(_attempt(fit.trees))
            new = Candidate(fit, self._form(fit.trees), _key(fit.trees))
            best = {each.key: each for each in sorted([*self.candidates, new], key=self.length)[::-1]}
            self.candidates = sorted(best.values(), key=self.length)[:_KEPT]

    def _form(self, trees: Sequence[Tree]) -> float:
        return system_length(trees, self.track)


def _key(trees: Sequence[Tree]) -> _Key:
    return tuple(frozenset(Counter(map(shape_of, taken_apart(tree))).items()) for tree in trees)


def _attempt(trees: Sequence[Tree]) -> Hashable:
    """A form whose fit has failed may yet succeed from parameters of another size."""
    terms = (term for tree in trees for term in taken_apart(tree))
    inner = (node.value for term in terms for node in nodes(term) if isinstance(node, Parameter))
    return _key(trees), tuple(sorted(math.frexp(value)[1] // 2 for value in inner))


def _belief_in(fit: Fit) -> float:
    """What a row counts for: less if residuals follow each other, or the rows are very many."""
    track = fit.shooter.track
    residuals = fit.likelihood.residuals.reshape(len(track.steps), -1)
    following = max(np.sum(residuals[1:] * residuals[:-1]) / (np.sum(residuals**2) or 1), 0)
    rows = len(residuals) * max((1 - following) / (1 + following), _LEAST_BELIEF)
    return float(rows / math.hypot(1, rows / PERSUASIVE_ROWS) / len(residuals))
