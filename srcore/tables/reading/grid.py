"""A file's rows of text cells, before anything is known of headers or kinds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.reading.cells import Cells, flags

ROWS = pa.large_list(pa.large_string())
_PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff\x1a"


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows may differ in length, and blank rows are kept."""

    cells: pa.Array
    """All cells, row after row, trimmed."""
    lengths: np.ndarray
    numbers: np.ndarray
    """The line or sheet row on which each row begins."""
    stored: np.ndarray | None = None
    """For a sheet, which cells hold a number as a number."""
    separator: str | None = None
    first_column: int = 0
    """How many empty columns of a sheet lie to the left of the cells."""
    preamble: int = 0
    """How many lines or sheet rows come before the table, by the look of their text."""

    @classmethod
    def of(cls, batches: Iterable[tuple[pa.Array, np.ndarray]], separator: str | None = None) -> Self:
        """From batches of rows, each with its row numbers."""
        cells, lengths, numbers = [], [], []
        for rows, row_numbers in batches:
            cells.append(pc.utf8_trim(rows.flatten(), _PADDING))
            lengths.append(rows.value_lengths().to_numpy())
            numbers.append(row_numbers)
        return cls(pa.concat_arrays(cells), np.concatenate(lengths), np.concatenate(numbers), None, separator)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def reach(self) -> np.ndarray:
        """Each row's length without its trailing blank cells; 0 for a blank row."""
        filled = flags(pc.not_equal(self.cells, ""))
        reach = self.lengths.copy()
        rows = np.flatnonzero(reach)
        while len(rows):
            rows = rows[~filled[self.starts[rows] + reach[rows] - 1]]
            reach[rows] -= 1
            rows = rows[reach[rows] > 0]
        return reach

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.lengths[index]).to_pylist()

    def column(self, position: int, rows: np.ndarray, blanked: np.ndarray | bool = False) -> Cells:
        absent = (self.lengths[rows] <= position) | blanked
        at = np.where(absent, 0, self.starts[rows] + position)
        text = self.cells.take(pa.array(at, mask=absent)).fill_null("")
        stored = np.zeros(len(rows), bool) if self.stored is None else self.stored[at] & ~absent
        return Cells(text, stored, self.first_column + position)
