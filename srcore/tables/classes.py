"""The two classes of a classification, in the user's own labels."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from srcore.tables.features import is_text, trusted
from srcore.tables.table import Column, Kind


@dataclass(frozen=True)
class Classes:
    """A dataset's target is 1 for the positive class, and a formula gives the log-odds of that."""

    negative: str
    positive: str
    rest: tuple[str, ...] = ()
    """The labels that make up the negative class, if there are several."""

    @property
    def labels(self) -> tuple[str, str]:
        return self.negative, self.positive

    def observed(self, column: Column) -> np.ndarray:
        """1 or 0 for each row of a target, and NaN where it has no label or one that the search never saw."""
        known = (self.positive, *(self.rest or (self.negative,)))
        values, positions = np.unique(trusted(column).values, return_inverse=True)
        found = [None if np.isnan(value) else matching(label_of(column, value), known) for value in values]
        return np.array([np.nan if each is None else each == self.positive for each in found], float)[
            positions
        ]

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(stored["negative"], stored["positive"], tuple(stored.get("rest", ())))


def label_of(column: Column, value: float) -> str:
    """A value as the file spells it."""
    if column.kind is Kind.BOOLEAN and column.words:
        return column.words[int(value)]
    return Column("", column.kind, np.array([value + 0.0]), column.labels).cell(0)


def class_codes(column: Column) -> np.ndarray:
    """The column's values, where labels that differ only in case or spacing take their commonest's value.

    If that would leave a single class, as with `AA` and `Aa`, the case is taken to mean something.
    """
    values = trusted(column).values
    if not is_text(column) or not 1 < len(set(map(folded, column.labels))) < len(column.labels):
        return values
    known = ~np.isnan(values)
    counts = np.bincount(values[known].astype(int), minlength=len(column.labels))
    commonest = {folded(column.labels[code]): code for code in np.argsort(counts, kind="stable")}
    codes = np.array([commonest[folded(label)] for label in column.labels])
    return np.where(known, codes[np.nan_to_num(values).astype(int)], np.nan)


def matching(text: str, labels: tuple[str, ...]) -> str | None:
    """The label that a text means, though it may be spelt `yes` for `TRUE`, or `1.0` for `1`."""
    for key in (str, folded, _as_number):
        if len(same := [label for label in labels if key(label) == key(text)]) == 1:
            return same[0]
    return None


def folded(label: str) -> str:
    """The same for labels that differ only in case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", label).split()).casefold()


def _as_number(label: str) -> float | str:
    try:
        return float({"yes": 1, "true": 1, "no": 0, "false": 0}.get(folded(label), label))
    except ValueError:
        return label
