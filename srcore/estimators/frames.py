"""The columns of a DataFrame or an array: checked for a fit, or made into a stored run's inputs."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from srcore.errors import UserError
from srcore.tables.encoding import Encoding, encode
from srcore.tables.features import Lookup, labels_of, sources
from srcore.tables.phrases import named
from srcore.tables.reading.cells import Cells
from srcore.tables.reading.columns import read_columns
from srcore.tables.table import Column, Kind, Reading, Spelling, Table


def check_numbers(table: Any) -> None:
    """Names the columns of text or dates in a DataFrame, which scikit-learn's own message does not."""
    if not isinstance(table, pd.DataFrame):
        return
    if others := [str(name) for name, values in table.items() if not _holds_numbers(values)]:
        raise UserError(
            f"X must hold numbers, unlike {named(others, 20)}. Encode such columns first, "
            "as pandas.get_dummies does with text, or leave them out."
        )


def check_complete(values: Any, name: str) -> None:
    """Among objects, scikit-learn lets None through as NaN, and fails on `pd.NA` with a `TypeError`."""
    if not (isinstance(values, list | tuple) or hasattr(values, "__array__")):
        return
    if not isinstance(values, pd.DataFrame | pd.Series):
        values = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if (rows := np.atleast_1d(pd.isna(values)).nonzero()[0]).size:
        raise UserError(
            f"{name} has a missing value (NaN, None or NA), first at position {rows[0]}. "
            "Leave such rows out, or fill them in."
        )


def without_column(table: Any, name: str | None) -> Any:
    return table.drop(columns=name) if isinstance(table, pd.DataFrame) and name in table.columns else table


def error_bars(table: Any, column: str | None, given: Any) -> np.ndarray | None:
    """From the column of X that is named, or else as they were given to `fit`."""
    if column is not None:
        if given is not None:
            raise UserError("Give sigma either as a column's name or to fit, not both.")
        if not isinstance(column, str):
            raise UserError("The parameter sigma names a column. Give an array as in fit(X, y, sigma=bars).")
        if not isinstance(table, pd.DataFrame) or column not in table.columns:
            raise UserError(f"sigma is {column!r}, so X must be a DataFrame with that column.")
        given = table[column]
    if given is None:
        return None
    check_complete(given, "sigma")
    try:
        bars = np.atleast_1d(np.asarray(given, dtype=np.float64))
    except (TypeError, ValueError):
        raise UserError("sigma must hold numbers: the standard deviation of each row's y.") from None
    if (wrong := np.flatnonzero(~(np.isfinite(bars) & (bars > 0)))).size:
        raise UserError(
            f"sigma must be finite and above zero, but is {bars.flat[wrong[0]]:g} at position {wrong[0]}."
        )
    return bars


def _holds_numbers(values: pd.Series) -> bool:
    if values.dtype.kind in "mM":
        return False
    try:
        pd.to_numeric(values)
    except (TypeError, ValueError):
        return False
    return True


def encoded(table: Any, encoding: Encoding, used: Iterable[int]) -> np.ndarray:
    """Inputs by rows, NaN where a value is missing. Named columns go by name, and others by position."""
    used, names = list(used), list(encoding.spellings)
    frame = pd.DataFrame(table, columns=getattr(table, "columns", None))
    if not any(isinstance(name, str) for name in frame.columns):
        if frame.shape[1] != len(names):
            raise UserError(f"X has {frame.shape[1]} columns, but the run takes {named(names, 20)}.")
        frame = frame.set_axis(names, axis=1).infer_objects()
    needed = {name: None for position in used for name in sources(encoding.features[position], frame)}
    if absent := [name for name in needed if name not in frame]:
        raise UserError(f"The formula needs {named(absent, 20)}, which X lacks.")
    numbers = np.arange(1, len(frame) + 1)
    columns = [_column(name, frame[name], numbers, encoding) for name in needed]
    blanked = tuple(_without_placeholders(each, encoding.spellings[each.name]) for each in columns)
    if groups := encoding.groups:
        for column in (each for each in columns if each.name == groups.column):
            warn_of_new_groups(column, groups)
    return encode(Table(blanked, numbers), encoding, used)[0]


def warn_of_new_groups(column: Column, groups: Lookup) -> None:
    if new := sorted(set(labels_of(column)).difference(groups.known)):
        warnings.warn(f"{column.name!r} holds {named(new)}, which the search never saw.", RuntimeWarning, 6)


def table_of(frame: pd.DataFrame) -> Table:
    """Every column as what it holds: numbers, dates, or else labels."""
    if not frame.columns.is_unique:
        raise UserError("The columns of X must have different names.")
    numbers, columns = np.arange(1, len(frame) + 1), []
    for name, values in frame.items():
        if values.dtype.kind in "biufM":
            columns.append(
                _column(str(name), values, numbers, Encoding((), {str(name): Spelling(Kind.NUMBER)}))
            )
        else:
            codes, labels = pd.factorize(values)
            columns.append(
                Column(str(name), Kind.CATEGORY, np.where(codes < 0, np.nan, codes), tuple(map(str, labels)))
            )
    return Table(tuple(columns), numbers)


def _without_placeholders(column: Column, spelling: Spelling) -> Column:
    """What stood for a missing value in the run's file, such as -999, does so here too."""
    return replace(
        column, values=np.where(np.isin(column.values, spelling.placeholders), np.nan, column.values)
    )


def _column(name: str, values: pd.Series, numbers: np.ndarray, encoding: Encoding) -> Column:
    if values.dtype.kind == "M":
        seconds = (pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
        return Column(name, Kind.DATE, seconds.to_numpy(float, na_value=np.nan))
    if values.dtype.kind in "biuf" and encoding.spellings[name].kind is not Kind.DATE:
        floats = values.to_numpy(float, na_value=np.nan)
        kind = Kind.BOOLEAN if encoding.spellings[name].kind is Kind.BOOLEAN else Kind.NUMBER
        return Column(name, kind, np.where(np.isfinite(floats), floats, np.nan))
    texts = pa.array(values.astype("string").fillna("").str.strip().tolist(), pa.string())
    cells = Cells(texts, np.zeros(len(values), dtype=bool))
    return read_columns([name], [""], [cells], numbers, Reading(), None, encoding.spellings)[0][0]
