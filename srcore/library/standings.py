"""The result of a race: runs grouped by how they searched, with their medians and spreads, and who won."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import Field, dataclass, fields
from typing import Any

import numpy as np

from srcore.expressions.printing import short_number
from srcore.problem.applicable import applies
from srcore.problem.settings import Settings, Strategy
from srcore.store.about import About
from srcore.store.run import Summary
from srcore.store.state import Status
from srcore.tables.encoding import Encoding
from srcore.tables.features import Feature
from srcore.tables.phrases import listed
from srcore.tables.recipe import Recipe, Split

_NO_MATTER = ("strategy", "seed", "disk_budget", "scheduler", "symbol")
"""Runs that differ only in these are replicates, if their strategy is the same."""
_CLEAR_LEAD = 1.96
"""In standard deviations of the rank sum. Three runs that all beat three others just reach it."""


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
    """In the order of the strategies. Each is named by what sets it apart."""
    differing = [
        entry
        for entry in fields(Settings)
        if entry.name not in _NO_MATTER and len({value for run in runs for value in _value(entry, run)}) > 1
    ]
    meanings = {run.id: _meanings(run.about) for run in runs}
    senses = Counter(name for name, _ in {pair for pairs in meanings.values() for pair in pairs})
    groups: dict[tuple[Any, ...], list[Summary]] = {}
    for run in sorted(
        runs, key=lambda run: (list(Strategy).index(run.about.settings.strategy), run.about.created)
    ):
        about, values = run.about, [_value(entry, run) for entry in differing]
        groups.setdefault((about.settings.strategy, meanings[run.id], _rows(about), *values), []).append(run)
    is_race = len({run.about.settings.strategy for run in runs}) > 1
    entrants, taken = [], Counter[str]()
    for (strategy, inputs, rows, *values), group in groups.items():
        parts = [str(strategy)] * is_race + _inputs_apart(group[0], runs)
        formulas = _formulas(group[0].about)
        parts += [f"{name} = {formulas[name]}" for name, _ in inputs if senses[name] > 1 and name in formulas]
        parts += [each for each in rows if not all(each in key[2] for key in groups)]
        for entry, value in zip(differing, values, strict=True):
            parts += [_phrase(entry, each) for each in value if each != entry.default or not is_race]
        taken[name := ", ".join(parts) or (str(strategy) if len(groups) == 1 else "default rows")] += 1
        entrants.append(Entrant(name if taken[name] == 1 else f"{name} ({taken[name]})", tuple(group)))
    return entrants


def outcome(entrants: Sequence[Entrant]) -> str:
    """Who won, by the Mann-Whitney test of the leader against each of the others. Empty without a contest.

    The recommended models' validation errors decide, unless some run held nothing out.
    """
    ended = [each for each in entrants if each.counted]
    if len(ended) < 2:
        return ""
    validated = all(run.about.validation_rows and run.recommended for each in ended for run in each.counted)
    errors = {each.name: [_deciding_error(run, validated) for run in each.counted] for each in ended}
    leader, *others = sorted(errors, key=lambda name: np.median(errors[name]))
    close = [name for name in others if _lead(errors[leader], errors[name]) < _CLEAR_LEAD]
    measure = "validation error" if validated else "best training error"
    first, second = (short_number(float(np.median(errors[name]))) for name in (leader, others[0]))
    live = any(run.state.live for each in entrants for run in each.runs)
    if not close:
        return (
            f"“{leader}” {'leads so far' if live else 'won'}: its median {measure} is {first}, "
            f"against {second} for “{others[0]}”, and the runs agree on that."
        )
    beaten = [name for name in others if name not in close]
    few = any(len(errors[name]) < 3 for name in (leader, *close))
    return (
        f"Too close to call{' so far' * live} between {_quoted([leader, *close])}: "
        + ("it takes three runs of each to tell a lead from luck." if few else f"their {measure}s overlap.")
        + f" “{leader}” beats {_quoted(beaten)}." * bool(beaten)
    )


def _deciding_error(run: Summary, validated: bool) -> float:
    """To four digits, so that two runs which found the same formula tie."""
    error = run.recommended.validation_error if validated and run.recommended else run.front[-1].train_error
    return float(f"{error:.4g}")


def _lead(ours: Sequence[float], theirs: Sequence[float]) -> float:
    wins = sum((one < other) + (one == other) / 2 for one in ours for other in theirs)
    pairs = len(ours) * len(theirs)
    return (wins - pairs / 2) / math.sqrt(pairs * (len(ours) + len(theirs) + 1) / 12)


def _quoted(names: Iterable[str]) -> str:
    return listed(f"“{name}”" for name in names)


def _inputs_apart(run: Summary, runs: Sequence[Summary]) -> list[str]:
    """Against the inputs of the oldest run, which the others were most likely made from."""
    oldest = min(runs, key=lambda each: each.about.created)
    if all(each.about.inputs == oldest.about.inputs for each in runs):
        return []
    own, first = ({each.column: each.label for each in one.symbols.inputs} for one in (run, oldest))
    added = listed((label for name, label in own.items() if name not in first), 3)
    dropped = listed((label for name, label in first.items() if name not in own), 3)
    return [f"with {added}"] * bool(added) + [f"without {dropped}"] * bool(dropped) or ["the first inputs"]


def _rows(about: About) -> tuple[str, ...]:
    """How the run's rows were chosen, where that was not left to the defaults."""
    recipe = Recipe.from_json(about.source.recipe)
    parts = [
        f"{'only' if each.keep else 'without'} {each.column} {each.low}..{each.high}"
        for each in recipe.ranges
    ]
    parts += [] if recipe.validation is None else [f"held out: {recipe.validation:.0%}"]
    return *parts, *[f"split: {recipe.split}"] * (recipe.split is not Split.RANDOM)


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
    elif entry.name == "operators":
        added, dropped = set(value) - set(Settings.operators), set(Settings.operators) - set(value)
        changes = [f"+{name}" for name in sorted(added)] + [f"−{name}" for name in sorted(dropped)]
        value = " ".join(changes) or "default"
    elif isinstance(value, tuple):
        value = listed(map(str, value), 3) or "none"
    elif value is None:
        value = "none"
    return f"{entry.name.replace('_', ' ')}: {value:{'g' if isinstance(value, float) else ''}}"


def _spread(values: Iterable[float | None]) -> Spread | None:
    known = [value for value in values if value is not None]
    return Spread(float(np.median(known)), min(known), max(known)) if known else None
