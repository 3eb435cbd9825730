"""Marks on a run: making them, seeing which models break them, taking them back, and searching with them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

from srcore.errors import UserError
from srcore.expressions.tree import Tree
from srcore.kernels.constraints import Breach, breach
from srcore.problem.left_out import checked_rows_left, named_rows, rows_text
from srcore.problem.model import Model
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.rules import Rule, without
from srcore.problem.settings import Settings
from srcore.runs import steering
from srcore.store import damage
from srcore.store.run import Run
from srcore.store.sketch import Sketch
from srcore.store.state import State, Status
from srcore.workbench.memory import kept_for

_LEAST_SECONDS = 10.0
"""That a search gets under new marks, if it was about to end."""
_MOST_REMEMBERED = 2000


@dataclass(frozen=True)
class Told:
    """All that the user has said of a run."""

    settings: Settings
    """With every mark."""
    searched: Settings
    """Those that the search has, or is about to take up."""

    @property
    def new_rules(self) -> list[Rule]:
        return [rule for rule in self.settings.rules if rule not in self.searched.rules]

    @property
    def new_rows(self) -> list[str]:
        return [text for text in self.settings.without_rows if text not in self.searched.without_rows]


def told(run: Run) -> Told:
    wanted = steering.wanted_settings(run)
    with damage.reported(run.folder):
        changes, is_live = Sketch.read(run.user).changes_to(wanted), State.read(run.results).live
    return Told(replace(wanted, **changes) if changes else wanted, wanted if is_live else run.about.settings)


def add_rule(run: Run, rule: Rule) -> None:
    if rule in told(run).settings.rules:
        raise UserError("The run has that rule already.")
    _add(run, "rule", rule.text)


def leave_out(run: Run, rows: str) -> None:
    """By their numbers in the file, as in `7,40..45`."""
    stored, before = run.stored_dataset, told(run).settings.without_rows
    checked_rows_left(stored, [rows])
    is_new = named_rows(stored, [rows])
    if before:
        is_new &= ~named_rows(stored, before)
    if not is_new.any():
        raise UserError("Those rows are left out already.")
    _add(run, "without_rows", rows_text(stored.row_numbers[is_new]))


def undo(run: Run, text: str) -> None:
    """Take back the rule or the rows that have this text. The models that they set aside come back."""
    with run.saving(), run.user.transact():
        sketch = Sketch.read(run.user)
        Sketch(_less(sketch.rule, text), _less(sketch.without_rows, text)).write(run.user)
    settings = steering.wanted_settings(run)
    if rules := [rule for rule in settings.rules if rule.text == text]:
        steering.amend(run, without(settings, rules))
    elif text in settings.without_rows:
        steering.amend(run, {"without_rows": _less(settings.without_rows, text)})


def search_with_marks(run: Run) -> bool:
    """Whether it is live, paused or ended. True if it now waits for `driving.drive`."""
    summary, settings = run.summary(), steering.wanted_settings(run)
    changes: dict[str, Any] = Sketch.read(run.user).changes_to(settings)
    state, waits = summary.state, False
    left = (settings.seconds or 0) - state.seconds
    if state.status == Status.RUNNING and not summary.pausing:
        is_ending = settings.seconds and left < _LEAST_SECONDS
        steering.change(run, changes | ({"seconds": state.seconds + _LEAST_SECONDS} if is_ending else {}))
    else:
        waits = steering.resume(run, _LEAST_SECONDS if 0 < left < _LEAST_SECONDS else None, changes)
    with run.saving():
        Sketch().write(run.user)
    return waits


def breaking(run: Run, settings: Settings, models: Iterable[Model]) -> set[str]:
    """The ids of those that break a rule of these settings. It is for marks: the front obeys the rest."""
    if settings.rules == run.about.settings.rules:
        return set()
    checks = kept_for(run, _checks)
    if (check := checks.get(settings)) is None:
        checks.clear()
        domain = ruled_domain(run.dataset, settings)
        check = checks[settings] = lru_cache(_MOST_REMEMBERED)(partial(breach, domain=domain))
    return {model.id for model in models if check(model.tree)}


def _checks(_: Run) -> dict[Settings, Callable[[Tree], Breach | None]]:
    return {}


def _add(run: Run, name: str, text: str) -> None:
    def longer() -> Sketch:
        sketch = Sketch.read(run.user)
        return replace(sketch, **{name: (*getattr(sketch, name), text)})

    steering.check(run, longer().changes_to(steering.wanted_settings(run)))
    with run.saving(), run.user.transact():
        longer().write(run.user)


def _less(texts: tuple[str, ...], text: str) -> tuple[str, ...]:
    return tuple(each for each in texts if each != text)
