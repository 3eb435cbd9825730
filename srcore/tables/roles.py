"""Which column is the target, which are inputs, and why the others are left out by default."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from srcore.errors import UserError
from srcore.tables.classes import class_codes
from srcore.tables.derived import DerivedColumn, derive
from srcore.tables.features import is_text, trusted
from srcore.tables.outputs import likely_outputs
from srcore.tables.phrases import named
from srcore.tables.recipe import Recipe, Task
from srcore.tables.series import Series, series_of
from srcore.tables.table import Column, Kind, Table


class Omission(StrEnum):
    """Why a column is not an input unless the user asks for it."""

    EMPTY = "no values"
    FROM_TARGET = "computed from the target"
    IN_TARGET = "part of the target's formula"
    TARGET = "another target"
    TIME = "used as the time"
    SERIES = "used to tell the series apart"
    WEIGHTS = "used as weights"
    SIGMA = "used as error bars"
    GROUPS = "used for validation groups"
    PER = "tells the groups apart"
    ERROR_BARS = "error bars"
    FREE_TEXT = "free text"
    ROW_NUMBER = "row numbers"
    SPARSE = "missing in most rows"
    CONSTANT = "the same in every row"
    OUTPUT = "likely another output"


@dataclass(frozen=True, eq=False)
class Roles:
    table: Table
    """With the derived columns after the file's own."""
    derived: Mapping[str, DerivedColumn]
    target: Column
    omissions: Mapping[str, Omission]
    known: np.ndarray
    """True for the rows in which any of the targets has a value."""
    series: Series | None
    """None unless the rows are in time."""

    def is_usable(self, name: str) -> bool:
        """Whether the user may make the column an input."""
        barred = (Omission.EMPTY, Omission.FROM_TARGET, Omission.FREE_TEXT, Omission.SIGMA, Omission.TARGET)
        return name != self.target.name and self.omissions.get(name) not in (*barred, Omission.PER)

    @property
    def default_inputs(self) -> tuple[str, ...]:
        return tuple(
            name for name in self.table.names if name not in self.omissions and name != self.target.name
        )

    def offered_bars(self, recipe: Recipe) -> str | None:
        """A column that looks like the target's error bars, if nothing weights the rows yet."""
        if recipe.sigma is not None or recipe.weights is not None:
            return None
        return next((each.name for each in self.table.columns if each.error_of == self.target.name), None)


def assign_roles(table: Table, recipe: Recipe) -> Roles:
    if table.rows == 0:
        raise UserError("The table has no rows of data. A search needs at least two.")
    if table.rows == 1:
        raise UserError("The table has only one row of data. A search needs at least two.")
    for name in recipe.categories:
        table.column(name)
    series = _series(table, recipe) if recipe.in_time else None
    derived = derive(table, recipe)
    whole = Table((*table.columns, *(each.column for each in derived.values())), table.row_numbers)
    targets = [whole.column(name) for name in recipe.targets]
    target = whole.column(default_target(table, recipe) if recipe.target is None else recipe.target)
    if is_text(target) and recipe.task is Task.REGRESSION:
        raise UserError(
            f"The target {target.name!r} holds text, such as {named(trusted(target).labels[:2])}. "
            "A regression and its errors need a column of numbers."
        )
    if target.name == recipe.sigma:
        raise UserError(f"{target.name!r} is the target, so it cannot also be its error bars (--sigma).")
    if recipe.per in (target.name, *recipe.targets):
        raise UserError(f"{recipe.per!r} is the target, so it cannot also tell the groups apart (--per).")
    if target.name in recipe.categories:
        raise UserError(f"{target.name!r} is the target, so it cannot be marked as a category.")
    known = ~np.isnan(target.values)
    if not known.any():
        raise UserError(f"The target {target.name!r} has no values. Choose another column.")
    for other in targets:
        known |= ~np.isnan(other.values)

    in_target = derived[target.name].uses if target.name in derived else frozenset()
    omissions = {}
    for column in whole.columns:
        uses = derived[column.name].present if column.name in derived else frozenset()
        if column is target:
            continue
        if column.name == recipe.sigma:
            omissions[column.name] = Omission.SIGMA
        elif column in targets:
            omissions[column.name] = Omission.TARGET
        elif uses & {target.name, *recipe.targets}:
            omissions[column.name] = Omission.FROM_TARGET
        elif in_target & {column.name, *uses}:
            omissions[column.name] = Omission.IN_TARGET
        elif omission := _omission(column, known, recipe):
            omissions[column.name] = omission
    candidates = [column for column in table.columns if column.name not in omissions]
    omissions |= dict.fromkeys(likely_outputs(candidates, target), Omission.OUTPUT)
    return Roles(whole, derived, target, omissions, known, series)


