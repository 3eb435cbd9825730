"""Searches that stream to the store, where the dashboard shows them like any other run."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from srcore.errors import UserError
from srcore.estimators.groups import Groups
from srcore.estimators.outcome import FORMER_MODELS, LIMITS, Outcome, fingerprint
from srcore.estimators.searching import checkpoint_for, load_kernels
from srcore.estimators.waiting import run_until_interrupted
from srcore.fitting.forms import check_form, seed_text
from srcore.problem.dataset import Dataset
from srcore.problem.left_out import checked_rows_left
from srcore.problem.rows import subset
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.scoring import suited
from srcore.problem.settings import MOST_SEED_FORMULAS, OwnLossSettings, Settings, Strategy
from srcore.runs import steering
from srcore.runs.driving import drive
from srcore.runs.systems import shared
from srcore.runs.verdicts import verdict_on
from srcore.search.checkpoint import Checkpoint
from srcore.search.typed_seeds import seed_trees
from srcore.store.about import Source
from srcore.store.catalog import Blueprint, add_run, add_system, has_run, list_runs, open_any, open_run
from srcore.store.damage import Unreadable
from srcore.store.home import home
from srcore.store.listing import entries
from srcore.store.run import LONGEST_NAME, Run
from srcore.store.system import Outline, System, runs_of
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.features import Number
from srcore.tables.recipe import Recipe, Task
from srcore.tables.table import Kind, Reading, Spelling

SOURCE = "Python"
"""Stands where a run from a file has the file's name."""


def search_in_store(
    name: str,
    datasets: Sequence[Dataset],
    classes: Sequence[Classes | None],
    own: Sequence[Settings],
    earlier: Sequence[Outcome | None],
    targets: tuple[str, ...] = (),
    groups: Groups | None = None,
) -> list[Outcome]:
    """One run for each dataset, under a parent if they are of `targets`. They share time and guesses."""
    if isinstance(own[0], OwnLossSettings):
        raise UserError("A run cannot store your own loss. Leave out run_name, or choose a loss by name.")
    if not isinstance(name, str) or not 0 < len(name) <= LONGEST_NAME:
        raise UserError(f"run_name must be a text of up to {LONGEST_NAME} characters, not {name!r}.")
    load_kernels(own[0])
    fitting = [suited(shared(each, len(own)), dataset) for each, dataset in zip(own, datasets, strict=True)]
    prints = list(map(fingerprint, datasets, fitting))
    ids = [each.run_id for each, now in zip(earlier, prints, strict=True) if each and each.fingerprint == now]
    if len(ids) == len(datasets) and all(ids):
        runs = [_resumed(open_run(str(id)), each) for id, each in zip(ids, fitting, strict=True)]
    else:
        blueprints = [
            _blueprint(dataset, labels, _seeded(each, before, dataset) if before else each, targets, groups)
            for dataset, labels, each, before in zip(datasets, classes, fitting, earlier, strict=True)
        ]
        runs = _created(name, blueprints, targets)

    def stop() -> None:
        for run in runs:
            run.request_stop()

    # A member brings the others along.
    run_until_interrupted([partial(drive, run.id) for run in (runs[:1] if targets else runs)], stop)
    return [outcome_of(run, each) for run, each in zip(runs, prints, strict=True)]


def find_runs(key: str) -> list[Run]:
    """The run with this id, or else the newest with this name, or else the newest of each class under it.

    A parent stands for its members.
    """
    if has_run(key):
        return _runs_of(key)
    name, by_class = " ".join(key.split()), dict[str, str]()
    for summary in (each for entry in entries() for each in list_runs([entry])):
        if isinstance(summary, Unreadable):
            continue
        if summary.name == name and not by_class:
            return _runs_of(summary.id)
        labels = summary.about.classes
        if labels and summary.name == _run_name(name, labels):
            by_class.setdefault(labels.positive, summary.id)
            if len(by_class) > len(labels.rest):
                break
    if not by_class:
        raise UserError(f"No run in {home()} has the id or name {key!r}. 'paretoscope runs' lists them.")
    return [open_run(id) for id in by_class.values()]


