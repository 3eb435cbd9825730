"""The one reader: from a file to a table."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from srcore.tables.table import Column, Kind, Reading, Spelling, Table

__all__ = ["Reading", "read_table"]


def read_table(
    path: str | Path, reading: Reading | None = None, known: Mapping[str, Spelling] | None = None
) -> Table:
    """Read a file. `known` holds the spellings of the columns that a model was trained on."""
    frame = pd.read_csv(path, float_precision="round_trip")
    columns = []
    for name, cells in frame.items():
        if cells.dtype.kind in "if":
            columns.append(Column(str(name), Kind.NUMBER, cells.to_numpy(float)))
        else:
            codes, labels = pd.factorize(cells, sort=True)
            columns.append(
                Column(str(name), Kind.CATEGORY, np.where(codes < 0, np.nan, codes), tuple(labels))
            )
    return Table(tuple(columns), np.arange(len(frame)) + 2, Reading(",", ".", 1))
