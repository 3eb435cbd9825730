"""The groups of rows that have parameters of their own."""

from collections.abc import Container, Iterator, Mapping
from itertools import chain, count

import numpy as np

from srcore.errors import UserError
from srcore.expressions.limits import MAX_GROUPS
from srcore.problem.dataset import Dataset
from srcore.tables.features import Lookup, labels_of
from srcore.tables.phrases import counted, named
from srcore.tables.recipe import Recipe, Split
from srcore.tables.table import Column, Kind, Table
from srcore.tables.validation import hold_out

FEWEST_ROWS = 3
TOO_FEW = "too few to fit"
"""It stands in the note that names the groups with fewer."""
FEWEST_TRAINING_ROWS = 5
"""A group gives no row to validation that would leave it fewer."""


def of_fit_size(column: Column, kept: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The kept rows, less those of groups that are too small to fit, and a note that names them."""
    _, group_of_row, sizes = np.unique(column.values[kept], return_inverse=True, return_counts=True)
    large = np.count_nonzero(sizes >= FEWEST_ROWS)
    if large > MAX_GROUPS:
        raise UserError(
            f"{column.name!r} has {large:,} groups, and --per takes up to {MAX_GROUPS:,}. "
            "Keep some of them (--keep) to find the form."
        )
    if large < 2:
        raise UserError(
            f"--per needs two groups of {FEWEST_ROWS} rows or more, and {column.name!r} has "
            f"{'only one' if large else 'none'} among its {counted(len(sizes), 'value')}. "
            "Name the column that tells the groups apart, not the target."
        )
    small = np.zeros_like(kept)
    small[kept] = sizes[group_of_row] < FEWEST_ROWS
    if not small.any():
        return kept, []
    labels = labels_of(column, small)
    return kept & ~small, [
        f"Left out {counted(len(labels), 'group')} of {column.name!r} with fewer than {FEWEST_ROWS} rows, "
        f"{TOO_FEW}: {named(labels, 20)}."
    ]


def numbering(column: Column, kept: np.ndarray) -> Lookup:
    labels = labels_of(column, kept)
    return Lookup(column.name, labels, tuple(map(float, range(len(labels)))))


def hold_out_within(
    x: np.ndarray, labels: np.ndarray, splitting: np.ndarray | None, recipe: Recipe, seed: int
) -> tuple[np.ndarray, list[str]]:
    """As `hold_out`, but each group that is not small gives its share: at random, or its last rows."""
    group_of_row = np.unique(labels, return_inverse=True)[1]
    strata = group_of_row if splitting is None else None
    held_out, notes = hold_out(np.vstack([x, group_of_row]), splitting, recipe, seed, strata)
    if recipe.split is Split.GROUPS or not held_out.any():
        return held_out, notes
    sizes, order = np.bincount(group_of_row), np.argsort(group_of_row, kind="stable")
    if recipe.split is Split.LAST:
        to_come = np.empty_like(order)
        to_come[order] = np.repeat(sizes.cumsum(), sizes) - np.arange(len(order))
        held_out = to_come <= np.round(held_out.mean() * sizes)[group_of_row].clip(min=1)
        notes = [f"Held out the last rows of each group of {recipe.per!r} for validation."]
    left = np.bincount(group_of_row[~held_out], minlength=len(sizes))
    # A group that lies wholly among a column's extremes is held out whole, as under that split.
    is_spared = (left < FEWEST_TRAINING_ROWS) & ((left > 0) | (recipe.split is not Split.EXTREMES))
    held_out &= ~is_spared[group_of_row]
    return held_out, notes if held_out.any() else ["Nothing was held out: no group has rows to spare."]


def constant_within(columns: Mapping[str, np.ndarray], dataset: Dataset) -> dict[str, np.ndarray]:
    """Each group's value, in those columns of the dataset's rows that differ between groups alone."""
    _, firsts, group_of_row = np.unique(dataset.x[-1], return_index=True, return_inverse=True)
    return {
        name: values[firsts]
        for name, values in columns.items()
        if (values == values[firsts][group_of_row]).all() and np.ptp(values)
    }


def traits_in(table: Table, dataset: Dataset) -> dict[str, list[float]]:
    """Of a file's columns that are no inputs, those that describe the groups."""
    rows = np.isin(table.row_numbers, dataset.row_numbers)
    if not dataset.groups or rows.sum() != len(dataset.y):
        return {}
    others = (each for each in table.columns if each.name not in (*dataset.inputs, dataset.target))
    columns = {each.name: each.values[rows] for each in others if each.kind in (Kind.NUMBER, Kind.BOOLEAN)}
    return {name: values.tolist() for name, values in constant_within(columns, dataset).items()}


def own_names(taken: Container[str]) -> Iterator[str]:
    """For parameters that the groups have of their own."""
    return (name for name in chain("abckmpqrs", map("p{}".format, count(1))) if name not in taken)
