"""Choosing between two readings of a column, such as 1.234 or 01/02/2024, or declining to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from srcore.tables.reading.cells import matches, quote
from srcore.tables.reading.kinds import Draft
from srcore.tables.table import DATE_ORDERS, Kind, Reading, Spelling

_MARKS = {".": "point", ",": "comma"}
_POINTS_GROUP = r".*\d\.\d{3}[.,]\d.*"


@dataclass(frozen=True)
class Choice:
    key: str
    """One of the draft's readings."""
    matters: bool = True
    """False when every reading gives the same values."""
    note: str | None = None
    doubt: str | None = None


@dataclass(frozen=True)
class Evidence:
    """What speaks for a reading, apart from the column itself."""

    asked: Reading
    separator: str | None
    marks: frozenset[str]
    """The decimal marks that the file's columns show beyond doubt."""
    orders: frozenset[str]
    """Likewise, the date orders."""


def gather_evidence(drafts: Sequence[Draft], asked: Reading, separator: str | None) -> Evidence:
    marks = {mark for draft in drafts for mark in _MARKS if draft.shown.get(mark)}
    orders = [_possible_orders(draft) for draft in drafts if draft.kind is Kind.DATE]
    return Evidence(asked, separator, frozenset(marks), frozenset(o[0] for o in orders if len(o) == 1))


def choose(name: str, draft: Draft, text: pa.Array, evidence: Evidence, trained: Spelling | None) -> Choice:
    if "" in draft.readings:
        return Choice("", matters=False)
    if draft.kind is Kind.DATE:
        return _choose_order(name, draft, text, evidence, trained.date_order if trained else None)
    return _choose_mark(name, draft, text, evidence, trained.decimal if trained else None)


def _differing(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.flatnonzero((one != other) & ~(np.isnan(one) & np.isnan(other)))


def _choose_mark(name: str, draft: Draft, text: pa.Array, evidence: Evidence, trained: str | None) -> Choice:
    shown = [mark for mark in _MARKS if draft.shown[mark]]
    either = _differing(draft.readings["."], draft.readings[","])
    if not len(either):
        note = f"{name!r} mixes decimal points and commas; both were read as decimal marks."
        mark = max(_MARKS, key=lambda mark: draft.shown[mark])
        return Choice(mark, bool(shown), note if len(shown) == 2 else None)

    cell = text[int(either[0])].as_py()
    written = "," if "," in cell else "."
    value = {
        mark: repr(float(values[either[0]])).removesuffix(".0") for mark, values in draft.readings.items()
    }

    def taken(mark: str, reason: str) -> Choice:
        role = "decimal" if mark == written else "thousands"
        return Choice(
            mark,
            note=f"In {name!r}, {cell} was read as {value[mark]}, with the {_MARKS[written]} as a {role} "
            f"mark, {reason}. To change that, choose the decimal mark (--decimal).",
        )

    doubt = Choice(
        written,
        doubt=f"In {name!r}, {cell} can be {value['.']} or {value[',']}. "
        "Choose the decimal mark: point for the first, comma for the second (--decimal).",
    )
    if shown == [written]:
        return Choice(written)
    if evidence.asked.decimal:
        return Choice(evidence.asked.decimal)
    # Among decimal commas, 1.234 is as often pasted from elsewhere as it is 1234.
    among_commas = written == "." and (shown or list(evidence.marks)) == [","]
    if among_commas and trained != "," and not matches(text, _POINTS_GROUP).any():
        return doubt
    # One mistyped 2,5 must not turn a column of 1.234 into thousands.
    if len(shown) == 1 and draft.shown[shown[0]] >= len(either) / 4:
        return taken(shown[0], "like the rest of the column")
    if shown:
        return doubt
    if len(evidence.marks) == 1:
        [mark] = evidence.marks
        if mark == written and trained in (None, mark):
            return Choice(mark)
        return (
            doubt if trained == written else taken(mark, f"since other columns have decimal {_MARKS[mark]}s")
        )
    if trained:
        if trained == written == ".":
            return Choice(".")
        return (
            taken(trained, "as in training")
            if trained == written or evidence.separator == ";" and trained == ","
            else doubt
        )
    if written == ".":
        unsure = evidence.separator == ";" or evidence.marks
        return taken(".", "as nothing speaks against it") if unsure else Choice(".")
    if evidence.separator in (",", ";") and not evidence.marks:
        return taken("." if evidence.separator == "," else ",", "as is usual with this separator")
    return doubt


def _possible_orders(draft: Draft) -> list[str]:
    return [order for order, count in draft.shown.items() if count == max(draft.shown.values())]


def _choose_order(name: str, draft: Draft, text: pa.Array, evidence: Evidence, trained: str | None) -> Choice:
    readings = draft.readings
    differing = np.union1d(
        _differing(readings["dmy"], readings["mdy"]), _differing(readings["dmy"], readings["ymd"])
    )
    if not len(differing):
        return Choice("ymd", matters=False)
    if evidence.asked.date_order:
        return Choice(evidence.asked.date_order)

    def taken(order: str, reason: str = "") -> Choice:
        return Choice(order, note=f"Dates in {name!r} were read {DATE_ORDERS[order]}{reason}.")

    possible = _possible_orders(draft)
    only = {
        order: np.flatnonzero(np.isfinite(readings[order]) & np.isnan(readings[other]))
        for order, other in (("dmy", "mdy"), ("mdy", "dmy"))
    }
    if possible != ["ymd"] and all(len(rows) for rows in only.values()):
        cells = " and ".join(quote(text[int(rows[0])].as_py()) for rows in only.values())
        return Choice(
            possible[0], doubt=f"{name!r} mixes day-first and month-first dates: {cells}. Write them one way."
        )
    if len(possible) == 1:
        return taken(possible[0])
    if len(evidence.orders) == 1 and (order := min(evidence.orders)) in possible:
        return taken(order, ", like the file's other dates")
    if trained in possible:
        return taken(trained, ", as in training")
    differing = _differing(readings[possible[0]], readings[possible[-1]])
    if not len(differing):
        return Choice(possible[0], matters=False)
    cell = text[int(differing[0])].as_py()
    if possible == ["dmy", "mdy"] and cell.partition(" ")[0].count(".") == 2:
        return taken("dmy", ", as is usual with points")
    ways = " or ".join(f"{DATE_ORDERS[order]} ({order})" for order in possible)
    return Choice(
        possible[0],
        doubt=f"In {name!r}, the date {quote(cell)} can be {ways}. Choose the date order (--date-order).",
    )
