"""The groups of rows that have parameters of their own."""

import numpy as np

from srcore.errors import UserError
from srcore.expressions.limits import MAX_GROUPS
from srcore.tables.features import Lookup, labels_of
from srcore.tables.phrases import counted, named
from srcore.tables.recipe import Recipe, Split
from srcore.tables.roles import Roles
from srcore.tables.table import Column

FEWEST_ROWS = 3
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
            f"{'only one' if large else 'none'} among its {counted(len(sizes), 'value')}."
        )
    small = np.zeros_like(kept)
    small[kept] = sizes[group_of_row] < FEWEST_ROWS
    if not small.any():
        return kept, []
    labels = labels_of(column, small)
    return kept & ~small, [
        f"Left out {counted(len(labels), 'group')} of {column.name!r} with fewer than {FEWEST_ROWS} rows, "
        f"too few to fit: {named(labels, 20)}."
    ]


def numbering(roles: Roles, name: str, kept: np.ndarray) -> Lookup:
    if name in roles.derived:
        raise UserError(f"--per takes a column of the file, and {name!r} is derived.")
    labels = labels_of(roles.table.column(name), kept)
    return Lookup(name, labels, tuple(map(float, range(len(labels)))))


def within_groups(held_out: np.ndarray, group_of_row: np.ndarray, recipe: Recipe) -> np.ndarray:
    """A split, mended so that the last rows are each group's, and no small group loses any."""
    if recipe.split is Split.GROUPS or not held_out.any():
        return held_out
    sizes, order = np.bincount(group_of_row), np.argsort(group_of_row, kind="stable")
    if recipe.split is Split.LAST:
        to_come = np.empty_like(order)
        to_come[order] = np.repeat(sizes.cumsum(), sizes) - np.arange(len(order))
        held_out = to_come <= np.round(held_out.mean() * sizes)[group_of_row].clip(min=1)
    left = np.bincount(group_of_row[~held_out], minlength=len(sizes))
    # A group that lies wholly among a column's extremes is held out whole, as under that split.
    is_spared = (left < FEWEST_TRAINING_ROWS) & ((left > 0) | (recipe.split is not Split.EXTREMES))
    return held_out & ~is_spared[group_of_row]
