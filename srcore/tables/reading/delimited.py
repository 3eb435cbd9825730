"""From a text file to a grid."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.errors import UserError
from srcore.tables.limits import HEAD_ROWS, MAX_LINE_CHARACTERS, check_shape
from srcore.tables.reading.cells import Look, look
from srcore.tables.reading.grid import ROWS, Grid
from srcore.tables.reading.preamble import preamble_length
from srcore.tables.reading.separators import find_separator, split_line, split_plainly, table_width
from srcore.tables.table import Reading

# A table holds too little prose to tell one code page from another, so only the commonest is guessed.
# A byte order mark goes before these, and the last of them takes any bytes.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_BATCH_CHARACTERS = 4_000_000
_HEAD_CHARACTERS = 300_000
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MARKUP = re.compile(r"""\s*(<[?!]|<html|<table|\{\s*"|\[\s*[\[{]|%PDF|\{\\rtf)""", re.IGNORECASE)


def read_delimited(path: Path, reading: Reading) -> tuple[Grid, str]:
    """The file's cells, and its encoding."""
    text, encoding = _decode(path.read_bytes(), reading.encoding)
    _check_is_table(text[:_HEAD_CHARACTERS])
    line_count = max(text.count("\n"), text.count("\r"))
    check_shape(line_count, 1)

    declared = re.match(r'"?sep=([^"\r\n])"?\W*?[\r\n]', text[:100])
    separator = reading.separator or (declared[1] if declared else None)
    above = reading.header_row - 1 if reading.header_row else preamble_length(_lines(text), separator)
    head = list(islice(_lines(text), above, above + 1 + 2 * HEAD_ROWS))
    head = head[: max(3, int(np.searchsorted(np.cumsum([len(line) for line in head]), _HEAD_CHARACTERS)))]
    separator = separator or find_separator(head)
    width = table_width([cell.strip() for cell in _split(line, separator)] for line in head)
    check_shape(line_count, width)
    lines = _lines(text)
    del text  # so that it is freed before the batches are joined
    return replace(Grid.of(_batches(lines, separator, width, above), separator), preamble=above), encoding


def _decode(raw: bytes, encoding: str | None) -> tuple[str, str]:
    if raw in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise UserError("The file is empty.")
    if encoding is None:
        with suppress(UnicodeError):
            return raw.decode("utf-8-sig"), "utf-8"
        from bs4.dammit import UnicodeDammit  # slow to load

        decoded = UnicodeDammit(raw, user_encodings=_ENCODINGS)
        return decoded.unicode_markup or "", str(decoded.original_encoding)
    try:
        return raw.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise UserError(f"There is no text encoding named {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError as error:
        raise UserError(f"The file is not in {encoding} ({error}). Give another encoding.") from None


def _check_is_table(start: str) -> None:
    if not start.strip(" \t\r\n,;"):
        raise UserError("The file is empty.")
    if len(_CONTROL.findall(re.sub("(?<=[^\0]{2})\0+", "", start))) > len(start) / 50:
        raise UserError(
            "The file holds binary data, not a table. Save it as CSV, xlsx, xls, ods or Parquet. "
            "If it is text, give its encoding (--encoding), such as utf-16-le."
        )
    if _MARKUP.match(start):
        raise UserError("The file is HTML, XML, JSON or a document, not a table. Save it as CSV or xlsx.")


def _lines(text: str) -> Iterator[str]:
    """Lines, whatever they end in. Works piecewise, since StringIO takes 4 bytes a character."""
    start = 0
    while start < len(text):
        cut = re.compile(r"\r\n?|\n").search(text, start + _BATCH_CHARACTERS)
        end = cut.end() if cut else len(text)
        too_long = end - start > _BATCH_CHARACTERS + MAX_LINE_CHARACTERS
        lines = [] if too_long else io.StringIO(_COLOUR.sub("", text[start:end]), newline=None).readlines()
        if too_long or max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
            raise UserError(
                f"The file has a line longer than the limit of {MAX_LINE_CHARACTERS:,} characters."
            )
        yield from lines
        start = end


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return split_plainly(line, separator) if separator == " " else line.split(separator)
    try:
        return split_line([line], separator)
    except csv.Error:
        raise UserError(f"The file has a cell longer than {csv.field_size_limit():,} characters.") from None


def _batches(
    lines: Iterator[str], separator: str, width: int, above: int
) -> Iterator[tuple[pa.Array, np.ndarray]]:
    number = 1
    while batch := list(islice(lines, max(HEAD_ROWS, 200_000 // max(width, 1)))):
        if separator != " " and not any('"' in line for line in batch):
            # Splitting in Arrow is several times faster than in Python.
            rows = pc.split_pattern(pa.array(batch, pa.large_string()), separator)
            yield rows, np.arange(number, number + len(batch))
            number += len(batch)
            continue
        records, numbers, rest = [], [], iter(batch)
        for line in rest:
            record, taken = _record(line, chain(rest, lines), separator, number)
            if separator == " " and number <= above + HEAD_ROWS and len(record) != width:
                record = _spaced_names(line, record, width)
            records.append(record)
            numbers.append(number)
            number += taken
        yield pa.array(records, ROWS), np.array(numbers)


def _record(line: str, following: Iterator[str], separator: str, number: int) -> tuple[list[str], int]:
    """The record that begins on a line, and how many lines it takes."""
    record = _split(line, separator)
    if '"' not in line or line.count('"') % 2 == 0 or line.startswith("#"):
        return record, 1
    taken = [line]

    def continued() -> Iterator[str]:
        yield line
        for later in following:
            taken.append(later)
            yield later

    try:
        record = split_line(continued(), separator, strict=True)
    except csv.Error:
        if len(taken) > 1:
            raise _unclosed_quote(number) from None
    # Two stray quotes, such as ditto marks, would swallow the rows between them.
    if len(taken) > 1 and len(record) > 1 and all(text.count(separator) == len(record) - 1 for text in taken):
        raise _unclosed_quote(number)
    return record, len(taken)


def _unclosed_quote(number: int) -> UserError:
    return UserError(f"Row {number} opens a quotation mark that it does not close. Close it or remove it.")


def _spaced_names(line: str, words: list[str], width: int) -> list[str]:
    """Names that hold spaces or follow a label, as in `Time (s)  Flow rate` or `# x y`, if they then fit."""
    if not words or sum(look(word) is Look.VALUE for word in words) * 2 >= len(words):
        return words
    unlabelled = re.sub(r"^\s*([#%;!]+|//)?\s*(\w+:\s)?", "", line).strip()
    for gap in (r"\s+", r"\s+(?![\s(\[])", r"\s*\t\s*|\s{2,}"):
        names = [name.strip('"') for name in re.split(gap, unlabelled)]
        if len(names) == width:
            return names
    return words
