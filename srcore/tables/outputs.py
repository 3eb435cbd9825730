"""Further results of an experiment, which would give its target away if they were taken for inputs.

Numbers alone cannot tell them: in y = a*b each column follows from the other two. But whoever makes a table
puts the results together at its end, and names them alike. So a likely output is a column that is named
like the target, stands with it at the end, and follows from the columns before them.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from srcore.tables.headings import split_heading
from srcore.tables.table import Column, Kind

_NUMBERED = re.compile(r"(.*[^\W\d_])(?:[ _.-]*\d+|[ _.-]+[a-z])")
_LAST_WORD = re.compile(r".+[ _.-]([^\W\d_]{4,})")
"""A shorter ending is more often a unit or a subscript than a noun."""
_MOST_ROWS = 300
_RIDGE = 0.03
_EXPLAINED = 0.75
"""The share of its variance from which a column counts as following from others."""


def likely_outputs(candidates: Sequence[Column], target: Column) -> list[str]:
    """`candidates` are the target and what would be its inputs, in the file's order."""
    family = _family(target)
    results = list(takewhile(lambda column: _family(column) == family, reversed(candidates)))
    causes = candidates[: -len(results)]
    if family is None or target not in results or not causes:
        return []
    return [each.name for each in results if each is not target and _explained(each, causes) > _EXPLAINED]


def _family(column: Column) -> str | None:
    """What `Y1` shares with `Y2`, or `heating load` with `cooling load`."""
    label = split_heading(column.name).label.casefold()
    match = _NUMBERED.fullmatch(label) or _LAST_WORD.fullmatch(label)
    return match[1] if match and column.kind is Kind.NUMBER else None


def _explained(column: Column, causes: Sequence[Column]) -> float:
    """The leave-one-out R² of kernel ridge regression, on ranks so that no scale or outlier matters."""
    rows = np.flatnonzero(~np.isnan([each.values for each in (column, *causes)]).any(axis=0))
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    if len(rows) < 3 or not (y := _ranks(column.values[rows])).any():
        return 0.0
    x = np.array([_ranks(each.values[rows]) for each in causes])
    products = x.T @ x / len(causes)
    distances = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    inverse = np.linalg.inv(np.exp(-distances) + products + _RIDGE * np.eye(len(rows)))
    return 1 - float(np.mean(np.square(inverse @ y / inverse.diagonal())))


def _ranks(values: np.ndarray) -> np.ndarray:
    """With a mean of 0 and, unless all are equal, a variance of 1."""
    ranks = np.unique(values, return_inverse=True)[1]
    return (ranks - ranks.mean()) / (ranks.std() or 1)
