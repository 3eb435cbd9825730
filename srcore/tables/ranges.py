"""Leaving rows out by a range on a column."""

import math

import numpy as np

from srcore.errors import UserError
from srcore.tables.features import is_text, trusted
from srcore.tables.recipe import RowRange
from srcore.tables.table import Column, Kind, date_seconds


def rows_kept(span: RowRange, column: Column) -> np.ndarray:
    """A mask of the rows that the range lets through. A row without a value is not in the range."""
    if is_text(column):
        raise UserError(f"{column.name!r} holds text, so it has no range. Choose numbers or dates.")
    if not (span.low or span.high):
        raise UserError(f"The range on {column.name!r} needs a lowest value, a highest, or both.")
    low = _bound(span.low, column) if span.low else -math.inf
    high = _bound(span.high, column, end=True) if span.high else math.inf
    if low > high:
        raise UserError(f"The range on {column.name!r} runs backwards, from {span.low} to {span.high}.")
    values = trusted(column).values
    return ((values >= low) & (values <= high)) == span.keep


def describe(span: RowRange) -> str:
    """Which rows the range leaves out."""
    if span.low and span.high:
        where = f"from {span.low} to {span.high}"
    else:
        where = f"at least {span.low}" if span.low else f"at most {span.high}"
    return f"{span.column!r} is {'not ' if span.keep else ''}{where}"


def _bound(text: str, column: Column, end: bool = False) -> float:
    dates = column.kind is Kind.DATE
    try:
        if not dates:
            if math.isnan(number := float(text)):
                raise ValueError(text)
            return number
        seconds = date_seconds(text)
    except ValueError:
        wanted = "a date such as 2024-03-31" if dates else "a number such as 2.5"
        raise UserError(f"The range on {column.name!r} needs {wanted}, not {text!r}.") from None
    # A range that ends on a day includes all of that day.
    return math.nextafter(seconds + 86400, -math.inf) if end and len(text) <= 10 else seconds
