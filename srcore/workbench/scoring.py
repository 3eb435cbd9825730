"""A run's models on the rows of another file, under the run's own error."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import columns_used
from srcore.problem.balancing import balanced
from srcore.problem.dataset import Dataset
from srcore.problem.error_bars import bar_weights, weighted_for
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.preparation import bars_of, weights_of
from srcore.problem.rows import predictions
from srcore.store.about import About
from srcore.store.run import Run
from srcore.tables.derived import derive
from srcore.tables.encoding import Encoding, encode
from srcore.tables.features import Indicator, Lookup, Number, labels_of, sources, values_of
from srcore.tables.phrases import counted, listed, named
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.tables.repeats import repeats_in
from srcore.tables.table import Reading, Spelling, Table
from srcore.workbench.exporting import chosen_model


@dataclass(frozen=True, eq=False)
class NewRows:
    dataset: Dataset
    """The rows that can be used. An input that no model of the front uses may lack values."""
    objective: Objective
    lacking: frozenset[int]
    """The inputs that the file does not give."""

    @property
    def rows(self) -> int:
        return len(self.dataset.y)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.dataset.notes

    def error(self, model: Model) -> float:
        """Infinite if the formula fails on a row, and NaN if the file lacks one of its inputs."""
        data = self.dataset
        if self.lacking.intersection(columns_used(model.tree)):
            return math.nan
        return self.objective.error(predictions(model.tree, data), data.y, data.weights)


def new_rows(run: Run, path: Path, reading: Reading | None = None) -> NewRows:
    """Columns are matched by name. A row is used only if the whole front can be scored on it."""
    used = sorted({column for model in run.summary().front for column in columns_used(model.tree)})
    encoding = Encoding.from_json(run.about.source.encoding)
    rows = rows_under(run, encoding, path, reading, columns_used(chosen_model(run, None).tree), used)
    if not (count := _count_known(rows, run.dataset)):
        return rows
    note = f"The run already had {count:,} of these rows, so the error may flatter."
    return replace(rows, dataset=replace(rows.dataset, notes=(*rows.notes, note)))


def _count_known(rows: NewRows, own: Dataset) -> int:
    """How many have the target and the inputs of one of the run's own rows."""
    data = rows.dataset
    given = (column for column in range(len(data.x)) if column not in rows.lacking)
    pairs = [(own.y, data.y), *((own.x[column], data.x[column]) for column in given)]
    if not (repeats := repeats_in(map(np.concatenate, pairs))):
        return 0
    firsts, kinds = repeats
    return int((firsts[kinds[len(own.y) :]] < len(own.y)).sum())


def rows_under(
    run: Run,
    encoding: Encoding,
    path: Path,
    reading: Reading | None,
    needed: list[int],
    used: Sequence[int] = (),
) -> NewRows:
    """The file must give the inputs that are `needed`. Rows are left out that lack one of those `used`."""
    about, used = run.about, used or needed
    objective, recipe = about.settings.objective, Recipe.from_json(about.source.recipe)
    others = [name for name in (about.target, recipe.weights, recipe.sigma) if name]
    known = {
        name: Spelling.from_json(each) for name, each in about.source.spellings.items() if name in others
    }
    table = read_table(path, reading, known={**encoding.spellings, **known})
    x, lacking = _inputs(table, encoding, needed)
    read = {name for column in used for name in sources(encoding.features[column], table.names)}
    sieve = _Sieve(table.row_numbers, table.notes_for({*read, *others}))
    if absent := [about.inputs[column] for column in used if column in lacking]:
        sieve.notes.append(f"The file does not give {named(absent)}, so some models have no error.")
    if recipe.ranges:
        sieve.notes.append("The run's ranges of rows are not applied to this file.")

    table = _with_derived(table, recipe, others)
    y = _target(table, about, sieve)
    for column in (each for each in used if each not in lacking):
        feature = encoding.features[column]
        if isinstance(feature, Lookup):
            new = [each for each in labels_of(table.column(feature.column)) if each not in set(feature.known)]
            unseen = f", or is {named(new, 20)}, which the search never saw" * bool(new)
            sieve.keep(~np.isnan(x[column]), f"{feature.column!r} is missing{unseen}")
        elif isinstance(feature, Indicator):
            sieve.keep(~np.isnan(x[column]), f"{feature.column!r} is missing, or new to the search")
        else:
            sieve.keep(~np.isnan(x[column]), f"{about.inputs[column]!r} has no value")
    weights, sigma = _weights(table, recipe, about.target, sieve)
    kept = sieve.kept
    if not kept.any():
        raise UserError(f"No row of the file can be scored. {' '.join(sieve.notes)}".strip())
    unsplit = np.zeros(len(weights), dtype=bool)
    rows = x[:, kept], y[kept], weights, unsplit, table.row_numbers[kept], tuple(sieve.notes), sigma
    dataset = weighted_for(Dataset(about.inputs, about.target, *rows), objective)
    if recipe.balance:
        dataset = replace(dataset, weights=balanced(replace(dataset, x=np.nan_to_num(dataset.x))).weights)
    return NewRows(dataset, objective, lacking)