def usual_drivers(roles: Roles, time: str | None) -> list[Column]:
    """Of differential equations. The time is one only on request: most laws of motion hold at any time."""
    return [
        each
        for each in roles.table.columns
        if roles.omissions.get(each.name) in (None, Omission.OUTPUT)
        and each.kind in (Kind.NUMBER, Kind.BOOLEAN)
        and each.name not in (roles.target.name, time)
    ]


def _series(table: Table, recipe: Recipe) -> Series:
    for name in {recipe.time, recipe.series} & {each.name.strip() for each in recipe.derived}:
        raise UserError(f"The time and the series must be columns of the file, and {name!r} is derived.")
    columns = {column.name: column for column in table.columns}
    return series_of(columns, recipe.time, recipe.series, table.row_numbers)


def default_target(table: Table, recipe: Recipe) -> str:
    """Of the columns that have no other job, the last if it names classes, or else the last of numbers.

    Error bars that were chosen bring the column that they belong to.
    """
    if recipe.targets:
        return recipe.targets[0]
    taken = {
        recipe.time,
        recipe.series,
        recipe.weights,
        recipe.sigma,
        recipe.group,
        recipe.extremes,
        recipe.per,
        *recipe.categories,
        *(recipe.inputs or ()),
    }
    taken |= {column.name for column in table.columns if column.error_of}
    for column in table.columns:
        if column.name == recipe.sigma and column.error_of and column.error_of not in taken:
            return column.error_of
    free = [column for column in table.columns if column.name not in taken and column.kind is not Kind.EMPTY]
    if free and is_text(free[-1]) and free[-1].doubt:
        # Complex numbers must lead to a message about them, and not to another target.
        return free[-1].name
    if free and free[-1].kind is Kind.CATEGORY and recipe.task is not Task.REGRESSION and not recipe.sigma:
        codes = class_codes(free[-1])
        counts = np.sort(np.unique(codes[~np.isnan(codes)], return_counts=True)[1])
        # A slip in a label must lead to a message about it, and not to another target.
        mostly_two = len(counts) > 1 and counts[:-2].sum() <= counts[-2] / 10
        if recipe.task is Task.CLASSIFICATION or mostly_two:
            return free[-1].name
    numeric = [column.name for column in table.columns if column.kind in (Kind.NUMBER, Kind.BOOLEAN)]
    if not numeric:
        raise UserError(
            f"No column holds numbers to explain: the table has {named(table.names)}. "
            "If it should, check the separator and the decimal mark."
        )
    return next((name for name in reversed(numeric) if name not in taken), numeric[-1])


def _omission(column: Column, known: np.ndarray, recipe: Recipe) -> Omission | None:
    if column.name == recipe.weights:
        return Omission.WEIGHTS
    if column.name == recipe.per:
        return Omission.PER
    if column.name == recipe.series:
        return Omission.SERIES
    if column.name == recipe.time and recipe.lags:  # a trend in time would soon be far from its rows
        return Omission.TIME
    if column.name == recipe.group:
        return Omission.GROUPS
    if column.error_of:
        return Omission.ERROR_BARS
    values = column.values[known & ~np.isnan(column.values)]
    if not values.size:
        return Omission.EMPTY
    if column.name not in recipe.categories:
        if column.kind is Kind.TEXT:
            return Omission.FREE_TEXT
        if column.kind is Kind.ROW_NUMBER and column.name != recipe.time:
            return Omission.ROW_NUMBER
    if 2 * values.size < np.count_nonzero(known):
        return Omission.SPARSE
    return Omission.CONSTANT if values.min() == values.max() else None
