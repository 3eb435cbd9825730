"""Rows as series in time: which belong together, and in what order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from srcore.errors import UserError
from srcore.tables.phrases import counted, named
from srcore.tables.table import Column, Kind


@dataclass(frozen=True, eq=False)
class Series:
    times: np.ndarray
    """Of each row of the table. Dates are seconds since 1970, and without a time column rows count."""
    rows: tuple[np.ndarray, ...]
    """Of each series, in order of time. A row without a time or a series is in none."""
    labels: tuple[str, ...]
    """Blank where all rows are one series."""

    @cached_property
    def steps(self) -> np.ndarray:
        """Each row's place in its series, or -1."""
        steps = np.full(len(self.times), -1)
        for rows in self.rows:
            steps[rows] = np.arange(len(rows))
        return steps

    def earlier(self, steps: int) -> np.ndarray:
        """For each row, the one so many steps before it in its series, or -1."""
        order, earlier = np.concatenate(self.rows), np.full(len(self.times), -1)
        earlier[order[steps:]] = order[:-steps]
        return np.where(self.steps >= steps, earlier, -1)

    def ends(self, share: float, usable: np.ndarray) -> np.ndarray:
        """A mask of about that share of the usable rows, at the end of each series."""
        ends, owed = np.zeros(len(self.times), dtype=bool), 0.0
        for rows in (each[usable[each]] for each in self.rows):
            # Many short series would all round the same way.
            owed += share * len(rows)
            count = max(min(round(owed), len(rows) - 1), 0)
            ends[rows[len(rows) - count :]], owed = True, owed - count
        return ends

    def require(self, points: int, purpose: str) -> None:
        """Refuses series of which none has so many points."""
        if (longest := max(map(len, self.rows))) < points:
            which = "The longest series has" if len(self.rows) > 1 else "The series has"
            raise UserError(
                f"{which} {counted(longest, 'point')}, which is too few for {purpose}: it takes {points:,}."
            )


def series_of(
    columns: Mapping[str, Column], time: str | None, series: str | None, row_numbers: np.ndarray | None = None
) -> Series:
    """Series may interleave, but within each the times must rise. Messages name rows by `row_numbers`."""
    count = len(next(iter(columns.values())).values)
    clock = None if time is None else _column(columns, time, "time")
    parts = None if series is None else _column(columns, series, "series")
    if clock and clock.kind not in (Kind.NUMBER, Kind.ROW_NUMBER, Kind.DATE):
        found = f"text, such as {named(clock.labels[:2])}" if clock.labels else "yes and no"
        raise UserError(f"The time {time!r} must be numbers or dates, but it holds {found}.")
    times = clock.values if clock else np.arange(count, dtype=float)
    codes = parts.values if parts else np.zeros(count)
    placed = np.flatnonzero(~np.isnan(times + codes))
    if not placed.size:
        raise UserError(f"No row has a value in {named(each for each in (time, series) if each)}.")
    order = placed[np.argsort(codes[placed], kind="stable")]
    goes_on = np.diff(codes[order]) == 0
    if clock and (faults := np.flatnonzero(goes_on & (np.diff(times[order]) <= 0))).size:
        raise _disorder(clock, parts, order[faults[0] : faults[0] + 2], row_numbers)
    rows = sorted(np.split(order, np.flatnonzero(~goes_on) + 1), key=lambda each: each[0])
    return Series(times, tuple(rows), tuple(parts.cell(each[0]) if parts else "" for each in rows))


def _column(columns: Mapping[str, Column], name: str, role: str) -> Column:
    if name not in columns:
        raise UserError(f"There is no column {name!r} for the {role}. The columns are {named(columns, 20)}.")
    if (column := columns[name]).kind is Kind.EMPTY:
        raise UserError(f"The {role} {name!r} has no values.")
    if column.doubt:
        raise UserError(column.doubt)
    return column


def _disorder(
    clock: Column, parts: Column | None, pair: np.ndarray, row_numbers: np.ndarray | None
) -> UserError:
    before, after = map(clock.cell, pair)
    where = "" if row_numbers is None else " in rows {} and {}".format(*row_numbers[pair])
    where += f", in the series {parts.cell(pair[0])!r}" if parts else ""
    if np.ptp(clock.values[pair]) == 0:
        fault, cure = f"is repeated: it is {before} twice{where}", "Keep one row for each time"
    else:
        fault, cure = f"is not sorted: it goes back from {before} to {after}{where}", "Sort the rows by time"
    other = "" if parts else ", or name the column that tells several series apart (--series)"
    return UserError(f"The time {clock.name!r} {fault}. {cure}{other}.")