class _Sieve:
    """The rows that are left, and a note that names those which each reason cost."""

    def __init__(self, row_numbers: np.ndarray, notes: Iterable[str]) -> None:
        self._numbers, self.kept, self.notes = row_numbers, np.ones(len(row_numbers), dtype=bool), [*notes]

    def keep(self, mask: np.ndarray, otherwise: str) -> None:
        if lost := self._numbers[self.kept & ~mask].tolist():
            which = f"row{'s' * (len(lost) > 1)} {listed(map(str, lost), 10)}"
            self.notes.append(f"Left out {counted(len(lost), 'row')} where {otherwise}: {which}.")
        self.kept &= mask


def _inputs(table: Table, encoding: Encoding, needed: list[int]) -> tuple[np.ndarray, frozenset[int]]:
    """Inputs by rows, and those that cannot be had. It is an error if one of them is `needed`."""
    (x, _), lacking = encode(table, encoding, needed), set(range(len(encoding.features))).difference(needed)
    for position in sorted(lacking):
        with suppress(UserError):
            x[position] = encode(table, encoding, [position])[0][position]
            lacking.remove(position)
    return x, frozenset(lacking)


def _with_derived(table: Table, recipe: Recipe, wanted: list[str]) -> Table:
    places = [place for place, each in enumerate(recipe.derived) if each.name.strip() in wanted]
    definitions = [
        each for each in recipe.derived[: max(places, default=-1) + 1] if each.name not in table.names
    ]
    return replace(
        table,
        columns=(
            *table.columns,
            *(each.column for each in derive(table, replace(recipe, derived=tuple(definitions))).values()),
        ),
    )


def _numbers(table: Table, name: str) -> np.ndarray:
    return values_of(Number(name), {name: table.column(name)})


def _target(table: Table, about: About, sieve: _Sieve) -> np.ndarray:
    name, objective = about.target, about.settings.objective
    if name not in table.names:
        raise UserError(
            f"To be scored on, the file needs the target {name!r}. Its columns are {named(table.names, 20)}."
        )
    y = about.classes.observed(table.column(name)) if about.classes else _numbers(table, name)
    sieve.keep(~np.isnan(y), f"{name!r} is missing" + ", or a class new to the search" * bool(about.classes))
    if objective.log_target:
        sieve.keep(y > 0, f"{name!r} has no logarithm")
    sieve.keep(objective.scales(y) * np.ones_like(y) != 0, f"{name!r} is zero, which has no relative error")
    return y


def _weights(
    table: Table, recipe: Recipe, target: str, sieve: _Sieve
) -> tuple[np.ndarray, np.ndarray | None]:
    """Those of the rows that are left, and their error bars."""
    if (name := recipe.weights or recipe.sigma) in table.names:
        sieve.keep(np.nan_to_num(_numbers(table, name)) != 0, f"{name!r} is missing or zero")
        if recipe.weights:
            return weights_of(table, name, sieve.kept)[sieve.kept], None
        if sieve.kept.any():
            return bar_weights(sigma := bars_of(table, table.column(target), name, sieve.kept)), sigma
    elif name:
        sieve.notes.append(f"The file lacks {name!r}, which weights the run's rows, so all count the same.")
    return np.ones(sieve.kept.sum()), None
