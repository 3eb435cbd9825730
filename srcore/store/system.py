"""A parent of several runs, one for each equation. Its folder holds theirs, so all come and go together."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from srcore.errors import UserError
from srcore.problem.model import Model
from srcore.selection.pick_names import PICKS
from srcore.store import damage, ids, lock, models
from srcore.store.about import FORMAT, check_format
from srcore.store.run import Run, Summary, checked_name
from srcore.store.shelf import Shelf
from srcore.store.state import Phase, State, Status
from srcore.tables.phrases import named

OUTLINE = "system.json"
GIVEN = "given/"
"""Begins the keys of the results that a parent was made with, and that a repeat of it has too."""
_BY_WEIGHT = (
    Status.RUNNING,
    Status.PAUSED,
    Status.FAILED,
    Status.INTERRUPTED,
    Status.STOPPED,
    Status.FINISHED,
)
"""The whole has the first status that any member has."""


@dataclass(frozen=True)
class Outline:
    """What is fixed when a parent is made."""

    kind: str
    """The option that made it, such as `targets`."""
    names: tuple[str, ...]
    """The column that each member is about."""
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return ", ".join(self.names)

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT} | asdict(self), indent=1).encode()

    @classmethod
    def from_bytes(cls, content: bytes, title: str) -> "Outline":
        stored = json.loads(content)
        check_format(stored["format"], title)
        return cls(stored["kind"], tuple(stored["names"]), tuple(stored["notes"]))

    @classmethod
    def read(cls, folder: Path) -> "Outline":
        return cls.from_bytes((folder / OUTLINE).read_bytes(), f"The run {folder.name}")


@dataclass(frozen=True, kw_only=True)
class SystemSummary(Summary):
    """It has no front of its own, and its `about` is the first member's."""

    members: tuple[Summary, ...]
    models: tuple[Model | None, ...]
    """The recommended one of each member."""


class System:
    """Get one from `catalog.open_any`."""

    def __init__(self, folder: Path) -> None:
        self.id, self.folder = folder.name, folder
        with damage.reported(folder):
            self.outline = Outline.read(folder)
        self.results = Shelf(folder / "results")
        """What holds for the members together. Written by the process that drives them."""
        self.user = Shelf(folder / "user")

    @cached_property
    def members(self) -> tuple[Run, ...]:
        numbers = range(1, len(self.outline.names) + 1)
        return tuple(Run(self.folder / ids.of_member(self.id, number)) for number in numbers)

    def close(self) -> None:
        for each in (self.results, self.user, *vars(self).get("members", ())):
            each.close()

    def summary(self) -> SystemSummary:
        members = tuple(run.summary() for run in self.members)
        with damage.reported(self.folder):
            state = _of_the_whole([each.state for each in members])
            if not state.live and lock.is_held(self.folder / "lock"):
                state = replace(state, status=Status.RUNNING, message="")
            return SystemSummary(
                self.id,
                self.user.get_json("name") or self.outline.title,
                members[0].about,
                state,
                front=(),
                stopping=state.live and self.stop_requested(),
                pausing=any(each.pausing for each in members),
                disk_bytes=self.disk_bytes(),
                members=members,
                models=self.combination() or tuple(each.recommended for each in members),
            )

    def disk_bytes(self) -> int:
        with damage.reported(self.folder):
            return self.results.disk_bytes() + self.user.disk_bytes() + sum(map(Run.disk_bytes, self.members))

    def combination(self) -> tuple[Model, ...]:
        """Those that were recommended together, if any."""
        return tuple(map(models.from_json, self.results.get_json("combination", ())))

    def recommend(self, combination: Sequence[Model]) -> None:
        """One model for each member, in place of their own recommendations."""
        self.results.set_json("combination", list(map(models.to_json, combination)))

    def models(self, choice: str | None = None) -> list[Model]:
        """One for each member. The choice is a pick, or an id or a pick for each, as in `m3,accurate`."""
        if choice in (None, "recommended"):
            found = self.summary().models
            if empty := [name for name, model in zip(self.outline.names, found, strict=True) if not model]:
                raise UserError(f"The run {self.id} has no models of {named(empty)}.")
            return [model for model in found if model]
        chosen = [choice] * len(self.members) if choice in PICKS else str(choice).split(",")
        if len(chosen) != len(self.members):
            raise UserError(
                f"The run {self.id} has a front for each of {named(self.outline.names)}. Choose a pick "
                "such as accurate, or one model for each in that order, between commas."
            )
        return [run.model(id.strip()) for run, id in zip(self.members, chosen, strict=True)]

    def rename(self, name: str) -> None:
        """An empty name restores the default."""
        name = checked_name(name, "A run's")
        with self.members[0].saving():
            self.user.set_json("name", name)

    def request_stop(self) -> None:
        for run in self.members:
            run.request_stop()

    def stop_requested(self) -> bool:
        return all(run.stop_requested() for run in self.members)

    def stop(self, patience: float = 60) -> None:
        """Ask the members to stop, and wait until all is stored."""
        deadline = time.monotonic() + patience
        if self.summary().state.live:
            self.request_stop()
        for run in self.members:
            run.stop(patience)
        while self.summary().state.live:
            if time.monotonic() > deadline:
                raise UserError(f"The run {self.id} was asked to stop, but is still storing its results.")
            time.sleep(0.05)


def is_system(folder: Path) -> bool:
    return (folder / OUTLINE).exists()


def opened(folder: Path) -> Run | System:
    return System(folder) if is_system(folder) else Run(folder)


def runs_of(whole: Run | System) -> tuple[Run, ...]:
    return whole.members if isinstance(whole, System) else (whole,)


def equations_of(summary: Summary) -> list[tuple[Summary, Model | None]]:
    """The run itself or each member of a parent, with its recommended model."""
    if isinstance(summary, SystemSummary):
        return list(zip(summary.members, summary.models, strict=True))
    return [(summary, summary.recommended)]


def _of_the_whole(states: Sequence[State]) -> State:
    leading = min(states, key=lambda state: (_BY_WEIGHT.index(state.status), -state.seconds))
    is_searching = any(state.live and state.phase == Phase.SEARCHING for state in states)
    return State(
        leading.status,
        Phase.SEARCHING if is_searching else leading.phase,
        compiled=leading.compiled,
        message=leading.message,
        seconds=max(state.seconds for state in states),
        rounds=sum(state.rounds for state in states),
        guesses=sum(state.guesses for state in states),
        failed=sum(state.failed for state in states),
        improved_at=max(state.improved_at for state in states),
    )
