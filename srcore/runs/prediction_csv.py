"""Predictions as CSV, beside the file's own columns, safe to open in a spreadsheet."""

import csv
import io
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from srcore.runs.prediction import Prediction
from srcore.runs.spreadsheets import inert
from srcore.tables.table import Column, Kind

_ADDED = ("outside_training_range", "prediction")


def omissions(prediction: Prediction) -> list[str]:
    """A note for each of the file's columns that is left out."""
    return [
        f"{column.name!r} is not repeated in the output, as it might not come out as it was written."
        for column in prediction.table.columns
        if not _is_repeatable(column)
    ]


def _is_repeatable(column: Column) -> bool:
    """False if what was read may differ from the file: dates in doubt, or codes too long for a float."""
    if column.doubt:
        return False
    known = np.abs(column.values[~np.isnan(column.values)])
    return not (
        column.is_numeric and (known == np.floor(known)).all() and 2**53 < known.max(initial=0) < 1e22
    )


def write_csv(prediction: Prediction, sink: BinaryIO) -> None:
    """UTF-8, with commas and decimal points, whatever the file had."""
    columns = [column for column in prediction.table.columns if _is_repeatable(column)]
    names = [inert(column.name) for column in columns]
    for added in _ADDED:
        earlier = added
        while earlier in names:
            earlier = f"earlier {earlier}"
        names = [earlier if name == added else name for name in names]
    header = io.StringIO()
    csv.writer(header).writerow([*names, *_ADDED])
    sink.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    values = pa.array(prediction.values, mask=np.isnan(prediction.values))
    arrays = [*map(_cells, columns), pa.array(prediction.outside.astype(np.int8)), values]
    table = pa.table(arrays, names=[str(position) for position in range(len(arrays))])
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))


def _cells(column: Column) -> pa.Array:
    missing = np.isnan(column.values)
    if column.is_numeric or column.kind is Kind.EMPTY:
        known = column.values[~missing]
        whole = (known == np.floor(known)).all() and np.abs(known).max(initial=0) <= 2**53
        # As floats, long whole numbers would be written with an exponent.
        return pa.array(
            np.nan_to_num(column.values).astype(np.int64) if whole else column.values, mask=missing
        )
    _, firsts, places = np.unique(column.values, return_index=True, return_inverse=True)
    texts = pa.array([inert(column.cell(row)) for row in firsts], pa.string())
    return texts.take(pa.array(places, mask=missing))
