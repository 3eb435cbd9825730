"""Searches that live in memory alone."""

import threading
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace

from srcore.errors import UserError
from srcore.estimators.outcome import FORMER_MODELS, Outcome, fingerprint
from srcore.estimators.waiting import run_until_interrupted
from srcore.problem.dataset import Dataset
from srcore.problem.left_out import checked_rows_left
from srcore.problem.model import Model
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.scoring import suited
from srcore.problem.settings import Settings
from srcore.runs.endings import NOTHING_OBEYS
from srcore.runs.systems import shared
from srcore.runs.threads import tuned_for_islands
from srcore.search.checkpoint import Checkpoint
from srcore.search.rescoring import carried_over
from srcore.selection.pick_names import Pick, picked
from srcore.verdict.case import Grounds
from srcore.verdict.judging import judge

COUNTED_SECONDS = 2.0
"""Up to this, one round more or less changes much. So a seeded search counts its work, and repeats."""


def load_kernels(settings: Settings) -> None:
    """On the caller's thread, where Ctrl-C can end a compilation. Predicting never needs them."""
    from srcore.search.compilation import compile_search, printing_progress

    with printing_progress() as progress:
        compile_search(settings, progress)


def search(
    datasets: Sequence[Dataset],
    own: Sequence[Settings],
    earlier: Sequence[Outcome | None],
    seeded: bool,
    snapshots: bool,
) -> list[Outcome]:
    """The searches share the limits, and take turns so that Ctrl-C leaves each with a front."""
    settings = own[0]
    if settings.scheduler:
        raise UserError("A search on a cluster is a stored run. Give it a run_name.")
    load_kernels(settings)
    counted = seeded and (settings.seconds or 0) <= COUNTED_SECONDS and settings.stall is None
    seconds = settings.seconds and max(settings.seconds / len(datasets), 0.01)
    shares = [replace(shared(each, len(own)), seconds=seconds) for each in own]
    stop = threading.Event()
    with tuned_for_islands(), ThreadPoolExecutor(settings.workers, "island") as islands:
        searches = [_Turns(*each, counted) for each in zip(datasets, earlier, shares, strict=True)]

        def take_turns() -> None:
            going = searches
            while going:
                going = [each for each in going if each.advance(islands)]
                if stop.is_set():
                    return

        run_until_interrupted([take_turns], stop.set)
        return [each.outcome(snapshots) for each in searches]


def checkpoint_for(earlier: Outcome, dataset: Dataset, settings: Settings) -> Checkpoint:
    """An earlier search, with its front scored again if the rows or the settings have changed."""
    unchanged = earlier.fingerprint and earlier.fingerprint == fingerprint(dataset, settings)
    return earlier.checkpoint if unchanged else carried_over(earlier.checkpoint, dataset, settings)


class _Turns:
    """One search, with the time that its own rounds have taken."""

    def __init__(self, dataset: Dataset, earlier: Outcome | None, settings: Settings, counted: bool) -> None:
        from srcore.runs.loop import Loop, engine_for  # predicting never needs these
        from srcore.selection.noise import with_noise_model

        dataset = checked_rows_left(dataset, settings.without_rows)
        settings = suited(with_noise_model(with_rules_checked(settings, dataset), dataset), dataset)
        checkpoint = checkpoint_for(earlier, dataset, settings) if earlier else None
        if checkpoint and settings.guesses:
            settings = replace(settings, guesses=checkpoint.guesses + settings.guesses)
        self.dataset, self.settings = dataset, settings
        self.loop = Loop(engine_for(dataset, settings, checkpoint), counted=counted)
        self.found: list[Model] = (
            list(earlier.models.values()) if earlier and checkpoint is earlier.checkpoint else []
        )

    def advance(self, islands: Executor) -> bool:
        """Whether there is more to do."""
        self.found = [*self.found, *self.loop.advance(islands).models][-FORMER_MODELS:]
        self.loop.pause()
        return not self.loop.ending

    def outcome(self, snapshots: bool) -> Outcome:
        from srcore.selection.rule_costs import rule_costs  # predicting never needs this

        dataset, settings, checkpoint = self.dataset, self.settings, self.loop.engine.checkpoint()
        if not checkpoint.front:
            raise UserError(
                NOTHING_OBEYS if settings.rules else "No guess had a value on every row. Search for longer."
            )
        picks, costs = (
            picked(checkpoint.front, dataset, settings),
            rule_costs(checkpoint.front, dataset, settings),
        )
        grounds = Grounds(dataset, settings.objective, domain=ruled_domain(dataset, settings))
        models = {model.id: model for model in (*self.found, *checkpoint.front)}
        recommended = models[picks[Pick.RECOMMENDED]]
        verdicts = {
            id: judge(models[id], checkpoint.front, grounds, recommended).warned(costs)
            for id in {*picks.values()}
        }
        return Outcome(
            checkpoint if snapshots else replace(checkpoint, snapshots=()),
            models,
            picks,
            settings.objective.name,
            fingerprint(dataset, settings),
            verdicts=verdicts,
        )
