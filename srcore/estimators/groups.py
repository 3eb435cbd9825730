"""The column of X that tells groups apart, where each has parameters of its own."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from srcore.errors import UserError
from srcore.estimators.frames import check_complete
from srcore.problem.groups import numbering, of_fit_size
from srcore.tables.features import Lookup, values_of
from srcore.tables.phrases import named
from srcore.tables.table import Column, Kind


@dataclass(frozen=True)
class Groups:
    numbering: Lookup
    kind: Kind

    @classmethod
    def of(cls, column: Column, kept: np.ndarray) -> Self:
        kept, notes = of_fit_size(column, kept)
        for note in notes:
            warnings.warn(note, stacklevel=4)
        return cls(numbering(column, kept), column.kind)

    def numbers(self, column: Column) -> np.ndarray:
        """NaN for a group that is not known."""
        return values_of(self.numbering, {column.name: column})


def without_groups(table: Any, name: str) -> tuple[pd.DataFrame, Column]:
    """And their column. Those of an array are called x0, x1 and so on."""
    frame = pd.DataFrame(table)
    if not any(isinstance(each, str) for each in frame.columns):
        frame = frame.set_axis([f"x{column}" for column in range(frame.shape[1])], axis=1).infer_objects()
    if name not in frame.columns:
        raise UserError(f"per is {name!r}, but the columns of X are {named(map(str, frame.columns), 20)}.")
    values, rest = frame[name], frame.drop(columns=name)
    check_complete(values, name)
    if values.dtype.kind in "iuf":
        return rest, Column(name, Kind.NUMBER, values.to_numpy(float))
    labels, codes = np.unique(values.astype(str).to_numpy(str), return_inverse=True)
    return rest, Column(name, Kind.CATEGORY, codes.astype(float), tuple(labels.tolist()))
