"""The one reader: from a file to a table. Each format's libraries load when a file needs them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.errors import UserError
from srcore.tables.limits import check_bytes, check_shape
from srcore.tables.phrases import counted
from srcore.tables.reading.body import ends_in_sums, find_body
from srcore.tables.reading.cells import Cells, rows_named
from srcore.tables.reading.columns import read_columns
from srcore.tables.reading.delimited import read_delimited
from srcore.tables.reading.error_bars import with_named_error_bars
from srcore.tables.reading.grid import Grid
from srcore.tables.reading.header import find_header
from srcore.tables.reading.placeholders import read_placeholders
from srcore.tables.table import Column, Reading, Spelling, Table

__all__ = ["Reading", "read_table", "sheet_names"]

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"
_PACKED = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!")


@dataclass(frozen=True, eq=False)
class _Found:
    """A table's cells, cut out of its file but not yet parsed."""

    names: Sequence[str | None]
    units: Sequence[str]
    cells: Sequence[Cells]
    row_numbers: np.ndarray
    notes: list[str]
    taken: Reading = Reading()
    sheets: tuple[str, ...] = ()
    hidden: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """The numbers of the rows that a sheet does not show."""

    def only(self, rows: np.ndarray) -> Self:
        cells = [replace(each, text=each.text.take(rows), stored=each.stored[rows]) for each in self.cells]
        return replace(self, cells=cells, row_numbers=self.row_numbers[rows])


def read_table(
    path: str | Path,
    reading: Reading | None = None,
    known: Mapping[str, Spelling] | None = None,
    keep_written: bool = False,
) -> Table:
    """Read a file, whose format is told from its content.

    `known` is for a file to predict from, and holds the spellings of the columns of the training file.
    They keep their kinds, and settle what this file leaves open.
    `keep_written` keeps each column's cells as text too, which takes about as much memory as the file.
    """
    path, asked, known = Path(path), reading or Reading(), known or {}
    start = _start(path)
    if start.startswith(_PACKED):
        raise UserError("The file is compressed. Unpack it first.")
    if start.startswith(_PARQUET):
        found = _in_parquet(path)
    else:
        found = (_in_workbook if start.startswith(_WORKBOOK) else _in_text)(path, asked, known)
    # Arrow keeps freed memory unless told, which doubles the peak.
    pa.default_memory_pool().release_unused()
    table = _parse(found, asked, known, keep_written)
    del found
    pa.default_memory_pool().release_unused()
    return table


def sheet_names(path: str | Path) -> tuple[str, ...]:
    """A workbook's sheets; none for any other file."""
    from srcore.tables.reading.workbooks import list_sheets

    return list_sheets(Path(path)) if _start(Path(path)).startswith(_WORKBOOK) else ()


