"""From named cells to columns, with a note for whatever was not plain."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.classes import folded
from srcore.tables.features import is_text
from srcore.tables.phrases import listed
from srcore.tables.reading.ambiguity import Choice, choose, gather_evidence
from srcore.tables.reading.cells import COMPLEX, NO_NUMBER, Cells, flags, matches, quote, rows_named
from srcore.tables.reading.error_bars import split_error_bars
from srcore.tables.reading.kinds import Draft, draft_column
from srcore.tables.table import FRACTION, Column, Kind, Reading, Spelling

_FEW_LABELS = 200


@dataclass(frozen=True, eq=False)
class _Drafted:
    name: str
    unit: str
    cells: Cells
    draft: Draft
    error_of: str | None = None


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
            unique = _unique(name or f"column {position}", taken)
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
    drafted: list[_Drafted] = []
    taken = set(names)
    for label, name, unit, column in zip(written, names, units, cells, strict=True):
        parts = split_error_bars(column)
        if parts and (draft := draft_column(label, parts[0], known.get(name))).kind is Kind.NUMBER:
            bars = _unique(f"{name} error", taken)
            errors = draft_column(bars, parts[1], Spelling(Kind.NUMBER))
            drafted += [_Drafted(name, unit, parts[0], draft), _Drafted(bars, unit, parts[1], errors, name)]
            notes.append(f"The error bars in the cells of {name!r} became the column {bars!r}.")
        else:
            drafted.append(_Drafted(name, unit, column, draft_column(label, column, known.get(name))))
    evidence = gather_evidence([each.draft for each in drafted], asked, separator)
    columns = []
    for each in drafted:
        draft, text, trained = each.draft, each.cells.text, known.get(each.name)
        choice = choose(each.name, draft, text, evidence, trained)
        parsed = _column(each.name, draft.unit or each.unit, draft, choice, trained)
        parsed = replace(parsed, position=each.cells.position, error_of=each.error_of)
        parsed = replace(parsed, clock=draft.clock, stopwatch=draft.stopwatch)
        remarks = [choice.note, parsed.doubt, _unit_note(parsed, draft, trained)]
        if is_text(parsed):
            remarks += [_look_alikes(parsed), _na_note(parsed, text, row_numbers)]
        else:
            remarks.append(_strays(parsed, text, row_numbers))
        columns.append(replace(parsed, notes=tuple(filter(None, remarks))))
        notes += columns[-1].notes
    return columns, notes


def _unique(stem: str, taken: set[str]) -> str:
    """A name that is not yet taken, and is from now on."""
    name, copy = stem, 1
    while name in taken:
        copy += 1
        name = f"{stem} ({copy})"
    taken.add(name)
    return name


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
    if not trained and (example := _complex_example(draft.labels)):
        doubt = (
            f"{name!r} holds complex numbers, such as {quote(example)}, and formulas take real ones. "
            "Give the real and imaginary parts, or the magnitude and phase, a column each."
        )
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
        meaning = (
            "a minute and a half" if draft.stopwatch else "an hour and a half, 1:30.0 a minute and a half"
        )
        return f"Times in {column.name!r} count seconds: 1:30 is {meaning}."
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


def _complex_example(labels: tuple[str, ...]) -> str | None:
    """One of the labels, if most are complex numbers."""
    sample = labels[:: 1 + len(labels) // _FEW_LABELS]
    found = [label for label in sample if re.fullmatch(COMPLEX, label, re.IGNORECASE)]
    return found[0] if 2 * len(found) > len(sample) else None


def _look_alikes(column: Column) -> str | None:
    alike = defaultdict(list)
    for label in column.labels if len(column.labels) <= _FEW_LABELS else ():
        alike[folded(label)].append(label)
    if not (groups := [" beside ".join(map(quote, same)) for same in alike.values() if len(same) > 1]):
        return None
    return (
        f"{column.name!r} has {listed(groups)}. As inputs, these are different values: "
        "if they mean the same, write them one way."
    )


def _na_note(column: Column, text: pa.Array, row_numbers: np.ndarray) -> str | None:
    if not len(rows := row_numbers[flags(pc.equal(text, "NA"))]):
        return None
    if "NA" in column.labels:
        meaning = "a label like the others. If it means no value, leave those cells blank"
    else:
        meaning = "missing. If it is a label, spell it out"
    return f"{column.name!r} is 'NA' in {rows_named(rows)}, which counts as {meaning}."
