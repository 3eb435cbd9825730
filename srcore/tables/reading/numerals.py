"""Numbers as people write them: marks, signs, currencies and units."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.reading.cells import Cells, flags, floats, groups, joined, matches
from srcore.tables.table import FRACTION

_USUAL_GAPS = pa.array(
    ["", "NA", "N/A", "n/a", "?", "-", "null", "NULL", "#N/A", "#DIV/0!"], pa.large_string()
)
_EXPONENT = r"(?:e[-+]?\d+)?"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF)"
_DRESSED = (
    rf"^(?P<open>\()?(?P<sign>[-+])?(?P<before>{_CURRENCY})? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?:(?:[eEdD]| ?[x×*] ?10\^)(?P<power>[-+]?\d{1,4}))?"
    r"(?P<minus>-)?\)? ?(?P<after>[%‰°$€£¥₹₩₽a-zA-ZÀ-я][a-zA-ZÀ-я°/^·]{0,8}[23]?)?\)?$"
)


@dataclass(frozen=True, eq=False)
class Numerals:
    """A column's numbers. `1.234` has two readings; `1.5` and `1.234,5` have one."""

    by_mark: dict[str, np.ndarray]
    """The values under each decimal mark. They differ only in the cells that have two readings."""
    shown: dict[str, int]
    """How many cells can only be read with each mark."""
    unit: str = ""
    mixed_percent: bool = False


def parse_numerals(cells: Cells) -> Numerals:
    text = cells.text
    try:
        # Most columns are plain, and this is much faster than any pattern.
        values = floats(text, ~flags(pc.is_in(text, _USUAL_GAPS)))
    except pa.ArrowInvalid:
        return _parse_dressed(cells)
    pointed = flags(pc.match_substring(text, ".")) & ~cells.stored
    either = pointed & (np.abs(values) >= 1) & (np.abs(values) < 1000)
    either[either] = matches(text.filter(either), _EITHER)
    by_comma = (
        np.where(either, np.round(np.where(either, values, 0) * 1000), values) if either.any() else values
    )
    return Numerals({".": values, ",": by_comma}, {".": int((pointed & ~either).sum()), ",": 0})


def _parse_dressed(cells: Cells) -> Numerals:
    text = cells.text
    bare = matches(text, r"[-+]?[.,]?\d(?:[\d.,]*\d)?\.?" + _EXPONENT)
    units = pa.repeat(pa.scalar("", text.type), len(text))
    if (dressed := ~bare & flags(pc.match_substring_regex(text, r"\p{Nd}"))).any():
        numbers, found = _undress(text.filter(dressed))
        text = pc.replace_with_mask(text, dressed, numbers)
        units = pc.replace_with_mask(units, dressed, found)

    readings = {mark: _with_mark(text, mark) for mark in ".,"}
    readings[","][cells.stored] = readings["."][cells.stored]
    is_number = ~np.isnan(readings["."]) | ~np.isnan(readings[","])
    unit = _unit(units.filter(is_number))
    fits = flags(pc.is_in(units, pa.array(["", unit], units.type)))
    by_mark, shown = {}, {}
    for mark, other in (".,", ",."):
        by_mark[mark] = np.where(
            fits, np.where(np.isnan(readings[mark]), readings[other], readings[mark]), np.nan
        )
        shown[mark] = int((fits & is_number & np.isnan(readings[other])).sum())
    if unit != "%":
        return Numerals(by_mark, shown, unit)
    percent = flags(pc.equal(units, "%"))
    for values in by_mark.values():
        # Dividing floats would often miss the nearest value by one bit.
        values[percent] = [float(Decimal(repr(value)) / 100) for value in values[percent].tolist()]
    return Numerals(
        by_mark, shown, FRACTION, bool((np.abs(by_mark["."][~percent & ~cells.stored]) > 0).any())
    )


def _undress(text: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each cell as sign, digits and exponent, and its unit. A cell that is no number comes back blank."""
    if not pc.all(pc.string_is_ascii(text)).as_py():
        # Folding superscripts too would turn 10² into 102.
        raised = pc.replace_substring_regex(text, r"(\d)([⁻⁰¹²³⁴-⁹½¼¾])", r"\1^\2")
        text = pa.array([unicodedata.normalize("NFKC", cell) for cell in raised.to_pylist()], text.type)
        text = pc.replace_substring(pc.replace_substring_regex(text, "[−–‐]", "-"), "’", "'")
    # Fortran drops the E from an exponent of three digits.
    text = pc.replace_substring_regex(text, r"^([-+]?\d?\.\d+)([-+]\d{3})$", r"\1e\2")
    part = groups(pc.extract_regex(text, _DRESSED))
    negative = matches(joined(part["open"], part["sign"], part["inner"], part["minus"]), r".*[-(].*")
    unbalanced = flags(pc.not_equal(pc.count_substring(text, "("), pc.count_substring(text, ")")))
    digits = pc.if_else(unbalanced, pa.scalar("", text.type), part["digits"])
    sign = pa.array(np.where(negative, "-", ""), text.type)
    power = pc.replace_substring_regex(part["power"], "^(.+)$", r"e\1")
    return joined(sign, digits, power), joined(part["before"], part["after"])


def _with_mark(text: pa.Array, mark: str) -> np.ndarray:
    group = ",' " if mark == "." else ".' "
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+" + (r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else "")
    valid = matches(text, rf"[-+]?(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}")
    for character in group:
        text = pc.replace_substring(text, character, "")
    return floats(pc.replace_substring(text, mark, "."), valid)


def _unit(units: pa.Array) -> str:
    """The unit on most numbers, or else a currency or percent sign on some."""
    counts = {entry["values"]: entry["counts"] for entry in pc.value_counts(units).to_pylist()}
    bare = counts.pop("", 0)
    unit = max(counts, key=lambda unit: counts[unit], default="")
    return unit if unit and (counts[unit] > bare or re.fullmatch(f"%|{_CURRENCY}", unit)) else ""
