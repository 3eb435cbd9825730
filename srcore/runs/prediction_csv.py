"""Predictions as CSV, beside the file's own columns, safe to open in a spreadsheet."""

import csv
import io
import re
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from srcore.runs.prediction import Prediction
from srcore.runs.spreadsheets import inert
from srcore.tables.classes import label_of
from srcore.tables.table import Column, Kind

_SIGNED = re.compile(r"[-+][0-9.]*")
"""Labels such as -1 and +, which start like a spreadsheet's formula and are none."""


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
    results = _results(prediction)
    for added in results:
        earlier = added
        while earlier in names:
            earlier = f"earlier {earlier}"
        names = [earlier if name == added else name for name in names]
    header = io.StringIO()
    csv.writer(header).writerow([*names, *results])
    sink.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    arrays = [*map(_cells, columns), *results.values()]
    table = pa.table(arrays, names=[str(position) for position in range(len(arrays))])
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))


def _results(prediction: Prediction) -> dict[str, pa.Array]:
    missing = np.isnan(prediction.values)
    results = {"outside_training_range": pa.array(prediction.outside.astype(np.int8))}
    for name, values in zip(("lowest_member", "highest_member"), prediction.band or (), strict=False):
        results[name] = pa.array(values, mask=missing)
    values = pa.array(prediction.values, mask=missing)
    if prediction.called is None or not (classes := prediction.subject.classes):
        return results | {"prediction": values}
    labels = pa.array(map(_text, classes.labels), pa.string())
    called = labels.take(pa.array(prediction.called.astype(np.int8), mask=missing))
    return results | {"probability": values, "prediction": called}


def _text(label: str) -> str:
    return label if _SIGNED.fullmatch(label) else inert(label)


def _cells(column: Column) -> pa.Array:
    missing = np.isnan(column.values)
    if column.is_numeric or column.kind is Kind.EMPTY:
        known = column.values[~missing]
        whole = (known == np.floor(known)).all() and np.abs(known).max(initial=0) <= 2**53
        # As floats, long whole numbers would be written with an exponent.
        return pa.array(
            np.nan_to_num(column.values).astype(np.int64) if whole else column.values, mask=missing
        )
    values, places = np.unique(column.values, return_inverse=True)
    texts = pa.array(
        ["" if np.isnan(each) else _text(label_of(column, each)) for each in values], pa.string()
    )
    return texts.take(pa.array(places, mask=missing))
