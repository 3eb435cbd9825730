"""Predicting from a raw file with a run's model."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from srcore.errors import UserError
from srcore.formulas.tree import columns_used, evaluate
from srcore.search.rounds import Model
from srcore.store.run import Run
from srcore.tables.encoding import Encoding, encode
from srcore.tables.phrases import counted
from srcore.tables.reading import read_table
from srcore.tables.table import Reading, Table


@dataclass(frozen=True, eq=False)
class Prediction:
    model: Model
    table: Table
    values: np.ndarray
    """One for each row of the table, NaN where there is none."""
    notes: tuple[str, ...]


def predict(run: Run, path: Path, reading: Reading | None = None, model_id: str | None = None) -> Prediction:
    """Columns are matched by name. The model defaults to the recommended one."""
    model = run.summary().recommended if model_id is None else run.model(model_id)
    if model is None:
        raise UserError(f"The run {run.id} has no models to predict with.")
    encoding = Encoding.from_json(run.about.source.encoding)
    table = read_table(path, reading, known=encoding.spellings)
    used = columns_used(model.tree)
    x, notes = encode(table, encoding, used)
    complete = ~np.isnan(x[used]).any(axis=0)
    # Some operators, such as a power of zero, would hide a missing input.
    values = np.where(complete, evaluate(model.tree, x), np.nan)
    if (undefined := table.row_numbers[complete & np.isnan(values)]).size:
        rows = counted(len(undefined), "row")
        notes += (
            f"The formula is undefined in {rows}, from row {undefined[0]}. Such rows have no prediction.",
        )
    return Prediction(model, table, values, (*table.notes, *notes))
