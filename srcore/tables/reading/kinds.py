"""What kind of thing a column holds."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from srcore.tables.reading.cells import NO_LABEL, NO_NUMBER, Cells, flags, floats, matches
from srcore.tables.reading.dates import parse_dates, parse_times, shows_stopwatch
from srcore.tables.reading.numerals import parse_numerals
from srcore.tables.table import Kind, Spelling

MAX_CATEGORIES = 30

_TRUE, _FALSE = "true|yes|wahr|vrai|verdadero|verdadeiro", "false|no|falsch|faux|falso"
_COUNTER = re.compile(
    r"|#|n[or]\.?|id|idx|index|unnamed: ?\d+|obs"
    r"|(row|record|serial|sample|s|sl|sr)[ ._]*(no\.?|number|id|#)|row",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?<![a-z])(date|datetime|datum|fecha)(?![a-z])", re.IGNORECASE)
_CODE = re.compile("[A-Z]{2,5}")
_SERIAL_1970 = 25569
_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class Draft:
    """A column whose values may still hang on the decimal mark or the date order."""

    kind: Kind
    readings: dict[str, np.ndarray]
    """Values by decimal mark or date order, or under "" when neither matters."""
    shown: dict[str, int] = field(default_factory=dict)
    """How many cells speak for each reading."""
    labels: tuple[str, ...] = ()
    unit: str = ""
    mixed_percent: bool = False
    words: tuple[str, ...] = ()
    clock: bool = False
    stopwatch: bool = False

    @property
    def understood(self) -> np.ndarray:
        return np.logical_or.reduce([np.isfinite(values) for values in self.readings.values()])


def draft_column(name: str | None, cells: Cells, trained: Spelling | None) -> Draft:
    """`name` is None in a file without a header. A `trained` kind is kept, whatever the cells look like."""
    known = trained.kind if trained else None
    if known in (Kind.CATEGORY, Kind.TEXT):
        return _labelled(cells.text, trained)
    if known is Kind.BOOLEAN:
        return _booleans(cells.text, loosely=True)
    if known is Kind.DATE:
        return _loose_dates(cells)
    if trained and known is not Kind.EMPTY:
        numbers = _numbers(cells)
        return (
            numbers
            if numbers.understood.any() or not matches(cells.text, ".*:.*").any()
            else _times(cells.text, trained.stopwatch)
        )
    return _guess(name, cells)


def _guess(name: str | None, cells: Cells) -> Draft:
    filled = np.flatnonzero(flags(pc.not_equal(cells.text, "")))
    spread = filled[:: 1 + len(filled) // _SAMPLE]
    if 2 * matches(cells.text.take(spread), NO_NUMBER).sum() >= len(spread):
        filled = np.flatnonzero(~matches(cells.text, NO_NUMBER))
        spread = filled[:: 1 + len(filled) // _SAMPLE]
    if not len(filled):
        return Draft(Kind.EMPTY, {"": np.full(len(cells.text), np.nan)})
    sample = Cells(cells.text.take(spread), cells.stored[spread])

    if _DATE_NAME.search(name or "") and _holds(_loose_dates(sample), sample):
        return _loose_dates(cells)
    if _holds(_numbers(sample), sample):
        draft = _numbers(cells)
        return replace(draft, kind=Kind.ROW_NUMBER) if _counts_rows(name, draft.readings["."]) else draft
    if matches(sample.text, r".*\d.*").any():
        for parse in (_dates, _times):
            if _holds(parse(sample.text), sample):
                return parse(cells.text)
    booleans = _booleans(cells.text, loosely=False)
    if booleans.understood.any() and (booleans.understood | matches(cells.text, NO_NUMBER)).all():
        return booleans
    return _labelled(cells.text, None)


def _holds(draft: Draft, sample: Cells) -> bool:
    """Whether the cells are of this kind but for a few strays. Codes such as 2, 4 and `more` are not."""
    understood = draft.understood
    strays = (~understood & ~matches(sample.text, rf"{NO_NUMBER}|[-+]?inf(inity)?")).sum()
    varied = len(pc.unique(sample.text.filter(understood))) > 10
    return bool(understood.sum() >= max(1, strays) and (varied or strays <= max(1, len(understood) / 5)))


def _counts_rows(name: str | None, values: np.ndarray) -> bool:
    if name is None or not _COUNTER.fullmatch(name) or len(values) < 3 or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    return bool((values % 1 == 0).all() and (steps > 0).all() and np.median(steps) == 1)


def _numbers(cells: Cells) -> Draft:
    numerals = parse_numerals(cells)
    return Draft(Kind.NUMBER, numerals.by_mark, numerals.shown, (), numerals.unit, numerals.mixed_percent)


def _times(text: pa.Array, stopwatch: bool = False) -> Draft:
    stopwatch = stopwatch or shows_stopwatch(text)
    return Draft(Kind.NUMBER, {"": parse_times(text, stopwatch)}, unit="s", clock=True, stopwatch=stopwatch)


def _loose_dates(cells: Cells) -> Draft:
    """In a column that is known or named to hold dates, 20240131 and a spreadsheet's 45322 are dates too."""
    draft = _dates(pc.replace_substring_regex(cells.text, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3"))
    if draft.understood.any():
        return draft
    days = floats(pc.replace_substring(cells.text, ",", "."), matches(cells.text, r"[2-6]\d{4}([.,]\d+)?"))
    return Draft(Kind.DATE, {"": np.round((days - _SERIAL_1970) * 86400, 3)})


def _dates(text: pa.Array) -> Draft:
    readings = parse_dates(text)
    valid = {order: np.isfinite(values) for order, values in readings.items()}
    # Nearly any 24/03/15 is valid year first too. That counts only if it brings the dates closer together.
    rivals = [
        np.ptp(readings[order][valid[order]])
        for order in ("dmy", "mdy")
        if valid[order].sum() >= max(1, valid["ymd"].sum())
    ]
    if rivals and valid["ymd"].any() and np.ptp(readings["ymd"][valid["ymd"]]) >= min(rivals):
        valid["ymd"][:] = False
    return Draft(Kind.DATE, readings, {order: int(cells.sum()) for order, cells in valid.items()})


def _booleans(text: pa.Array, loosely: bool) -> Draft:
    true = matches(text, _TRUE + (r"|[yt]|1([.,]0+)?" if loosely else ""))
    false = matches(text, _FALSE + (r"|[nf]|0([.,]0+)?" if loosely else ""))
    words = _commonest(text.filter(false), "false"), _commonest(text.filter(true), "true")
    return Draft(Kind.BOOLEAN, {"": np.select([true, false], [1.0, 0.0], np.nan)}, words=words)


def _commonest(text: pa.Array, otherwise: str) -> str:
    counted = text.value_counts().to_pylist()
    return max(counted, key=lambda each: each["counts"])["values"] if counted else otherwise


def _labelled(text: pa.Array, trained: Spelling | None) -> Draft:
    distinct = text.dictionary_encode()
    written = [unicodedata.normalize("NFC", label) for label in distinct.dictionary.to_pylist()]
    absent = matches(distinct.dictionary, NO_LABEL)
    if trained is None or trained.na_is_label:
        # NA is a region among codes such as EU, and Na is sodium. Among words, NA is how R writes a gap.
        coded = trained or any(_CODE.fullmatch(label) for label in compress(written, ~absent))
        absent &= ~flags(
            pc.is_in(distinct.dictionary, pa.array(["Na", "NA"] if coded else ["Na"], text.type))
        )
    labels = tuple(sorted({label for label, is_absent in zip(written, absent, strict=True) if not is_absent}))
    positions = {label: position for position, label in enumerate(labels)}
    values = np.array([positions.get(label, np.nan) for label in written], float)[distinct.indices.to_numpy()]
    filled = np.isfinite(values).sum()
    few = len(labels) < filled and len(labels) <= min(MAX_CATEGORIES, max(3, filled / 2))
    kind = trained.kind if trained else Kind.CATEGORY if few else Kind.TEXT
    return Draft(kind, {"": values}, labels=labels)
