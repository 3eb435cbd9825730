"""Where a table begins: its names, its units and its first row of data."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from srcore.errors import UserError
from srcore.tables.headings import UNIT
from srcore.tables.limits import HEAD_ROWS
from srcore.tables.reading.cells import Look, is_quantity, look, quote, rows_named
from srcore.tables.reading.grid import Grid
from srcore.tables.reading.separators import table_width

_UNIT = re.compile(rf"\[.*\]|\(.*\)|:?-+:?|{UNIT}")
_COMMENT = re.compile(r"^(#+|//|%)\s*(?=[^\W\d])")
_YEARS = range(1800, 2200)
_LAST_OF_PREAMBLE = 20
"""Comments may stand between the names and the data."""


@dataclass(frozen=True)
class Header:
    row: int | None
    """The grid row that holds the names."""
    names: list[str]
    units: list[str]
    start: int
    """The first grid row that may hold data."""
    width: int
    typed: list[int]
    """The positions of the columns that hold numbers or dates."""
    notes: list[str]


class _Head:
    """The first rows that are not blank, and which columns they fill."""

    def __init__(self, grid: Grid, first: int) -> None:
        self.index = first + np.flatnonzero(grid.reach[first:])[: 2 * HEAD_ROWS]
        self.index = self.index[: max(20, int(np.searchsorted(np.cumsum(grid.lengths[self.index]), 30_000)))]
        self.numbers = grid.numbers[self.index]
        self.spaced = grid.separator == " "
        self.rows = [grid.row(index) for index in self.index]
        self.width = table_width(self.rows)
        self.fits = np.array([len(row) == self.width or not self.spaced for row in self.rows], bool)
        looks = np.zeros((len(self.rows), self.width), int)
        for at, row in enumerate(self.rows):
            looks[at, : len(row)] = [look(cell).value for cell in row[: self.width]]
        self.filled = looks != Look.BLANK.value
        self.values = looks == Look.VALUE.value
        self.words = looks == Look.WORD.value
        # `12 kg` is a value among its like, but a name above plain numbers.
        quantities = np.zeros_like(self.words)
        for at, column in np.argwhere(self.words):
            quantities[at, column] = is_quantity(self.rows[at][column])
        quantities &= quantities.sum(axis=0) > self.values.sum(axis=0)
        self.values |= quantities
        self.words &= ~quantities

        body = np.flatnonzero([len(row) == self.width for row in self.rows] & self.values.any(axis=1))
        body = body[len(body) // 2 :]
        self.typed = self.values[body].sum(axis=0) > self.words[body].sum(axis=0)
        self.used = self.filled[body].any(axis=0) if len(body) else self.filled.any(axis=0)

    def first_data(self) -> int | None:
        """Where rows with values, and no words in their place, begin to follow one another."""
        data = self.fits & self.values[:, self.typed].any(axis=1) & ~self.words[:, self.typed].any(axis=1)
        full = data & (self.filled[:, self.used].mean(axis=1) > 0.5)
        steady = full & np.append(data[1:], True) & np.append(data[2:], [True, True])[: len(data)]
        return next((int(rows.argmax()) for rows in (steady, data) if rows.any()), None)

    def names_in(self, at: int) -> int:
        """How many columns a row would name; 0 if it is data or a title."""
        filled = np.flatnonzero(self.filled[at] & self.used)
        if not self.fits[at] or (self.typed.any() and not self.words[at, self.typed].any()):
            return 0
        if self.used.sum() > 1 and list(filled) == [self.used.argmax()]:
            return 0
        count = len({self.rows[at][column] for column in np.flatnonzero(self.words[at] & self.used)})
        return count if 2 * len(filled) >= self.used.sum() else 0

    def is_units(self, at: int) -> bool:
        cells = [cell for cell in self.rows[at] if cell]
        if self.values[at].sum() > cells.count("1") or set(cells) == {"1"}:
            return False
        if "1" in cells and not self.words[at, self.typed].any():
            return False
        return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells)

    def follows(self, at: int) -> bool:
        return 0 < at < len(self.rows) and self.numbers[at] == self.numbers[at - 1] + 1

    def is_numbered_header(self, at: int) -> bool:
        """Years, or evenly spaced whole numbers, above columns that hold nothing like them."""
        columns = np.flatnonzero(self.values[at])
        below = [row for row in self.rows[at + 1 : at + 30] if len(row) >= self.width]
        if len(below) < 2 or not all(self.rows[at][column].isdecimal() for column in columns):
            return False
        labels = [float(self.rows[at][column]) for column in columns]
        steps = set(np.diff(labels))
        years = all(label in _YEARS for label in labels) and 0 not in steps
        if not years and not (len(labels) >= 3 and len(steps) == 1 and 0 not in steps):
            return False
        for column, label in zip(columns, labels, strict=True):
            whole = [float(row[column]) for row in below if row[column].isdecimal()]
            if 2 * len(whole) > len(below):
                spread = max(whole) - min(whole)
                if min(whole) - spread <= label <= max(whole) + spread:
                    return False
        return True


def find_header(grid: Grid, header_row: int | None, known: Collection[str]) -> Header:
    """`header_row` is the user's choice, and `known` are names that the header is likely to hold."""
    if header_row and not grid.reach[grid.numbers == header_row].any():
        raise UserError(f"Row {header_row} is empty, so it cannot be the header row.")
    if not grid.reach.any():
        raise UserError("The file is empty.")
    head = _Head(grid, int(np.searchsorted(grid.numbers, header_row or grid.preamble - _LAST_OF_PREAMBLE)))
    at = (0 if header_row else None) if header_row is not None else _names_row(head, known)
    typed = np.flatnonzero(head.typed).tolist()
    if at is None:
        first = _first_unnamed_row(head, checked=header_row is None)
        notes = [
            *_skipped(grid, head.index[first]),
            "There is no header, so the columns are named x1, x2, ... and y.",
        ]
        return Header(None, [], [], head.index[first], head.width, typed, notes)

    names, notes = list(head.rows[at]), [] if header_row else _skipped(grid, head.index[at])
    names[0] = _COMMENT.sub("", names[0]) if names[0].startswith(("# ", "// ")) or head.spaced else names[0]
    if len(names) == head.width - 1 and _has_row_names(head, at + 1):
        names.insert(0, "")
    if head.spaced and len(names) != head.width:
        raise _mismatch(head, at)
    if head.follows(at) and head.filled[at - 1].sum() > 1:
        # A name in a cell that is merged over two header rows stands in the upper one.
        names = [
            name or above for name, above in zip(names, head.rows[at - 1] + [""] * len(names), strict=False)
        ]
    if head.values[at].any():
        notes.append(f"Took row {head.numbers[at]} as the header, although it holds numbers.")
    units: list[str] = []
    end = _header_end(head, at, bool(known))
    if end > at:
        units = [unit.strip("[]()") if unit.strip("[]():-=") else "" for unit in head.rows[at + 1]]
        notes.append(f"Took {rows_named(head.numbers[at + 1 : end + 1])} as units, not as data.")
    return Header(head.index[at], names, units, head.index[end] + 1, len(names), typed, notes)


