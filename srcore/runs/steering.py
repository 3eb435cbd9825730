"""Pausing, changing and resuming a run. Each request is checked here, and served by the run's search."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from srcore.errors import UserError
from srcore.problem.applicable import changeable
from srcore.problem.error_bars import check_takes_bars
from srcore.problem.fields import names_in
from srcore.problem.giving_units import with_units
from srcore.problem.left_out import checked_rows_left
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.scoring import suited
from srcore.problem.settings import DEFAULT_SECONDS, Budget, Complexity, Settings, Strategy
from srcore.runs.setting_aside import SHAPING, renewal
from srcore.search.typed_seeds import seed_trees, spelt_out
from srcore.store import lock, requests
from srcore.store.requests import Request
from srcore.store.run import Run
from srcore.store.state import Phase, State, Status
from srcore.store.writer import writing
from srcore.tables.encoding import Encoding
from srcore.tables.recipe import Recipe

LIMITS = names_in(Budget)
_LABELS = {entry.name: entry.metadata["label"] for entry in fields(Settings)}


def wanted_settings(run: Run) -> Settings:
    """The run's settings once its search has served all that is asked of it."""
    with run.snapshot():
        settings = run.about.settings
        for request in requests.pending(run.user, State.read(run.results)):
            settings = request.applied_to(settings)
    return settings


def pause(run: Run) -> None:
    """The search stores its round, and then waits without using the processor."""
    _live_state(run)
    with run.saving():
        requests.set_pause(run.user, True)


def add_time(run: Run, seconds: float) -> None:
    """Put off the end of a live run. One that was to end on a number of guesses ends on time instead."""
    state, limit = _live_state(run), wanted_settings(run).seconds
    change(run, {"seconds": max(limit or 0, state.seconds) + _checked(seconds), "guesses": None})


def change(run: Run, changes: Mapping[str, Any], formulas: Sequence[str] = ()) -> None:
    """Give a live run other settings, or formulas to try. Seconds and guesses are totals."""
    _live_state(run)
    request = _request(run, changes, formulas)
    if request.settings or request.formulas:
        with run.saving():
            requests.add(run.user, request)


def amend(run: Run, changes: Mapping[str, Any]) -> None:
    """Like `change`, but an ended run takes them too: its front is renewed here, and it stays ended."""
    if run.summary().state.live:
        change(run, changes)
        return
    from srcore.runs.changes import serve  # slow to load
    from srcore.runs.verdicts import keep_verdict

    request = _request(run, changes, ())
    with run.saving(), writing(run) as writer:
        run.upgrade()
        requests.add(run.user, request)
        for each in requests.pending(run.user, writer.state):
            serve(run, writer, each)
        keep_verdict(run)


def check(run: Run, changes: Mapping[str, Any], formulas: Sequence[str] = ()) -> None:
    """Refuses what `change` and `resume` would, and changes nothing."""
    _request(run, changes, formulas)


def forecast(run: Run, changes: Mapping[str, Any]) -> str:
    """What these changes would set aside or bring back, if anything. Nothing is changed."""
    shaping = {name: changes[name] for name in SHAPING if name in changes}
    renewed = renewal(run, _request(run, shaping, ()).applied_to(wanted_settings(run)))
    return " ".join(renewed.sentences()) if renewed else ""


def resume(
    run: Run,
    seconds: float | None = None,
    changes: Mapping[str, Any] | None = None,
    formulas: Sequence[str] = (),
) -> bool:
    """Let a paused run go on, or ready an ended one. True if it now waits for `driving.drive`.

    `seconds`, and `guesses` among the changes, count from now. With neither, a run goes on to its limit,
    or for as long again if it had reached that.
    """
    state, changes = run.summary().state, dict(changes or {})
    if state.status == Status.RUNNING and not requests.pause_requested(run.user):
        raise UserError(f"The run {run.id} is already running.")
    changes |= _new_limits(run, state, seconds, changes)
    is_queued = state.phase == Phase.QUEUED and lock.is_held(run.folder / "lock")
    if state.live or is_queued:
        request = _request(run, changes, formulas)
        with run.saving():
            if request.settings or request.formulas:
                requests.add(run.user, request)
            requests.clear_flags(run.user)
        return False
    # A run may have come from anyone, and a scheduler runs code here. So an address is never reused.
    if not changes.get("scheduler") and wanted_settings(run).scheduler:
        first = run.first.settings
        changes = {"workers": None if first.scheduler else first.workers} | changes | {"scheduler": None}
    elif changes.get("scheduler") and not wanted_settings(run).scheduler:
        changes = {"workers": None} | changes
    request = replace(_request(run, changes, formulas), resumes=True)
    with run.saving(), writing(run) as writer:
        if writer.state.waiting_since != state.waiting_since:
            raise UserError(f"The run {run.id} has just been resumed elsewhere.")
        run.upgrade()
        run.expect_search()
        requests.add(run.user, request)
        requests.clear_flags(run.user)
        writer.update(status=Status.RUNNING, phase=Phase.WAITING, message="", waiting_since=time.time())
    return True


