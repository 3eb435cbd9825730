"""The one reader: from a file to a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.errors import UserError
from srcore.tables.limits import check_bytes, check_shape
from srcore.tables.reading.body import ends_in_sums, find_body
from srcore.tables.reading.cells import Cells
from srcore.tables.reading.columns import read_columns
from srcore.tables.reading.delimited import read_delimited
from srcore.tables.reading.grid import Grid
from srcore.tables.reading.header import find_header
from srcore.tables.reading.parquet import read_parquet
from srcore.tables.reading.workbooks import list_sheets, read_sheet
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
    table = _parse(found, asked, known)
    if keep_written:
        table = _with_written(table, found.cells)
    del found
    pa.default_memory_pool().release_unused()
    return table


def sheet_names(path: str | Path) -> tuple[str, ...]:
    """A workbook's sheets; none for any other file."""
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
    names, cells, notes = read_parquet(path)
    if not cells or not len(cells[0].text):
        raise UserError("The file has no rows of data.")
    return _Found(names, [""] * len(names), cells, np.arange(len(cells[0].text)) + 1, notes)


def _in_workbook(path: Path, asked: Reading, known: Mapping[str, Spelling]) -> _Found:
    grid, sheet, sheets = read_sheet(path, asked.sheet, known)
    found = _in_grid(grid, asked, known)
    if len(sheets) > 1 and not asked.sheet:
        found.notes.insert(0, f"Read the sheet {sheet!r}, one of {len(sheets)}.")
    return replace(found, taken=replace(found.taken, sheet=sheet), sheets=sheets)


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


def _parse(found: _Found, asked: Reading, known: Mapping[str, Spelling]) -> Table:
    def first(rows: int) -> tuple[list[Column], list[str]]:
        cells = [
            replace(column, text=column.text[:rows], stored=column.stored[:rows]) for column in found.cells
        ]
        return read_columns(
            found.names, found.units, cells, found.row_numbers, asked, found.taken.separator, known
        )

    numbers = found.row_numbers
    columns, notes = first(len(numbers))
    if found.taken.header_row is not None and ends_in_sums(columns):
        columns, notes = first(len(numbers) - 1)
        notes.insert(0, f"Skipped row {numbers[-1]} as totals: it is the sum of the rows above.")
        numbers = numbers[:-1]
    taken = replace(
        found.taken,
        decimal=asked.decimal or _commonest(column.decimal for column in columns),
        date_order=asked.date_order or _commonest(column.date_order for column in columns),
    )
    return Table(tuple(columns), numbers, taken, found.sheets, (*found.notes, *notes))


def _with_written(table: Table, cells: Sequence[Cells]) -> Table:
    texts = {column.position: column.text[: table.rows] for column in cells}
    columns = tuple(replace(column, written=texts.get(column.position)) for column in table.columns)
    return replace(table, columns=columns)


def _commonest(choices: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, choices))
    return max(counts, key=lambda choice: counts[choice], default=None)
