"""Making and steering whatever a recipe asks for: one run, or several under a parent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs import steering
from srcore.runs.creation import afresh, blueprint, create, create_again
from srcore.store.catalog import Blueprint, add_system
from srcore.store.run import Run
from srcore.store.state import Status
from srcore.store.system import GIVEN, Outline, System, runs_of
from srcore.tables.recipe import Recipe
from srcore.tables.table import Table


def create_any(table: Table, recipe: Recipe, settings: Settings, file_name: str) -> Run | System:
    if recipe.rates:
        from srcore.runs.rates import create_rates  # this loads SciPy

        return create_rates(table, recipe, shared(settings, len(recipe.rates)), file_name)
    if not recipe.targets:
        return create(table, recipe, settings, file_name)
    settings = shared(settings, len(recipe.targets))
    members = [blueprint(table, each, settings, file_name) for each in recipe.for_each_target()]
    notes = merged_notes(recipe.targets, [each.dataset.notes for each in members])
    return add_system(Outline("targets", recipe.targets, notes), members)


def shared(settings: Settings, members: int) -> Settings:
    """Those of each member. All search at once, on one clock and one seed, and divide the guesses."""
    return replace(settings, guesses=_share(settings.guesses, members)).resolved()


def merged_notes(names: Sequence[str], notes: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """A note that does not hold for all says whom it is for."""
    common = set.intersection(*map(set, notes))
    said = (
        note if note in common or note.startswith(repr(name)) else f"For {name!r}: {note}"
        for name, own in zip(names, notes, strict=True)
        for note in own
    )
    return tuple(dict.fromkeys(said))


def again(whole: Run | System) -> Run | System:
    """On the same rows and split, with a new seed."""
    if isinstance(whole, Run):
        return create_again(whole)
    seed = Settings().resolved().seed
    members = [
        Blueprint(
            run.stored_dataset, run.about.source, replace(afresh(run.about.settings), seed=seed).resolved()
        )
        for run in whole.members
    ]
    given = {key.removeprefix(GIVEN): whole.results.get(key) for key in whole.results.all_keys(GIVEN)}
    new = add_system(whole.outline, members, given)
    new.rename(whole.user.get_json("name", ""))
    for run, old in zip(new.members, whole.members, strict=True):
        run.set_symbols(old.renamed())
    return new


def pause(whole: Run | System) -> None:
    if not (live := _live(whole)):
        raise UserError(f"The run {whole.id} is not running. Its status is {whole.summary().state.status}.")
    for run in live:
        steering.pause(run)


def resume(
    whole: Run | System,
    seconds: float | None = None,
    changes: Mapping[str, Any] | None = None,
    formulas: Sequence[str] = (),
) -> bool:
    """As `steering.resume`. If one member refuses a change, none gets it."""
    if isinstance(whole, Run):
        return steering.resume(whole, seconds, changes, formulas)
    summary, changes = whole.summary(), dict(changes or {})
    if summary.state.status == Status.RUNNING and not summary.pausing:
        raise UserError(f"The run {whole.id} is already running.")
    runs = _live(whole) or whole.members
    if "guesses" in changes:
        changes["guesses"] = _share(changes["guesses"], len(runs))
    for run in runs:
        steering.check(run, changes, formulas)
    waiting = [run for run in runs if steering.resume(run, seconds, changes, formulas)]
    return bool(waiting)


def _live(whole: Run | System) -> list[Run]:
    return [run for run in runs_of(whole) if run.summary().state.live]


def _share(guesses: int | None, members: int) -> int | None:
    return guesses and (guesses // members or 1)
