"""Which character separates a text file's cells."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable

from srcore.tables.reading.cells import PLUS_MINUS, Look, look

_CANDIDATES = "\t;,| "
_UNSPLIT = re.compile(r"[\t;|]|,\S|\d,|^[-+.\d]\S*\s+[-+.\d?]")
_QUOTED = re.compile(r'"[^"]*"')
_ERROR_BAR = re.compile(rf"(?<=\d) +({PLUS_MINUS}) +(?=[.,]?\d)")


def split_line(lines: Iterable[str], separator: str, strict: bool = False) -> list[str]:
    """The first record of the lines. A quoted cell may run over several."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict), [])


def split_plainly(line: str, separator: str) -> list[str]:
    """A line's cells, without regard to quotes. Spaces do not part a value from its error bar."""
    if separator == " ":
        return (_ERROR_BAR.sub(r"\1", line) if "± " in line or "- " in line else line).split()
    return [cell.strip() for cell in line.split(separator)]


def find_separator(lines: list[str]) -> str:
    """The candidate that gives the most well-formed rows of one width.

    Rows count by the values they hold, so that a long preamble does not outvote a short table.
    """
    lines = [_QUOTED.sub(_without_separators, line) for line in lines if line.strip()]
    # Those that the text lacks all read it as one column, so the first stands for the others.
    text = "".join(lines)
    lacking = [each for each in _CANDIDATES if each not in text and each != " "]
    candidates = (each for each in _CANDIDATES if each not in lacking[1:])
    return max(candidates, key=lambda separator: _merit(lines, separator))


def table_width(rows: Iterable[list[str]]) -> int:
    """The length of the rows that are fullest of values. Those under a fitting header count for more."""
    weights: dict[int, float] = defaultdict(float)
    named = 0
    for row in filter(any, rows):
        share = sum(look(cell) is Look.VALUE for cell in row[:50]) / len(row[:50])
        named = len(row) if not share or named == len(row) else 0
        weights[len(row)] += (0.01 + share**2) * (5 if share and named > 1 else 1)
    return max(weights, key=lambda width: (weights[width], width), default=0)


def _without_separators(quoted: re.Match[str]) -> str:
    return "0" if look(quoted[0][1:-1]) is Look.VALUE else "text"


def _merit(lines: list[str], separator: str) -> float:
    rows = [split_plainly(line, separator) for line in lines]
    width = table_width(rows)
    merit, header_fits, in_body = 0.0, False, False
    for row in rows:
        if len(row) != width:
            continue
        row = row[:50]
        looks = [look(cell) for cell in row]
        unsplit = sum(
            kind is Look.WORD and bool(_UNSPLIT.search(cell)) for cell, kind in zip(row, looks, strict=True)
        )
        has_values = Look.VALUE in looks
        merit += (1 if has_values else 0.01) * (1 - unsplit / len(row))
        header_fits |= not in_body and not has_values and not unsplit
        in_body |= has_values
    # One column is the reading of last resort, unless only it fits the header: `x` above `1,5`.
    return merit * (1 if header_fits else 0.7) * (1 if width > 1 else 0.8)
