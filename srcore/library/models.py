"""A library: the good models of several runs, on common terms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import Tree
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.model import Model
from srcore.problem.settings import Settings, Strategy
from srcore.problem.symbols import Symbol, Symbols, symbols_for
from srcore.selection.pick_names import Pick, picked
from srcore.store.about import Source
from srcore.tables.encoding import Encoding

OVERGROWN = 2
"""How many times as complex as its run's recommended model a model may be, and still count by default."""


@dataclass(frozen=True)
class Pooled(Model):
    """Its id is like `brisk-otter/m41`, and its tree is over the library's inputs."""

    run: str
    id_in_run: str
    found_by: tuple[str, ...]
    """Every run that found it or a repeat of it."""


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    live: bool
    strategy: Strategy
    inputs: int
    recommended: Pooled | None
    """The run's own recommendation, on the library's terms."""


@dataclass(frozen=True)
class Region:
    """A rectangle of complexity and training error, edges included."""

    least_complexity: float
    most_complexity: float
    least_error: float
    most_error: float


@dataclass(frozen=True, eq=False)
class Terms:
    """The rows, inputs, loss and complexity on which several runs can be compared."""

    base: str
    """The id of the first run, whose loss, complexity and weights these are."""
    dataset: Dataset
    """The rows that all runs have. Held out are those that every run held out."""
    base_held_out: np.ndarray
    encoding: Encoding
    settings: Settings
    source: Source
    written_out: Mapping[str, Tree]
    """By name, the derived columns that are not inputs here, since all their own inputs are."""
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Library(Terms):
    runs: tuple[Member, ...]
    models: tuple[Pooled, ...]
    """From simple to complex, without repeats."""
    runs_symbols: tuple[Symbol, ...] = ()

    @cached_property
    def symbols(self) -> Symbols:
        """As in the runs. Where they disagree, a user's choice wins, and then the earlier run."""
        data, names = self.dataset, dict[str, str]()
        columns = {*data.inputs, data.target}
        for each in sorted(self.runs_symbols, key=lambda each: not each.chosen):
            is_free = each.name == each.column or each.name not in (*columns, *names.values())
            if each.column in columns and is_free:
                names.setdefault(each.column, each.name)
        return symbols_for(data.inputs, data.target, names, units=self.source.units)

    @cached_property
    def front(self) -> tuple[Pooled, ...]:
        return tuple(self.model(model.id) for model in front_of(self.models))

    @cached_property
    def picks(self) -> dict[str, str]:
        """The id of each, on the joint front."""
        return picked(self.front, self.dataset, self.settings)

    @property
    def recommended(self) -> Pooled | None:
        return self.model(self.picks[Pick.RECOMMENDED]) if self.front else None

    @cached_property
    def floor(self) -> float:
        return self.settings.objective.floor(self.dataset)

    @cached_property
    def by_id(self) -> Mapping[str, Pooled]:
        return {model.id: model for model in self.models}

    def model(self, id: str) -> Pooled:
        if id not in self.by_id:
            raise UserError(f"The library has no model {id!r}.")
        return self.by_id[id]

    def member(self, id: str) -> Member:
        return next(member for member in self.runs if member.id == id)

    @cached_property
    def lean(self) -> tuple[Pooled, ...]:
        """All but the overgrown. Replicates share their noise, and agree even on inputs that only fit it."""
        limits = {run.id: OVERGROWN * run.recommended.complexity for run in self.runs if run.recommended}
        return tuple(
            model
            for model in self.models
            if any(model.complexity <= limits.get(run, math.inf) for run in model.found_by)
        )

    def counted(self, region: Region | None) -> tuple[Pooled, ...]:
        """The models that shares are of."""
        return self.within(region) if region else self.lean

    def within(self, region: Region | None) -> tuple[Pooled, ...]:
        if region is None:
            return self.models
        return tuple(
            model
            for model in self.models
            if region.least_complexity <= model.complexity <= region.most_complexity
            and region.least_error <= max(model.train_error, self.floor) <= region.most_error
        )


def votes(models: Sequence[Pooled]) -> np.ndarray:
    """Each model's weight. Every run has an equal vote, which it spreads over the models that it found."""
    found: dict[str, list[int]] = {}
    for position, model in enumerate(models):
        for run in model.found_by:
            found.setdefault(run, []).append(position)
    weights = np.zeros(len(models))
    for positions in found.values():
        weights[positions] += 1 / (len(positions) * len(found))
    return weights


def runs_of(models: Sequence[Pooled]) -> set[str]:
    return {run for model in models for run in model.found_by}
