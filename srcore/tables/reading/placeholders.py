"""Numbers such as -999, which instruments and archives write where they have no value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from srcore.tables.phrases import listed
from srcore.tables.reading.cells import rows_named
from srcore.tables.table import Column, Kind, Spelling

_USUAL: tuple[float, ...] = (-999.0, -9999.0, -99999.0, -999.9, -999.99, -9999.9, -999.25)
_SAMPLE = 10_000


def read_placeholders(
    columns: Sequence[Column], row_numbers: np.ndarray, asked: str | None, known: Mapping[str, Spelling]
) -> tuple[list[Column], list[str], str | None]:
    """The columns without their placeholders, notes, and the choice taken if any column holds one."""
    cleared, notes, taken = [], list[str](), None
    for column in columns:
        if column.kind is not Kind.NUMBER or column.clock:
            cleared.append(column)
            continue
        usual = np.isin(column.values, _USUAL)
        others = column.values[~usual & ~np.isnan(column.values)]
        if asked:
            meant = _USUAL if asked == "missing" else ()
        else:
            meant = known[column.name].placeholders if column.name in known else _far_from(others)
        missing, remarks = np.isin(column.values, meant), []
        if missing.any():
            taken = "missing"
            remarks.append(
                f"{_where(column, missing, row_numbers)}, which counts as missing. "
                "If it is a real value, keep placeholders as numbers (--placeholders)."
            )
        if (kept := usual & ~missing & (column.values < others.min(initial=np.inf))).any():
            taken = taken or "keep"
            remarks.append(
                f"{_where(column, kept, row_numbers)}, which stays a number. "
                "If it means no value, count placeholders as missing (--placeholders)."
            )
        values = np.where(missing, np.nan, column.values) if missing.any() else column.values
        found = tuple(np.unique(column.values[missing]).tolist())
        column = replace(column, values=values, notes=(*column.notes, *remarks))
        cleared.append(replace(column, placeholders=meant, found_placeholders=found))
        notes += remarks
    return cleared, notes, taken and (asked or taken)


def _far_from(others: np.ndarray) -> tuple[float, ...]:
    """Those beyond the other values by half their own size, and by more than the values' own spacing."""
    if not len(others):
        return _USUAL
    low, high = float(others.min()), float(others.max())
    distinct = len(np.unique(others[:: 1 + len(others) // _SAMPLE]))
    spacing = (high - low) / max(distinct - 1, 1)
    return tuple(each for each in _USUAL if max(low - each, each - high) > max(-each / 2, 2 * spacing))


def _where(column: Column, rows: np.ndarray, row_numbers: np.ndarray) -> str:
    values = listed(f"{value:g}" for value in np.unique(column.values[rows]))
    return f"{column.name!r} is {values} in {rows_named(row_numbers[rows])}"