def outcome_of(run: Run, fingerprint: str | None = None) -> Outcome:
    with run.snapshot():
        summary, arrivals = run.summary(), run.arrivals()
        state, settings = summary.state, run.about.settings
        former = [run.model(arrival.id) for arrival in arrivals[-FORMER_MODELS:]]
    picks = {name: id for name, id in state.picks.items() if id}
    if not picks:
        raise UserError(f"The run {run.id} has no models. {state.message}")
    return Outcome(
        Checkpoint(summary.front, state.guesses, len(arrivals), state.rounds),
        {model.id: model for model in (*former, *summary.front)},
        picks,
        settings.objective.name,
        fingerprint,
        run.id,
        {model.id: verdict_on(run, summary, model) for model in summary.front if model.id in picks.values()},
    )


def _runs_of(id: str) -> list[Run]:
    if isinstance(found := open_any(id), System) and found.outline.kind != "targets":
        raise UserError(f"The run {id} was made with --{found.outline.kind}, so it is no regressor.")
    return list(runs_of(found))


def _created(name: str, blueprints: Sequence[Blueprint], targets: tuple[str, ...]) -> list[Run]:
    if targets:
        system = add_system(Outline("targets", targets, blueprints[0].dataset.notes), blueprints)
        system.rename(name)
        return list(system.members)
    runs = [add_run(*each) for each in blueprints]
    for run in runs:
        run.rename(_run_name(name, run.about.classes))
    return runs


def _run_name(name: str, labels: Classes | None) -> str:
    return " ".join(f"{name}: {labels.positive}".split())[:LONGEST_NAME] if labels and labels.rest else name


def _blueprint(
    dataset: Dataset,
    classes: Classes | None,
    settings: Settings,
    targets: tuple[str, ...],
    groups: Groups | None,
) -> Blueprint:
    with_rules_checked(settings, checked_rows_left(dataset, settings.without_rows))
    check_form(dataset, settings)
    seed_trees(dataset, settings)
    inputs, task = dataset.formula_inputs, Task.CLASSIFICATION if classes else Task.REGRESSION
    sigma = None if dataset.sigma is None else f"{dataset.target} error"
    positive = classes.positive if classes else None
    recipe = Recipe(
        dataset.target, inputs, task=task, positive=positive, sigma=sigma, targets=targets, per=settings.per
    )
    encoding = Encoding(tuple(map(Number, inputs)), dict.fromkeys(inputs, Spelling(Kind.NUMBER)), classes)
    if groups:
        spellings = {**encoding.spellings, groups.numbering.column: Spelling(groups.kind)}
        encoding = Encoding((*encoding.features, groups.numbering), spellings)
    source = Source(
        SOURCE,
        Reading().to_json(),
        recipe.to_json(),
        encoding.to_json(),
        [*dataset.inputs, *(targets or [dataset.target])],
    )
    # Its pages look for trends down the rows, so they go back into the order that was given.
    return Blueprint(subset(dataset, np.argsort(dataset.row_numbers, kind="stable")), source, settings)


def _resumed(run: Run, settings: Settings) -> Run:
    changes = {name: getattr(settings, name) for name in LIMITS if name != "seconds"}
    steering.resume(run, settings.seconds, changes)
    return run


def _seeded(settings: Settings, earlier: Outcome, dataset: Dataset) -> Settings:
    """A run holds one table, so other rows get a new run that starts from the earlier front."""
    if settings.strategy in (Strategy.BOOSTING, Strategy.RANDOM):
        warnings.warn("This strategy cannot carry a front into a new run, so it starts again.", stacklevel=2)
        return settings
    front = checkpoint_for(earlier, dataset, settings).front[::-1]
    room = MOST_SEED_FORMULAS - len(settings.seed_formulas)
    spread = front[:: len(front) // max(room, 1) + 1][:room]
    formulas = (seed_text(model.tree, dataset, settings) for model in spread)
    return replace(settings, seed_formulas=(*settings.seed_formulas, *formulas))
