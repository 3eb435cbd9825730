"""Making and steering whatever a recipe asks for: one run, or several under a parent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs import steering
from srcore.runs.creation import afresh, blueprint, create, create_again, create_from, seeded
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


def again(whole: Run | System, seeds: Mapping[str, Sequence[str]] | None = None) -> Run | System:
    """On the same rows and split, with a new seed. `seeds` are models to start from, by their run's id."""
    if isinstance(whole, Run):
        return create_from(whole, seeds[whole.id]) if seeds else create_again(whole)
    seed, members, notes = Settings().resolved().seed, [], list(whole.outline.notes)
    for run in whole.members:
        settings, more = seeded(run, seeds[run.id]) if seeds and run.id in seeds else (run.about.settings, [])
        settings = replace(afresh(settings), seed=seed).resolved()
        members.append(Blueprint(run.stored_dataset, run.about.source, settings))
        notes += more
    given = {key.removeprefix(GIVEN): whole.results.get(key) for key in whole.results.all_keys(GIVEN)}
    new = add_system(replace(whole.outline, notes=tuple(notes)), members, given)
    new.rename(whole.user.get_json("name", ""))
    for run, old in zip(new.members, whole.members, strict=True):
        run.set_symbols(old.renamed())
    return new


def pause(whole: Run | System) -> None:
    for run in _searching(whole):
        steering.pause(run)


def add_time(whole: Run | System, seconds: float) -> None:
    for run in _searching(whole):
        steering.add_time(run, seconds)


def in_all(whole: Run | System, settings: Settings) -> Settings:
    """A member's settings, with the guesses of all."""
    return replace(settings, guesses=settings.guesses and settings.guesses * len(runs_of(whole)))


def change(
    whole: Run | System, changes: Mapping[str, Any], formulas: Sequence[str] = (), taker: str | None = None
) -> None:
    """As `steering.change`. If one member refuses a change, none gets it."""
    for each in _checked(_searching(whole), len(runs_of(whole)), changes, formulas, taker):
        steering.change(*each)


def resume(
    whole: Run | System,
    seconds: float | None = None,
    changes: Mapping[str, Any] | None = None,
    formulas: Sequence[str] = (),
    taker: str | None = None,
) -> bool:
    """As `steering.resume`. The formulas are for the member whose id is `taker`, or else for all."""
    if isinstance(whole, Run):
        return steering.resume(whole, seconds, changes, formulas)
    summary = whole.summary()
    if summary.state.status == Status.RUNNING and not summary.pausing:
        raise UserError(f"The run {whole.id} is already running.")
    runs = _live(whole) or whole.members
    requests = _checked(runs, len(runs), changes or {}, formulas, taker)
    return bool([run for run, own, handed in requests if steering.resume(run, seconds, own, handed)])


def carry_on(whole: Run | System, run: Run, resume_it: Callable[[Run], bool]) -> bool:
    """Have one member search on, with those that still do. True if the whole now waits to be driven."""
    others = [each for each in _live(whole) if each.id != run.id]
    if isinstance(whole, System) and not run.summary().state.live:
        whole.stop()  # a search that is under way takes no more members
    waits = resume_it(run)
    for each in others:
        if (summary := each.summary()).state.status in (Status.PAUSED, Status.STOPPED) or summary.pausing:
            steering.resume(each)
    return waits


def _checked(
    runs: Sequence[Run], shares: int, changes: Mapping[str, Any], formulas: Sequence[str], taker: str | None
) -> list[tuple[Run, Mapping[str, Any], Sequence[str]]]:
    if taker and any(map(str.strip, formulas)) and all(run.id != taker for run in runs):
        raise UserError("This front's search has ended. To hand it a formula, stop the run and resume it.")
    if "guesses" in changes:
        changes = {**changes, "guesses": _share(changes["guesses"], shares)}
    requests = [(run, changes, formulas if taker in (None, run.id) else ()) for run in runs]
    for each in requests:
        steering.check(*each)
    return requests


def _searching(whole: Run | System) -> list[Run]:
    if live := _live(whole):
        return live
    if (state := whole.summary().state).live:
        raise UserError(f"The search of {whole.id} is just ending. Resume it then.")
    raise UserError(f"The run {whole.id} is not running. Its status is {state.status}.")


def _live(whole: Run | System) -> list[Run]:
    return [run for run in runs_of(whole) if run.summary().state.live]


def _share(guesses: int | None, members: int) -> int | None:
    return guesses and (guesses // members or 1)
