"""Predicting from a raw file with a run's model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from srcore.formulas.tree import columns_used, evaluate
from srcore.runs.exporting import chosen_model, training_ranges
from srcore.search.rounds import Model
from srcore.store.run import Run
from srcore.tables.encoding import Encoding, encode, undefined_rows
from srcore.tables.phrases import counted, listed
from srcore.tables.reading import read_table
from srcore.tables.table import Reading, Table


@dataclass(frozen=True, eq=False)
class Prediction:
    model: Model
    table: Table
    values: np.ndarray
    """One for each row of the table, NaN where there is none."""
    outside: np.ndarray
    """True where an input of the formula lies beyond its range in the training rows."""
    notes: tuple[str, ...]


def predict(run: Run, path: Path, reading: Reading | None = None, model_id: str | None = None) -> Prediction:
    """Columns are matched by name. The model defaults to the recommended one."""
    model = chosen_model(run, model_id)
    encoding = Encoding.from_json(run.about.source.encoding)
    table = read_table(path, reading, known=encoding.spellings)
    used = columns_used(model.tree)
    x, notes = encode(table, encoding, used)
    complete = ~np.isnan(x[used]).any(axis=0)
    # Some operators, such as a power of zero, would hide a missing input.
    values = np.where(complete, evaluate(model.tree, x), np.nan)
    for position in used:
        if (undefined := table.row_numbers[undefined_rows(table, encoding, position, x[position])]).size:
            notes += (_undefined(f"The derived column {run.about.inputs[position]!r}", undefined),)
    if (undefined := table.row_numbers[complete & np.isnan(values)]).size:
        notes += (_undefined("The formula", undefined),)
    outside, exceeded = np.zeros(table.rows, dtype=bool), []
    for position, (low, high) in training_ranges(run, model).items():
        if (beyond := (x[position] < low) | (x[position] > high)).any():
            outside |= beyond
            exceeded.append(f"{run.about.inputs[position]!r} ({low:.6g} to {high:.6g})")
    if exceeded:
        rows = counted(int(outside.sum()), "row")
        notes += (
            f"Outside the training range of {listed(exceeded)}: {rows}. The formula extrapolates there.",
        )
    return Prediction(model, table, values, outside, (*table.notes, *notes))


def _undefined(subject: str, row_numbers: np.ndarray) -> str:
    rows = counted(len(row_numbers), "row")
    return f"{subject} is undefined in {rows}, from row {row_numbers[0]}. Such rows have no prediction."
