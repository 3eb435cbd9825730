"""While the members of a system of rates search, choosing the equations that its simulation bears out."""

import math
import time

from srcore.dynamics.choosing import COUNTED_FITS, Chooser
from srcore.dynamics.record import Solution
from srcore.dynamics.rules import Rules
from srcore.dynamics.study import Study
from srcore.expressions.origins import Origin
from srcore.problem.scoring import Scorer
from srcore.store import own, rates
from srcore.store.own import OwnModel
from srcore.store.system import System

_SLICE = 1.0
"""In seconds. After each, the best system so far is stored, and a request to stop is seen."""
_BACKING_OFF = 0.25
"""Once nothing promises to be better, it rests for this share of the time so far."""
_LAST_SHARE, _LAST_LEAST, _LAST_MOST = 0.1, 0.5, 5.0
"""For the final fronts: a share of the run's seconds, within these."""


class Reviewer:
    """A `driving.Review`."""

    def __init__(self, system: System) -> None:
        self._system, self._began, self._due = system, time.monotonic(), 0.0
        self._study = Study(rates.record_of(system))
        self._chooser: Chooser | None = None
        self._shown: object = None
        self._ruled: object = None

    def __call__(self, ended: bool) -> None:
        now = time.monotonic()
        if not ended and now < self._due:
            return
        summary = self._system.summary()
        settings, is_last = summary.about.settings, ended and not self._system.stop_requested()
        is_counted = is_last and settings.guesses is not None
        ruled = [member.about.settings.rules for member in summary.members]
        if self._chooser is None or is_counted or ruled != self._ruled:
            self._chooser, self._ruled = Chooser(self._study.short_track, rules_of(self._system)), ruled
        chooser, seconds = self._chooser, _SLICE
        chooser.offer([[model.tree for model in member.front] for member in summary.members])
        if is_last:
            allowed = settings.seconds or math.inf
            unspent = min(max(allowed - summary.state.seconds, 0), _LAST_MOST)
            seconds = max(min(_LAST_SHARE * allowed, _LAST_MOST), _LAST_LEAST) + unspent

        def should_stop() -> bool:
            if is_counted:
                return chooser.fits >= COUNTED_FITS * len(summary.members)
            return time.monotonic() > now + seconds

        chooser.search(should_stop)
        rests = not should_stop()
        leader = next(iter(chooser.ranked()), None)
        if leader and (ended or leader.key != self._shown):
            self._shown = leader.key
            self._keep(chooser.solution(self._study, thorough=ended), ended)
        self._due = time.monotonic() + rests * _BACKING_OFF * (now - self._began)

    def _keep(self, solution: Solution, ended: bool) -> None:
        """In the end, each equation is also listed among its member's own models."""
        models = []
        for run, tree in zip(self._system.members, solution.trees, strict=True):
            scores = Scorer(run.dataset, run.about.settings).scores(tree)
            model = OwnModel("", tree, scores, Origin.POLISHING, 1.0, None, rates.FITTED, False)
            models.append(run.add_own(model) if ended else own.add_passing(run.user, model))
        with self._system.results.transact():
            rates.keep_solution(self._system, solution)
            self._system.recommend(models)


def rules_of(system: System) -> list[Rules]:
    return [Rules.of(run.dataset, run.about.settings) for run in system.members]
