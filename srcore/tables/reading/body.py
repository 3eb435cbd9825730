"""Which rows under a header are data: not comments, repeated headers, totals, footers or a second table."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from srcore.errors import UserError
from srcore.tables.reading.cells import NO_NUMBER, Look, flags, is_quantity, look, matches, quote, rows_named
from srcore.tables.reading.grid import Grid
from srcore.tables.reading.header import Header
from srcore.tables.table import Column

_TOTAL = r"(grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|somme|suma|soma|итого|合计|合計"
_STATISTIC = r"mean|average|avg|median|mittelwert|moyenne|std\.? ?(dev)?\.?|stdev|standard deviation"
_SUMMARY = re.compile(rf"({_TOTAL}|{_STATISTIC})\s?(\(.*\))?:?", re.IGNORECASE)
_ALSO_SUMMARY = re.compile(r"(min|max|minimum|maximum|count|n|sd|se):?", re.IGNORECASE)
_FOOTER_ROWS = 50


@dataclass(frozen=True, eq=False)
class Body:
    rows: np.ndarray
    """Grid rows."""
    misaligned: np.ndarray
    """For each, whether its cells cannot be matched with the columns."""
    notes: list[str]


def find_body(grid: Grid, header: Header, keep_empty: bool) -> Body:
    """`keep_empty` keeps rows without values among the data, since each needs a line of output."""
    rows = header.start + np.flatnonzero(grid.reach[header.start :])
    skipped: dict[str, list[int]] = defaultdict(list)
    end = len(grid.lengths)
    for row in rows[_suspects(grid, header, rows)]:
        if _begins_second_table(grid, header, row) and rows[0] < row < rows[-1]:
            skipped["another table"] = rows[rows >= row].tolist()
            end = int(row)
            break
        if reason := _not_data(grid, header, row):
            skipped[reason].append(row)
    rows = np.setdiff1d(
        rows[rows < end], [row for some in skipped.values() for row in some], assume_unique=True
    )
    if count := _footer_length(grid, header, rows, keep_empty):
        skipped["totals or a footer"] = rows[-count:].tolist()
        rows = rows[:-count]
    if not len(rows):
        raise UserError("The file has names but no rows of data under them.")
    if keep_empty and grid.separator:
        empty = np.flatnonzero((grid.reach == 0) & (np.maximum(grid.lengths, 1) == header.width))
        rows = np.union1d(rows, empty[(empty >= header.start) & (empty < rows[-1])])

    notes = [
        f"Skipped {rows_named(grid.numbers[some])} as {reason}, beginning "
        f"{quote(' '.join(filter(None, grid.row(some[0]))))}."
        for reason, some in skipped.items()
    ]
    short = grid.lengths[rows] < header.width
    misaligned = (grid.reach[rows] > header.width) | (short & (grid.separator == " "))
    if misaligned.any():
        problem = (
            f"The cells of {rows_named(grid.numbers[rows[misaligned]])} do not fit the {header.width} columns"
        )
        if misaligned.sum() > max(1, len(rows) / 5) or misaligned.all():
            raise UserError(
                f"{problem}. If numbers or texts hold the separator, save the file with another one; "
                "otherwise choose the separator and the header row (--separator, --header-row)."
            )
        notes.append(f"{problem}, and count as missing.")
    if (short := short & ~misaligned).any():
        notes.append(
            f"There are too few cells in {rows_named(grid.numbers[rows[short]])}; the last count as missing."
        )
    return Body(rows, misaligned, notes)


def ends_in_sums(columns: Sequence[Column]) -> bool:
    """Whether the last row adds up the others, whatever it is labelled."""
    summed = 0
    for column in columns:
        above, last = column.values[:-1], column.values[-1]
        if not column.is_numeric or np.isnan(last):
            continue
        with np.errstate(over="ignore", invalid="ignore"):
            if not np.isclose(np.nansum(above), last, rtol=1e-6, atol=0):
                return False
        summed += int(np.count_nonzero(np.nan_to_num(above)) >= 3)
    return summed >= 2 or (summed == 1 and any(np.isnan(column.values[-1]) for column in columns))


def _suspects(grid: Grid, header: Header, rows: np.ndarray) -> np.ndarray:
    """The few rows worth a look in Python."""
    first = grid.column(0, rows).text
    suspects = matches(first, r"#.*|//.*|sub-? ?total.*") | (grid.lengths[rows] == 1) & (header.width > 1)
    probe = header.typed[0] if header.typed else 0
    text = grid.column(probe, rows).text
    if header.typed:
        suspects |= ~matches(text, rf"[^a-z]*\d.*|{NO_NUMBER}")
    if probe < len(header.names):
        suspects |= flags(pc.equal(text, header.names[probe]))
    return suspects


def _typed_looks(cells: list[str], header: Header) -> list[Look]:
    typed = [cells[position] for position in header.typed if position < len(cells)]
    return [Look.VALUE if is_quantity(cell) else look(cell) for cell in typed]


def _repeats(cells: list[str], grid: Grid, header: Header) -> bool:
    return header.row is not None and cells in map(grid.row, range(header.row, header.start))


def _begins_second_table(grid: Grid, header: Header, row: int) -> bool:
    """Other names after a blank line or a title."""
    if grid.reach[row - 1] > (header.width > 1):
        return False
    cells = grid.row(row)
    words = {cell for cell in cells if look(cell) is Look.WORD}
    looks = _typed_looks(cells, header)
    named = (
        len(words) >= 2 and Look.WORD in looks and Look.VALUE not in looks and not cells[0].startswith("#")
    )
    return (
        named and (len(cells) == header.width or grid.separator != " ") and not _repeats(cells, grid, header)
    )


def _not_data(grid: Grid, header: Header, row: int) -> str | None:
    cells = grid.row(row)
    looks = _typed_looks(cells, header)
    if _repeats(cells, grid, header):
        return "a repeated header"
    if cells[0].startswith(("#", "//")) and look(cells[0]) is Look.WORD:
        if 0 in header.typed or len(cells) < header.width or (looks and Look.VALUE not in looks):
            return "a comment"
    elif len(cells) == 1 < header.width and look(cells[0]) is Look.WORD:
        return "a comment"
    labels = [cells[position] for position in header.typed[:1] if position < len(cells)]
    if any(map(_SUMMARY.fullmatch, labels)) or re.match("sub-? ?total", cells[0], re.IGNORECASE):
        return "totals"
    return None


def _footer_length(grid: Grid, header: Header, rows: np.ndarray, keep_empty: bool) -> int:
    """How many of the last rows are remarks or labelled summaries."""
    length, is_sure = 0, False
    for back, row in enumerate(rows[:0:-1][:_FOOTER_ROWS], 1):
        cells = grid.row(row)
        filled = [position for position, cell in enumerate(cells) if cell]
        label, looks = cells[filled[0]], _typed_looks(cells, header)
        after_gap = grid.reach[row - 1] == 0
        is_remark = look(label) is Look.WORD and Look.VALUE not in looks and bool(header.typed)
        if _SUMMARY.fullmatch(label):
            # A label that other rows carry too is a category.
            if flags(pc.equal(grid.column(filled[0], rows).text, label)).sum() > 1:
                break
            is_sure = True
        elif _ALSO_SUMMARY.fullmatch(label):
            is_sure = is_sure or after_gap or filled[0] in header.typed
        elif is_remark:
            lone = len(filled) == 1 < header.width and (filled[0] in header.typed or len(label.split()) > 2)
            is_sure = after_gap or (lone and not keep_empty) or len(cells) != header.width
        elif grid.separator == " " and len(cells) != header.width and look(label) is Look.WORD:
            is_sure = True
        else:
            break
        length = back if is_sure else length
    return length
