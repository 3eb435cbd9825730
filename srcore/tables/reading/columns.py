"""From named cells to columns, with a note for whatever was not plain."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from srcore.tables.reading.ambiguity import Choice, choose, gather_evidence
from srcore.tables.reading.cells import NO_NUMBER, Cells, matches, quote, rows_named
from srcore.tables.reading.kinds import Draft, draft_column
from srcore.tables.reading.numerals import FRACTION
from srcore.tables.table import Column, Kind, Reading, Spelling

_PLACEHOLDERS = (-999, -9999, -99999, -999.9, -999.99, -999.25)


def name_columns(written: Sequence[str | None], known: Mapping[str, Spelling]) -> tuple[list[str], list[str]]:
    """Unique names, and notes. The written names are None in a file without a header."""
    if written[0] is None:
        names = [f"x{position + 1}" for position in range(len(written))]
        return (names if names[-1] in known else [*names[:-1], "y"]), []
    wanted = [unicodedata.normalize("NFC", name or "") for name in written]
    names, notes, taken = [], [], set(wanted)
    seen = {""}
    for position, name in enumerate(wanted, 1):
        if name in seen:
            stem = unique = name or f"column {position}"
            copy = 1
            while unique in taken:
                copy += 1
                unique = f"{stem} ({copy})"
            taken.add(unique)
            cause = f"repeats the name {name!r}" if name else "has no name"
            notes.append(f"Column {position} {cause}, and is called {unique!r}.")
            name = unique
        seen.add(name)
        names.append(name)
    return names, notes


def read_columns(
    written: Sequence[str | None],
    units: Sequence[str],
    cells: Sequence[Cells],
    row_numbers: np.ndarray,
    asked: Reading,
    separator: str | None,
    known: Mapping[str, Spelling],
) -> tuple[list[Column], list[str]]:
    names, notes = name_columns(written, known)
    drafts = [
        draft_column(label, column, known[name].kind if name in known else None)
        for label, name, column in zip(written, names, cells, strict=True)
    ]
    evidence = gather_evidence(drafts, asked, separator)
    columns = []
    for name, unit, draft, column in zip(names, units, drafts, cells, strict=True):
        choice = choose(name, draft, column.text, evidence, known.get(name))
        parsed = _column(name, draft.unit or unit, draft, choice, known.get(name))
        columns.append(replace(parsed, position=column.position, clock=draft.clock))
        remarks = [choice.note, columns[-1].doubt, _unit_note(columns[-1], draft, known.get(name))]
        if draft.kind not in (Kind.CATEGORY, Kind.TEXT):
            remarks += [
                _strays(columns[-1], column.text, row_numbers),
                _placeholders(columns[-1], row_numbers),
            ]
        notes += filter(None, remarks)
    return columns, notes


def _column(name: str, unit: str, draft: Draft, choice: Choice, trained: Spelling | None) -> Column:
    values = draft.readings[choice.key]
    values = np.where(np.isfinite(values), values, np.nan)
    key = choice.key if choice.matters and not choice.doubt else None
    doubt = choice.doubt
    if draft.mixed_percent:
        doubt = f"{name!r} has numbers with a percent sign and numbers without. Write them one way."
    if trained and trained.unit == FRACTION and not unit and (np.abs(values) > 1).any():
        doubt = f"{name!r} held percentages in training. Write them with their sign here too, as in 12%."
    if trained and trained.unit and unit and unit != trained.unit:
        doubt = f"{name!r} is in {unit!r} here, but in {trained.unit!r} in training. Use the same unit."
    decimal, date_order = (None, key) if draft.kind is Kind.DATE else (key, None)
    return Column(name, draft.kind, values, draft.labels, unit, decimal, date_order, doubt, draft.words)


def _unit_note(column: Column, draft: Draft, trained: Spelling | None) -> str | None:
    if draft.unit == FRACTION:
        return f"Percentages in {column.name!r} were read as fractions: 12% is 0.12."
    if trained and trained.unit == FRACTION:
        return f"{column.name!r} held percentages in training, so it must hold fractions here: 0.12 for 12%."
    if draft.kind is Kind.DATE and "" in draft.readings and draft.understood.any():
        return f"Numbers in {column.name!r} were read as a spreadsheet's dates: 45292 is 2024-01-01."
    if draft.clock:
        return (
            f"Times in {column.name!r} count seconds: 1:30 is an hour and a half, 1:30.0 a minute and a half."
        )
    return f"Numbers in {column.name!r} were read without their unit, {draft.unit!r}." if draft.unit else None


def _strays(column: Column, text: pa.Array, row_numbers: np.ndarray) -> str | None:
    rows = np.flatnonzero(np.isnan(column.values))
    rows = rows[~matches(text.take(rows), NO_NUMBER)]
    if not len(rows):
        return None
    wanted = {Kind.DATE: "a date", Kind.BOOLEAN: "true or false"}.get(column.kind, "a number")
    cells = ", ".join(map(quote, text.take(rows).unique()[:3].to_pylist()))
    where = rows_named(row_numbers[rows])
    return f"{column.name!r} is not {wanted} in {where} ({cells}), and counts as missing there."


def _placeholders(column: Column, row_numbers: np.ndarray) -> str | None:
    least = np.fmin.reduce(column.values)
    if least not in _PLACEHOLDERS or (column.values[column.values > least] < least / 2).any():
        return None
    rows = rows_named(row_numbers[column.values == least])
    return f"{column.name!r} is {least:g} in {rows}. If that means no value, leave it out by a range."
