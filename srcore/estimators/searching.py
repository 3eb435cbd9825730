"""Searches that live in memory alone."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

from srcore.errors import UserError
from srcore.estimators.outcome import FORMER_MODELS, Outcome, fingerprint
from srcore.estimators.waiting import run_until_interrupted
from srcore.problem.dataset import Dataset
from srcore.problem.scoring import error_floor, error_name, suited
from srcore.problem.settings import Settings
from srcore.runs.clock import Clock
from srcore.runs.threads import tuned_for_islands
from srcore.search.checkpoint import Past
from srcore.search.compilation import is_compiled
from srcore.search.endings import Limits
from srcore.search.rounds import Model
from srcore.selection import picks

COUNTED_SECONDS = 2.0
"""Up to this, one round more or less changes much. So a seeded search counts its work, and repeats."""
_OVERTIME = 5.0
"""The clock still ends a counted search that runs this late, as one under a slow loss can."""
_WORK_A_SECOND = 8e8
_BOOSTING_SET_UP = 15_000_000


def load_kernels() -> None:
    """On the caller's thread, where Ctrl-C can end a compilation."""
    if not is_compiled():
        print("paretoscope is compiling its engine. This is done once.", file=sys.stderr)
    import srcore.search.search  # noqa: F401


def search(
    datasets: Sequence[Dataset],
    settings: Settings,
    earlier: Sequence[Outcome | None],
    seeded: bool,
    snapshots: bool,
) -> list[Outcome]:
    """The searches share the limits, and take turns so that Ctrl-C leaves each with a front."""
    if settings.scheduler:
        raise UserError("A search on a cluster is a stored run. Give it a run_name.")
    load_kernels()
    counted = seeded and (settings.seconds or 0) <= COUNTED_SECONDS and settings.stall is None
    share = replace(
        settings,
        seconds=settings.seconds and max(settings.seconds / len(datasets), 0.01),
        guesses=settings.guesses and max(settings.guesses // len(datasets), 1),
    )
    stop = threading.Event()
    with tuned_for_islands(), ThreadPoolExecutor(settings.workers, "island") as islands:
        searches = [_Turns(*pair, share, counted) for pair in zip(datasets, earlier, strict=True)]

        def take_turns() -> None:
            going = searches
            while going:
                going = [each for each in going if each.advance(islands)]
                if stop.is_set():
                    return

        run_until_interrupted([take_turns], stop.set)
        return [each.outcome(snapshots) for each in searches]


def past_for(earlier: Outcome, dataset: Dataset, settings: Settings) -> Past:
    """An earlier search, with its front scored again if the rows or the settings have changed."""
    from srcore.search.rescoring import carried_over

    unchanged = earlier.fingerprint and earlier.fingerprint == fingerprint(dataset, settings)
    return earlier.past if unchanged else carried_over(earlier.past, dataset, settings)


class _Turns:
    """One search, with the time that its own rounds have taken."""

    def __init__(self, dataset: Dataset, earlier: Outcome | None, settings: Settings, counted: bool) -> None:
        from srcore.runs.engines import engine_for

        settings = suited(settings, dataset)
        past = past_for(earlier, dataset, settings) if earlier else None
        if past and settings.guesses:
            settings = replace(settings, guesses=past.guesses + settings.guesses)
        self.dataset, self.settings, self.counted = dataset, settings, counted
        self.engine, self.limits = engine_for(dataset, settings, past), Limits(settings)
        self.found: list[Model] = list(earlier.models.values()) if earlier and past is earlier.past else []
        self.seconds, self.work, self.rounds = 0.0, 0.0, 0

    def advance(self, islands: Executor) -> bool:
        """Whether there is more to do."""
        self.work += self._next_work() / _WORK_A_SECOND
        clock = Clock()
        round = self.engine.advance(islands)
        self.seconds += clock.read()
        self.found = [*self.found, *round.models][-FORMER_MODELS:]
        seconds = max(self.work, self.seconds - _OVERTIME) if self.counted else self.seconds
        self.rounds += 1
        return not (self.engine.ending or self.limits.ending(round, seconds))

    def _next_work(self) -> int:
        from srcore.boosting.search import Boosting
        from srcore.search.search import ROUND_WORK, SHORT_ROUNDS

        if isinstance(self.engine, Boosting):
            return self.engine.round_work + _BOOSTING_SET_UP
        return ROUND_WORK >> max(SHORT_ROUNDS - self.rounds, 0)

    def outcome(self, snapshots: bool) -> Outcome:
        dataset, settings, past = self.dataset, self.settings, self.engine.past()
        if not past.front:
            raise UserError("No guess had a value on every row. Search for longer.")
        return Outcome(
            past if snapshots else replace(past, snapshots=()),
            {model.id: model for model in (*self.found, *past.front)},
            {
                "recommended": picks.recommended(past.front, dataset, settings).id,
                "elbow": picks.elbow(past.front, error_floor(dataset, settings)).id,
            },
            error_name(settings),
            fingerprint(dataset, settings),
        )
