"""From a sheet of an xlsx, xls or ods workbook to a grid."""

import datetime
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from srcore.errors import UserError
from srcore.tables.limits import HEAD_ROWS, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, check_bytes, check_shape
from srcore.tables.reading.cells import Look, look
from srcore.tables.reading.grid import ROWS, Grid
from srcore.tables.reading.preamble import preamble_length

_ENOUGH_VALUES = 30
"""A sheet with this many numbers is taken for data, not for a cover page."""


def list_sheets(path: Path) -> tuple[str, ...]:
    with _opened(path) as workbook:
        return _sheets(workbook)


def read_sheet(path: Path, wanted: str | None, names: Collection[str]) -> tuple[Grid, str, tuple[str, ...]]:
    """A sheet's cells, its name, and all sheets' names. `names` are columns that the caller looks for."""
    with _opened(path) as workbook:
        sheets = _sheets(workbook)
        sheet = _likeliest(workbook, names) if wanted is None else _load(workbook, _named(wanted, sheets))
        if not sheet.height:
            raise UserError(f"The sheet {sheet.name!r} is empty.")
        return _grid(sheet), sheet.name, sheets


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with path.open("rb") as file:
            if file.read(2) == b"PK":
                with zipfile.ZipFile(file) as archive:
                    size = sum(member.file_size for member in archive.infolist())
                    check_bytes(size, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
                    # The sizes are only claims, which calamine does not check.
                    if archive.testzip():
                        raise zipfile.BadZipFile
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as workbook:
                yield workbook
    except PasswordError:
        raise UserError("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        if "limit exceeded" in str(error):
            raise UserError(
                f"A sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                "Delete stray cells far from the table, or save it as CSV."
            ) from None
        raise UserError(
            "The file is damaged, or is an archive or document rather than a workbook. "
            "Unpack it, or save it again as xlsx or CSV."
        ) from None


def _sheets(workbook: CalamineWorkbook) -> tuple[str, ...]:
    """Worksheets, hidden ones last."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return tuple(sheet.name for sheet in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible))


def _named(wanted: str, sheets: tuple[str, ...]) -> str:
    if wanted in sheets:
        return wanted
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise UserError(f"There is no sheet named {wanted!r}. The sheets are {', '.join(map(repr, sheets))}.")


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    check_shape(sheet.height, sheet.width, MAX_SHEET_CELLS)
    return sheet


def _likeliest(workbook: CalamineWorkbook, names: Collection[str]) -> CalamineSheet:
    """The first sheet that has the names, or enough values; failing that, the one with the most."""
    best, best_merit = None, (0, 0, 0)
    for name in _sheets(workbook):
        sheet = _load(workbook, name)
        cells = [_text(cell).strip() for row in sheet.to_python(nrows=HEAD_ROWS // 5) for cell in row]
        found = len(set(names) & set(cells))
        values = sum(look(cell) is Look.VALUE for cell in cells)
        if values >= _ENOUGH_VALUES and found >= len(names) - 1:
            return sheet
        if (merit := (found, values, sheet.height)) > best_merit:
            best, best_merit = sheet, merit
    if best is None:
        raise UserError("The workbook is empty.")
    return best


def _grid(sheet: CalamineSheet) -> Grid:
    batches, stored, number = [], [], 1
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    while batch := list(islice(rows, 1 + 200_000 // sheet.width)):
        text = pa.array([[_text(cell) for cell in row] for row in batch], ROWS)
        batches.append((text, np.arange(number, number + len(batch))))
        stored.append(np.array([type(cell) in (int, float) for row in batch for cell in row]))
        number += len(batch)
    grid = Grid.of(batches)
    width = int(grid.lengths[0])
    first_column = (sheet.end or (0, 0))[1] + 1 - width
    source = _merged_sources(sheet, len(grid.lengths), width, first_column)
    return replace(
        grid,
        cells=grid.cells.take(source),
        stored=np.concatenate(stored)[source],
        first_column=first_column,
        preamble=preamble_length(("\t".join(grid.row(row)) for row in range(len(grid.lengths))), "\t"),
    )


def _merged_sources(sheet: CalamineSheet, height: int, width: int, first_column: int) -> np.ndarray:
    """For each cell, the cell that holds its value: one that is merged over rows holds for them all."""
    source = np.arange(height * width).reshape(height, width)
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if top < height and 0 <= left - first_column < width:
                source[top : bottom + 1, left - first_column] = source[top, left - first_column]
    return source.ravel()


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(cell, CellError):
        return "#N/A"
    return str(cell)
