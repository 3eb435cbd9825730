"""Earlier values as inputs."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, takewhile

import numpy as np

from srcore.errors import UserError
from srcore.expressions.parsing import is_plain_name
from srcore.tables.derived import DerivedColumn
from srcore.tables.features import (
    Feature,
    Indicator,
    Lagged,
    Number,
    Step,
    is_text,
    labels_of,
    leaves,
    values_of,
)
from srcore.tables.headings import split_heading
from srcore.tables.limits import MAX_CELLS
from srcore.tables.phrases import counted
from srcore.tables.recipe import Recipe
from srcore.tables.roles import Roles
from srcore.tables.series import Series
from srcore.tables.table import Column, Kind

ONE_STEP_AHEAD = (
    "Errors are of predictions from measured earlier values. A forecast that runs free adds them up."
)
_UNEVEN = 1.5
"""The longest step over the shortest. Months and leap years stay below it, and a missing row does not."""


def offered_lags(
    roles: Roles, inputs: Sequence[Column], recipe: Recipe, series: Series
) -> dict[str, DerivedColumn]:
    """Of the targets and the inputs, by their names."""
    series.require(recipe.lags + 1, f"looking {recipe.lags:,} back (--lags)")
    columns = {column.name: column for column in roles.table.columns}
    targets = [roles.table.column(name) for name in recipe.targets] or [roles.target]
    parts = {name: part for each in targets for name, part in _parts(each, roles, recipe).items()}
    for column in inputs:
        found = _parts(column, roles, recipe)
        if len(found) == 1 and column.name != recipe.time:
            parts |= {name: part for name, part in found.items() if _is_worth_it(part, columns, series)}
    if (cells := len(parts) * recipe.lags * roles.table.rows) > MAX_CELLS:
        raise UserError(f"These lags make {cells:,} values, over {MAX_CELLS:,}. Take fewer lags or inputs.")
    offered = {}
    for steps in range(1, recipe.lags + 1):
        for name, part in parts.items():
            name, unit = _name(name, steps), columns[name].unit if name in columns else ""
            while name in columns:
                name += "'"
            lagged = Lagged(name, Step.LAG, part, steps, recipe.time, recipe.series)
            column = Column(name, Kind.NUMBER, values_of(lagged, columns), unit=unit)
            offered[name] = DerivedColumn(column, lagged, frozenset(), frozenset())
    return offered


def lags_among(names: Collection[str], column: str) -> Iterator[str]:
    """The names of a column's offered lags."""
    return takewhile(names.__contains__, (_name(column, steps) for steps in count(1)))


def series_notes(series: Series, recipe: Recipe) -> Iterator[str]:
    if len(lengths := list(map(len, series.rows))) > 1:
        # A slip in a label makes a series of its own, which shows as the shortest.
        shortest = f": the shortest is {series.labels[np.argmin(lengths)]!r}, with {min(lengths):,}"
        longest = counted(max(lengths), "point")
        sizes = longest if min(lengths) == max(lengths) else f"up to {longest}{shortest}"
        yield f"{recipe.series!r} makes {len(lengths):,} series of {sizes}."
    if recipe.time is None:
        yield "The rows are taken to be in order of time. To have that checked, name its column (--time)."
    before = series.earlier(1)
    steps = (series.times - series.times[before])[before >= 0]
    if recipe.time and recipe.looks_back and steps.size and steps.max() > _UNEVEN * steps.min():
        yield (
            f"The steps of {recipe.time!r} are uneven: the longest is {steps.max() / steps.min():.3g} times "
            "the shortest. A lag is the row before, however long ago that was."
        )


def _parts(column: Column, roles: Roles, recipe: Recipe) -> dict[str, Feature]:
    name = column.name
    if name in roles.derived:
        return {name: roles.derived[name].formula}
    if is_text(column) or name in recipe.categories:
        labels = labels_of(column)
        return {f"{name} = {label}": Indicator(name, label, labels) for label in labels[1:]}
    return {} if column.kind is Kind.DATE else {name: Number(name)}


def _is_worth_it(part: Feature, columns: Mapping[str, Column], series: Series) -> bool:
    """Not if it looks back already, or is steady within each series: its lags would be copies."""
    if any(isinstance(leaf, Lagged) for leaf in leaves(part)):
        return False
    values, before = values_of(part, columns), series.earlier(1)
    return bool((np.abs(values - values[before])[before >= 0] > 0).any())


def _name(column: str, steps: int) -> str:
    """One word if the column's name is, and otherwise with its unit still at the end."""
    if is_plain_name(column):
        return f"{column}_lag{steps}"
    heading = split_heading(column)
    return f"{heading.label} lag{steps}" + f" ({heading.unit})" * bool(heading.unit)