def _new_limits(run: Run, state: State, seconds: float | None, changes: Mapping[str, Any]) -> dict[str, Any]:
    settings, guesses = wanted_settings(run), changes.get("guesses")
    seconds = changes.get("seconds") if seconds is None else seconds
    limits: dict[str, Any] = {"seconds": settings.seconds, "guesses": settings.guesses}
    is_spent = any(limit is not None and getattr(state, name) >= limit for name, limit in limits.items())
    if seconds is None and guesses is None and is_spent:
        first = run.first.settings
        seconds, guesses = first.seconds or (None if first.guesses else DEFAULT_SECONDS), first.guesses
    if seconds is not None or guesses is not None:
        more = Settings(seconds=seconds, guesses=guesses)
        limits = {name: getattr(more, name) and getattr(state, name) + getattr(more, name) for name in limits}
    target = settings.target_error
    is_met = target is not None and any(model.train_error <= target for model in run.summary().front)
    if is_met and changes.get("target_error", target) == target:
        limits["target_error"] = None
    return limits


def _request(run: Run, changes: Mapping[str, Any], formulas: Sequence[str]) -> Request:
    before = wanted_settings(run)
    after = _changed(before, changes)
    for name in _LABELS:
        if name not in changeable(before) and getattr(after, name) != getattr(before, name):
            raise UserError(f"{_LABELS[name]} cannot be changed in this run. Start a new one.")
    if after.classifies != before.classifies:
        kind = "classes" if before.classifies else "a number"
        raise UserError(
            f"This run predicts {kind}, which the error '{after.loss}' is not for. Start a new one."
        )
    check_takes_bars(run.dataset, after.objective)
    features = Encoding.from_json(run.about.source.encoding).features
    dataset = checked_rows_left(run.stored_dataset, after.without_rows)
    after = with_rules_checked(suited(after, dataset), dataset, features, run.symbols())
    source = run.about.source
    derived = Recipe.from_json(source.recipe).derived
    after, _ = with_units(after, run.dataset, source.all_columns, derived, source.units_as_read)
    handing = spelt_out(replace(after, seed_formulas=tuple(formulas)), run.symbols())
    if handing.seed_formulas and before.strategy == Strategy.BOOSTING:
        raise UserError("Boosting builds its own sum, and takes no formulas.")
    seed_trees(run.dataset, handing, run.about.source.all_columns)
    stored = after.to_json()
    differences = {name: stored[name] for name, value in before.to_json().items() if stored[name] != value}
    return Request(differences, list(handing.seed_formulas))


def _changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    implied: dict[str, Any] = {}
    if changes.get("complexity", Complexity.COSTS) != Complexity.COSTS:
        implied["costs"] = ()
    if changes.get("costs"):
        implied["complexity"] = Complexity.COSTS
    if changes.get("loss", settings.loss) != settings.loss:
        implied["target_error"] = None  # it was in the units of the old error
    after = Settings.from_json(settings.to_json() | implied | dict(changes))
    return replace(after, scheduler=after.scheduler or None).resolved()


def _checked(seconds: float) -> float:
    Settings(seconds=seconds)
    return seconds


def _live_state(run: Run) -> State:
    state = run.summary().state
    if not state.live:
        raise UserError(f"The run {run.id} is not running. Its status is {state.status}.")
    return state
