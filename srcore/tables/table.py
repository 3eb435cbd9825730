"""A file's columns as they stand in it, and how they were read."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from srcore.errors import UserError

if TYPE_CHECKING:
    import pyarrow as pa

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": " ", "pipe": "|"}
DECIMALS = {"point": ".", "comma": ","}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
HIDDEN_ROWS = {"read": "read them", "skip": "skip them"}
PLACEHOLDERS = {"missing": "are missing", "keep": "are numbers"}
FRACTION = "fraction"
"""The unit of percentages. `12%` is 0.12, as it is inside a spreadsheet."""


@dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves a choice to the reader."""

    separator: str | None = None
    """One character. A space stands for any run of spaces and tabs."""
    decimal: str | None = None
    header_row: int | None = None
    """The line or sheet row that holds the names, counting from 1; 0 when there are no names."""
    sheet: str | None = None
    """A sheet's name, or else its position from 1."""
    date_order: str | None = None
    encoding: str | None = None
    hidden_rows: str | None = None
    placeholders: str | None = None
    """What numbers such as -999 are taken for."""

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise UserError(f"The separator must be one character, or one of: {', '.join(SEPARATORS)}.")
        if self.decimal not in (None, *DECIMALS.values()):
            raise UserError("The decimal mark must be a point or a comma.")
        if self.header_row is not None and self.header_row < 0:
            raise UserError("The header row counts from 1; give 0 for a file without a header.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise UserError(f"The date order must be one of: {', '.join(DATE_ORDERS)}.")
        if self.hidden_rows not in (None, *HIDDEN_ROWS):
            raise UserError(f"For hidden rows, choose one of: {', '.join(HIDDEN_ROWS)}.")
        if self.placeholders not in (None, *PLACEHOLDERS):
            raise UserError(f"For placeholders, choose one of: {', '.join(PLACEHOLDERS)}.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        return cls(**document)


class Kind(StrEnum):
    """What a column holds, and so what its values mean."""

    NUMBER = "numeric"
    ROW_NUMBER = "row number"
    """Numbers that only count the rows."""
    BOOLEAN = "boolean"
    """1 for true or yes, 0 for false or no."""
    DATE = "date"
    """Seconds since 1970-01-01, in UTC where the file gives a time zone."""
    CATEGORY = "category"
    """Text with few values. A value is a position in the column's labels."""
    TEXT = "text"
    """Free text. A value is a position in the column's labels."""
    EMPTY = "empty"
    """A name with no values under it."""


@dataclass(frozen=True)
class Spelling:
    """How a column was written: what a second, perhaps much shorter, file cannot show by itself."""

    kind: Kind
    decimal: str | None = None
    date_order: str | None = None
    unit: str = ""
    clock: bool = False
    placeholders: tuple[float, ...] = ()
    found_placeholders: tuple[float, ...] = ()
    na_is_label: bool = False
    stopwatch: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        numbers = {key: tuple(document.get(key, ())) for key in ("placeholders", "found_placeholders")}
        return cls(**{**document, "kind": Kind(document["kind"]), **numbers})


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    """Never blank, and unique in its table."""
    kind: Kind
    values: np.ndarray
    """One float64 a row: finite, or NaN where there is no value."""
    labels: tuple[str, ...] = ()
    """The distinct texts of a category or of free text."""
    unit: str = ""
    """From a units row, or a sign such as % or € that the cells carry."""
    decimal: str | None = None
    date_order: str | None = None
    doubt: str | None = None
    """Why the values cannot be trusted as they were read. Whoever uses the column raises it."""
    words: tuple[str, ...] = ()
    """How a boolean column mostly spells false and true, such as `No` and `Yes`."""
    clock: bool = False
    """Whether the cells are times such as 1:30. The values count seconds, where a spreadsheet counts days."""
    stopwatch: bool = False
    """Whether 1:30 is minutes and seconds, and not hours and minutes."""
    position: int | None = None
    """Where a spreadsheet shows the column, with 0 for A. None for one that the file does not hold."""
    written: "pa.Array | None" = None
    """Each row's cell as the file has it, if the reader was asked to keep that."""
    placeholders: tuple[float, ...] = ()
    """Numbers such as -999 that mean no value in this column, whether or not it holds them."""
    found_placeholders: tuple[float, ...] = ()
    """Those of them that it held."""
    error_of: str | None = None
    """For error bars, the column whose values they belong to."""
    notes: tuple[str, ...] = ()
    """Those of its table's notes that are about its values."""

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def is_numeric(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.ROW_NUMBER)

    @property
    def spelling(self) -> Spelling:
        na_is_label = any(label.upper() == "NA" for label in self.labels)
        return Spelling(
            self.kind,
            self.decimal,
            self.date_order,
            self.unit,
            self.clock,
            self.placeholders,
            self.found_placeholders,
            na_is_label,
            self.stopwatch,
        )

    def cell(self, row: int) -> str:
        """One value as text, for people."""
        value = float(self.values[row])
        if np.isnan(value):
            return ""
        if self.kind in (Kind.CATEGORY, Kind.TEXT):
            return self.labels[int(value)]
        if self.kind is Kind.BOOLEAN:
            return "true" if value else "false"
        if self.kind is Kind.DATE:
            return date_text(value)
        return repr(value).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    row_numbers: np.ndarray
    """The line or sheet row on which each row stands in the file, counting from 1."""
    reading: Reading = Reading()
    """The reading that was taken. A choice that does not arise for this file is None."""
    sheets: tuple[str, ...] = ()
    """A workbook's sheets."""
    notes: tuple[str, ...] = ()
    """What the user should know: choices made, lines skipped, cells not understood."""

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def notes_for(self, names: Collection[str]) -> tuple[str, ...]:
        """For one who uses only these columns."""
        idle = {note for column in self.columns if column.name not in names for note in column.notes}
        return tuple(note for note in self.notes if note not in idle)

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        shown = ", ".join(map(repr, self.names[:20])) + (", ..." if len(self.columns) > 20 else "")
        raise UserError(f"There is no column named {name!r}. The columns are {shown}.")


def date_text(seconds: float) -> str:
    moment = str(np.datetime64(round(seconds * 1000), "ms")).replace("T", " ")
    return moment.removesuffix(".000").removesuffix(" 00:00:00")


def date_seconds(text: str) -> float:
    """Of ISO text, which is in UTC unless it has a zone. Raises `ValueError`."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
