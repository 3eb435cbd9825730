"""The result of a race: runs grouped by how they searched, with the median and spread of each group."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import Field, dataclass, fields
from typing import Any

import numpy as np

from srcore.problem.applicable import applies
from srcore.problem.settings import Settings, Strategy
from srcore.store.about import About
from srcore.store.run import Summary
from srcore.store.state import Status
from srcore.tables.encoding import Encoding
from srcore.tables.features import Feature

_NO_MATTER = ("symbol", "strategy", "seed", "disk_budget", "scheduler")
"""Runs that differ only in these are replicates, if their strategy is the same."""


@dataclass(frozen=True)
class Spread:
    median: float
    least: float
    most: float


@dataclass(frozen=True)
class Entrant:
    """Runs that differ only in their seed."""

    name: str
    runs: tuple[Summary, ...]

    @property
    def counted(self) -> list[Summary]:
        """A run that is under way or was cut short would drag its side down, unless all were cut short."""
        ended = [run for run in self.runs if run.front and not run.state.live]
        return [run for run in ended if run.state.status == Status.FINISHED] or ended

    @property
    def best_error(self) -> Spread | None:
        return _spread(run.front[-1].train_error for run in self.counted)

    @property
    def validation_error(self) -> Spread | None:
        """Of each run's recommended model."""
        return _spread(run.recommended.validation_error for run in self.counted if run.recommended)

    @property
    def complexity(self) -> Spread | None:
        """Of each run's recommended model."""
        return _spread(run.recommended.complexity for run in self.counted if run.recommended)

    @property
    def guesses(self) -> Spread | None:
        return _spread(run.state.guesses for run in self.counted)

    @property
    def seconds(self) -> Spread | None:
        return _spread(run.state.seconds for run in self.counted)


def terms_of(about: About) -> str:
    """What a run measures, in words. Only runs on the same terms can share axes."""
    settings, recipe = about.settings, about.source.recipe
    formula = _formulas(about).get(about.target, about.target)
    target = about.target if formula == about.target else f"{about.target} = {formula}"
    parts = [f"{settings.objective.name} of {target} in {about.source.file}"]
    parts += [
        _phrase(entry, getattr(settings, entry.name))
        for entry in fields(Settings)
        if entry.metadata["only"] == settings.loss and getattr(settings, entry.name) is not None
    ]
    parts += [f"class {recipe['positive']}"] if recipe.get("positive") else []
    parts += [f"weighted by {recipe['weights']}"] if recipe.get("weights") else []
    parts += [f"with the error bars {recipe['sigma']}"] if recipe.get("sigma") else []
    parts += ["balanced"] if recipe.get("balance") else []
    costs = "".join(f" {name}={cost}" for name, cost in settings.costs)
    return ", ".join([*parts, f"complexity by {settings.complexity}{costs}"])


def entrants_of(runs: Sequence[Summary]) -> list[Entrant]:
    """In the order of the strategies. Each is named by its strategy, and by whatever else sets it apart."""
    differing = [
        entry
        for entry in fields(Settings)
        if entry.name not in _NO_MATTER and len({value for run in runs for value in _value(entry, run)}) > 1
    ]
    meanings = {run.id: _meanings(run.about) for run in runs}
    inputs_differ = len({run.about.inputs for run in runs}) > 1
    senses = Counter(name for name, _ in {pair for pairs in meanings.values() for pair in pairs})
    groups: dict[tuple[Any, ...], list[Summary]] = {}
    for run in sorted(
        runs, key=lambda run: (list(Strategy).index(run.about.settings.strategy), run.about.created)
    ):
        key = run.about.settings.strategy, meanings[run.id], *(_value(entry, run) for entry in differing)
        groups.setdefault(key, []).append(run)
    entrants, taken = [], Counter[str]()
    for (strategy, inputs, *values), group in groups.items():
        parts = [str(strategy), *([f"inputs: {len(inputs)}"] if inputs_differ else [])]
        formulas = _formulas(group[0].about)
        parts += [f"{name} = {formulas[name]}" for name, _ in inputs if senses[name] > 1 and name in formulas]
        for entry, value in zip(differing, values, strict=True):
            parts += [_phrase(entry, each) for each in value if each != entry.default]
        taken[name := ", ".join(parts)] += 1
        entrants.append(Entrant(name if taken[name] == 1 else f"{name} ({taken[name]})", tuple(group)))
    return entrants


def best_by(places: np.ndarray, staircases: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The least, median and most of several runs' best errors by each place, such as a time.

    A staircase is the places and errors of a run's steps. Before its first, its error is infinite.
    """
    errors = [
        np.concatenate([[math.inf], levels])[np.searchsorted(steps, places, side="right")]
        for steps, levels in staircases
    ]
    return np.array([np.min(errors, axis=0), np.median(errors, axis=0), np.max(errors, axis=0)])


def _meanings(about: About) -> tuple[tuple[str, Feature], ...]:
    """Each input's name and how it follows from the file, since one name can stand for different formulas."""
    return tuple(zip(about.inputs, Encoding.from_json(about.source.encoding).features, strict=True))


def _formulas(about: About) -> dict[str, str]:
    return {each["name"].strip(): each["formula"] for each in about.source.recipe.get("derived", ())}


def _value(entry: Field[Any], run: Summary) -> tuple[Any, ...]:
    """Empty if the setting has no effect on the run."""
    settings = run.about.settings
    unseeded = entry.name == "seed_formulas" and settings.strategy == Strategy.RANDOM
    return (getattr(settings, entry.name),) if applies(entry, settings) and not unseeded else ()


def _phrase(entry: Field[Any], value: Any) -> str:
    if isinstance(value, bool):
        value = "yes" if value else "no"
    elif isinstance(value, tuple):
        value = len(value)
    return f"{entry.name.replace('_', ' ')}: {value:{'g' if isinstance(value, float) else ''}}"


def _spread(values: Iterable[float | None]) -> Spread | None:
    known = [value for value in values if value is not None]
    return Spread(float(np.median(known)), min(known), max(known)) if known else None
