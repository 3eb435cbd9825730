"""What a single cell looks like, and how notes speak of cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_LABEL = r"|\?|n/?a|n\.a\.|nan|nat|null|<na>|\\n|#[^\s!?]+[!?]|#n/?a|#nv|#n/d|##+|err:\d+"
"""Marks a missing value in any column."""
NO_NUMBER = NO_LABEL + r"|[-–—.]+|\?+|none|nil|missing|n\.?d\.?|-nan"
"""Marks a missing value among numbers and dates; among texts, `None` or `-` can be a category."""
PLUS_MINUS = r"±|\+/[-−]|\+-"
_REAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
COMPLEX = rf"\(?[-+]?{_REAL} ?[-+] ?(?:{_REAL})?\*?(?:[ij]|im)\)?"

_COMPOUND = re.compile(
    rf"{COMPLEX}|\(?[-+−]?{_REAL} ?(?:{PLUS_MINUS}) ?{_REAL}"
    r"(?:\)(?:e[-+]?\d+)?)?(?: ?[^\d\s,;|]{1,6}[23]?)?",
    re.IGNORECASE,
)
_NO_NUMBER = re.compile(NO_NUMBER, re.IGNORECASE)
_VALUE = re.compile(
    r"""[-+−–(]? (?:R?[$€£¥₹]\s?)? [-−]?
        (?: \d{1,3} (?:[.,'’\s]\d{2,3})* [.,'’\s]\d{3} (?:[.,]\d+)? | \d+ (?:[.,]\d+|\.)? | [.,]\d+ )
        (?:[ed][-+−]?\d+)? (?:\s?[%$€£¥₹])? [-)]?
      | \d{1,4} (?: [-/.]\d\d?[-/.] | [-/.\ ][^\W\d]{3,9}[-/.\ ] ) \d{1,4}
        (?: [T\ ]\d\d?:\d\d (?::\d\d (?:\.\d+)?)? \ ? (?:[ap]m|z|utc|[-+]\d\d:?\d*)? )?
      | \d+:\d\d (?::\d\d (?:[.,]\d+)?)? (?:\ ?[ap]m)?""",
    re.IGNORECASE | re.VERBOSE,
)
_QUANTITY = re.compile(r"[-+−]?\d[\d.,]*\s?[^\d\s,;|]{1,6}[23]?")


class Look(Enum):
    BLANK = 0
    MISSING = 1
    VALUE = 2
    """A number, a date or a time."""
    WORD = 3


@lru_cache(2**14)  # a file's first rows are looked at for each separator, and again for the header
def look(cell: str) -> Look:
    """A quick judgement, for finding a table's shape. Values are parsed later, by column."""
    if not cell:
        return Look.BLANK
    if _VALUE.fullmatch(cell) or _COMPOUND.fullmatch(cell):
        return Look.VALUE
    return Look.MISSING if _NO_NUMBER.fullmatch(cell) else Look.WORD


def is_quantity(cell: str) -> bool:
    """A number with its unit, such as `12 kg`."""
    return bool(_QUANTITY.fullmatch(cell))


@dataclass(frozen=True, eq=False)
class Cells:
    """One column, as text."""

    text: pa.Array
    stored: np.ndarray
    """True where the file holds a number as a number, so that its point is beyond doubt."""
    position: int | None = None
    """Where a spreadsheet shows the column, with 0 for A."""


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True))


def flags(array: pa.Array) -> np.ndarray:
    return array.fill_null(False).to_numpy(zero_copy_only=False)


def floats(text: pa.Array, where: np.ndarray) -> np.ndarray:
    """The nearest float64 to each chosen text, which must be a plain number, and NaN elsewhere."""
    values = np.full(len(text), np.nan)
    values[where] = text.filter(where).cast(pa.float64()).to_numpy()
    return values


def groups(found: pa.StructArray) -> dict[str, pa.Array]:
    """What `extract_regex` found, by name. Blank where a cell did not match."""
    return {field.name: pc.struct_field(found, field.name).fill_null("") for field in found.type}


def joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, pa.scalar("", parts[0].type))


def quote(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def rows_named(numbers: Sequence[int] | np.ndarray) -> str:
    """`row 3`, or `rows 3, 5, 8, 9, 11 and 20 more`."""
    shown = ", ".join(str(number) for number in numbers[:5])
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"row {shown}" if len(numbers) == 1 else f"rows {shown}{more}"