def _names_row(head: _Head, known: Collection[str]) -> int | None:
    found = [
        len(set(known) & set(row)) if fits else 0 for row, fits in zip(head.rows, head.fits, strict=True)
    ]
    if 2 * max(found) > len(known) and not head.values[best := found.index(max(found))].all():
        return best
    first = head.first_data()
    if first is None:
        return int(head.filled.sum(axis=1).argmax())
    counts = [head.names_in(at) for at in range(first)]
    if not any(counts):
        if head.is_numbered_header(first):
            return first
        if first and len(head.rows[first - 1]) == head.width - 1 > 0 and _has_row_names(head, first):
            return first - 1
        # Pairs of a setting and its value can pass for data, until a blank line and the real header.
        later = range(first + 1, min(len(head.rows) - 1, HEAD_ROWS))
        return next((at for at in later if not head.follows(at) and head.names_in(at) >= 2), None)
    at = max(range(first), key=lambda at: (not head.values[at, head.typed].any(), counts[at], at))
    while (higher := _higher_names(head, counts, at)) is not None:
        at = higher
    return at


def _higher_names(head: _Head, counts: list[int], at: int) -> int | None:
    """The row of names, if this one is only their units, a repeat, or words amid the data."""
    if (earliest := head.rows.index(head.rows[at])) < at:
        return earliest
    above = at - 1
    while head.follows(above + 1) and head.values[above, head.typed].all() and head.values[above, 0]:
        above -= 1
    if not head.follows(above + 1) or not counts[above] or head.rows[above][0].startswith("#"):
        return None
    if above < at - 1:
        return above if counts[above] >= counts[at] else None
    if head.is_units(at):
        return above if head.filled[above].sum() >= head.filled[at].sum() - 1 else None
    # With two columns, the upper row is more likely a setting and its value.
    return above if counts[above] >= max(3, counts[at]) and not head.spaced else None


def _header_end(head: _Head, at: int, predicting: bool) -> int:
    """The last of the rows under the names that hold units, a rule, or more words about each column."""
    while at + 2 < len(head.rows) and head.typed.any() and head.fits[at + 1]:
        words = head.words[at + 1, head.typed].sum()
        is_rule = all(set(cell) <= set("-:=") for cell in head.rows[at + 1])
        is_wordy = words >= 2 and not head.values[at + 1].any() and not predicting
        if not (is_rule or is_wordy or (words and head.is_units(at + 1))):
            break
        at += 1
    return at


def _has_row_names(head: _Head, first: int) -> bool:
    """R writes a label before each row and no name above it."""
    labels = [row[0] for row in head.rows[first:]]
    counted = head.spaced and labels == [str(number + 1) for number in range(len(labels))]
    return counted or (not head.typed[0] and len(set(labels)) == len(labels))


def _first_unnamed_row(head: _Head, checked: bool) -> int:
    """Titles and comments aside, a file without a header begins with its data."""
    candidates = head.fits & head.values[:, head.typed].any(axis=1)
    first = head.first_data() or 0
    while first and candidates[first - 1] and not head.rows[first - 1][0].startswith("#"):
        first -= 1
    above = head.rows[first - 1] if head.follows(first) else []
    if checked and not head.spaced and 1 < len(above) < head.width and all(above) and above[0][0] != "#":
        raise _mismatch(head, first - 1)
    return first


def _mismatch(head: _Head, at: int) -> UserError:
    return UserError(
        f"Row {head.numbers[at]} has {len(head.rows[at])} names but the rows below have {head.width} cells. "
        "If numbers or names hold the separator, save the file with another one. "
        "If the row is a title, choose no header (--header-row 0)."
    )


def _skipped(grid: Grid, first: int) -> list[str]:
    rows = np.flatnonzero(grid.reach[:first])
    if not len(rows):
        return []
    start = quote(" ".join(filter(None, grid.row(rows[0]))))
    return [f"Skipped {rows_named(grid.numbers[rows])} above the table, beginning {start}."]
