"""A parent as one run: the front that is on show, and the selected model of each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from srcore.dynamics.notation import notation_of
from srcore.dynamics.record import Record
from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.problem.model import Model
from srcore.runs.systems import in_all
from srcore.store import ids, rates
from srcore.store.run import Run, Summary
from srcore.store.system import System, SystemSummary
from srcore.workbench.memory import kept_for

from .subject import scored

_GLANCE_DIGITS = 3


@dataclass(frozen=True)
class Front:
    """An entry of the switch."""

    id: str
    name: str
    formula: str


@dataclass(frozen=True)
class Parent:
    system: System
    summary: SystemSummary
    run: Run
    """The member on show."""
    chosen: Mapping[str, str | None]
    """By the member's id. One without a choice follows the recommendation."""

    @property
    def place(self) -> int:
        return [each.id for each in self.system.members].index(self.run.id)

    @property
    def has_rates(self) -> bool:
        return rates.has_rates(self.system)

    @property
    def whole(self) -> Summary:
        """With the settings of the member on show, and the guesses of all."""
        about = self.summary.members[self.place].about
        return replace(self.summary, about=replace(about, settings=in_all(self.system, about.settings)))

    @property
    def member(self) -> Summary:
        """It recommends its part of what the whole recommends."""
        own, model = self.summary.members[self.place], self.summary.models[self.place]
        return replace(own, state=replace(own.state, recommended=model.id if model else None))

    @cached_property
    def models(self) -> tuple[Model | None, ...]:
        pairs = zip(self.system.members, self.summary.models, strict=True)
        return tuple(self._chosen_of(run) or recommended for run, recommended in pairs)

    @property
    def selection(self) -> str | None:
        """As `--model` takes it. None until every member has a model."""
        return ",".join(each.id for each in self.models if each) if all(self.models) else None

    @property
    def is_recommended(self) -> bool:
        return self.models == self.summary.models

    @property
    def fronts(self) -> list[Front]:
        """Rates go without their formulas, which the page shows as they are refitted."""
        members = self.summary.members
        if self.has_rates:
            sides = notation_of(kept_for(self.run, _record), members[self.place].symbols).left_sides
            return [Front(each.id, left, "") for each, left in zip(members, sides, strict=True)]
        return [
            Front(each.id, each.symbols.target.label, _in_short(each, model))
            for each, model in zip(members, self.models, strict=True)
        ]

    def _chosen_of(self, run: Run) -> Model | None:
        try:
            id = self.chosen.get(run.id)
            return scored(self.run if run.id == self.run.id else run, id) if id else None
        except UserError:
            return None  # a sampled guess may be gone, which its own front says when it is opened


def whole_of(run: Run) -> Run | System:
    """Its parent, if it has one."""
    return kept_for(run, _system) if ids.parent_of(run.id) else run


def parent_of(run: Run, chosen: Mapping[str, str | None]) -> Parent | None:
    whole = whole_of(run)
    return Parent(whole, whole.summary(), run, chosen) if isinstance(whole, System) else None


def _system(run: Run) -> System:
    return System(run.folder.parent)


def _record(run: Run) -> Record:
    return rates.record_of(kept_for(run, _system))


def _in_short(member: Summary, model: Model | None) -> str:
    return short_text(model.tree, member.symbols.names, _GLANCE_DIGITS) if model else ""