def _start(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is a folder or a stream, not a file.")
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(8)
    except OSError as error:
        raise UserError(f"Cannot open {path}: {error.strerror}.") from None


def _in_parquet(path: Path) -> _Found:
    from srcore.tables.reading.parquet import read_parquet

    names, cells, notes = read_parquet(path)
    if not cells or not len(cells[0].text):
        raise UserError("The file has no rows of data.")
    return _Found(names, [""] * len(names), cells, np.arange(len(cells[0].text)) + 1, notes)


def _in_workbook(path: Path, asked: Reading, known: Mapping[str, Spelling]) -> _Found:
    from srcore.tables.reading.hidden_rows import hidden_rows
    from srcore.tables.reading.workbooks import read_sheet

    grid, sheet, sheets = read_sheet(path, asked.sheet, known)
    found = _in_grid(grid, asked, known)
    if len(sheets) > 1 and not asked.sheet:
        found.notes.insert(0, f"Read the sheet {sheet!r}, one of {len(sheets)}.")
    found = replace(found, taken=replace(found.taken, sheet=sheet), sheets=sheets)
    return _with_hidden(found, hidden_rows(path, sheet, len(grid.numbers)), asked.hidden_rows or "read")


def _with_hidden(found: _Found, is_hidden: np.ndarray | None, choice: str) -> _Found:
    if is_hidden is None:
        found.notes.append("Could not tell whether the sheet hides rows, so all were read.")
        return found
    if not len(hidden := found.row_numbers[is_hidden[found.row_numbers - 1]]):
        return found
    done, other = ("Skipped", "read") if choice == "skip" else ("Read", "skip")
    found.notes.append(
        f"{done} {counted(len(hidden), 'hidden row')} of the sheet's {len(found.row_numbers):,}: "
        f"{rows_named(hidden)}. You can {other} hidden rows instead (--hidden-rows)."
    )
    return replace(found, taken=replace(found.taken, hidden_rows=choice), hidden=hidden)


def _in_text(path: Path, asked: Reading, known: Mapping[str, Spelling]) -> _Found:
    grid, encoding = read_delimited(path, asked)
    pa.default_memory_pool().release_unused()
    found = _in_grid(grid, asked, known)
    if not asked.encoding and not encoding.startswith("utf"):
        found.notes.insert(0, f"Read the text as {encoding}. If letters look wrong, give the encoding.")
    return replace(found, taken=replace(found.taken, encoding=encoding))


def _in_grid(grid: Grid, asked: Reading, known: Mapping[str, Spelling]) -> _Found:
    header = find_header(grid, asked.header_row, known)
    body = find_body(grid, header, keep_empty=bool(known))
    check_shape(len(body.rows), header.width)
    numbers, notes = grid.numbers[body.rows], header.notes + body.notes
    names: list[str | None] = []
    units, cells = [], []
    for position in range(header.width):
        name = header.names[position] if header.names else None
        column = grid.column(position, body.rows, body.misaligned)
        filled = 1 if name else pc.sum(pc.not_equal(column.text, "")).as_py()
        # A remark beside the table would otherwise be the last column, and so the target.
        if name == "" and 0 < filled <= (len(numbers) + 2) / 5:
            notes.append(f"Skipped column {position + 1}, which has no name and hardly any values.")
        elif filled:
            names.append(name)
            units.append(header.units[position] if position < len(header.units) else "")
            cells.append(column)
    if not cells:
        raise UserError("The file has no columns of data.")
    header_row = 0 if header.row is None else int(grid.numbers[header.row])
    return _Found(names, units, cells, numbers, notes, Reading(grid.separator, header_row=header_row))


def _parse(found: _Found, asked: Reading, known: Mapping[str, Spelling], keep_written: bool) -> Table:
    def parsed(some: _Found) -> tuple[list[Column], list[str]]:
        return read_columns(
            some.names, some.units, some.cells, some.row_numbers, asked, some.taken.separator, known
        )

    columns, notes = parsed(found)
    totals = found.taken.header_row is not None and ends_in_sums(columns)
    if totals:
        found = _without_totals(found)
        columns, notes = parsed(found)
    if asked.hidden_rows == "skip" and len(found.hidden):
        found = found.only(np.flatnonzero(~np.isin(found.row_numbers, found.hidden)))
        if not len(found.row_numbers):
            raise UserError("Every row of data is hidden. Read the hidden rows too (--hidden-rows).")
        columns, notes = parsed(found)
        # Under a filter, a spreadsheet's totals count only the rows on show.
        if not totals and ends_in_sums(columns):
            found = _without_totals(found)
            columns, notes = parsed(found)
    columns, remarks, placeholders = read_placeholders(columns, found.row_numbers, asked.placeholders, known)
    columns = with_named_error_bars(columns)
    if keep_written:
        texts = {cells.position: cells.text for cells in found.cells}
        columns = [replace(column, written=texts.get(column.position)) for column in columns]
    taken = replace(
        found.taken,
        decimal=asked.decimal or _commonest(column.decimal for column in columns),
        date_order=asked.date_order or _commonest(column.date_order for column in columns),
        placeholders=placeholders,
    )
    return Table(tuple(columns), found.row_numbers, taken, found.sheets, (*found.notes, *notes, *remarks))


def _without_totals(found: _Found) -> _Found:
    found.notes.append(f"Skipped row {found.row_numbers[-1]} as totals: it is the sum of the rows above.")
    return found.only(np.arange(len(found.row_numbers) - 1))


def _commonest(choices: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, choices))
    return max(counts, key=lambda choice: counts[choice], default=None)
