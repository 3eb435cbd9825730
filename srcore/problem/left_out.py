"""Rows that the user leaves out by number. The run keeps them, so they can come back."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.fields import setting
from srcore.problem.rows import subset

_SPAN = re.compile(r"\s*(\d{1,12})(?:\.\.(\d{1,12}))?\s*")


@dataclass(frozen=True, kw_only=True)
class RowSettings:
    without_rows: tuple[str, ...] = setting(
        (),
        "Without rows",
        "Rows to leave out, by their numbers in the file, as in 7,40..45.",
        typed_as="ROWS",
        repeated=True,
    )


def rows_text(numbers: Iterable[int]) -> str:
    """As the setting takes them."""
    rows = np.unique(list(numbers))
    spans = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    return ",".join(f"{span[0]}" + f"..{span[-1]}" * (len(span) > 1) for span in spans if len(span))


def named_rows(dataset: Dataset, texts: Sequence[str]) -> np.ndarray:
    """A mask of the rows that the texts name."""
    firsts, lasts = np.sort(_spans(texts), axis=0).T
    return np.searchsorted(firsts, dataset.row_numbers, "right") > np.searchsorted(lasts, dataset.row_numbers)


def rows_left(dataset: Dataset, texts: Sequence[str]) -> Dataset:
    return subset(dataset, np.flatnonzero(~named_rows(dataset, texts))) if texts else dataset


def checked_rows_left(dataset: Dataset, texts: Sequence[str]) -> Dataset:
    if not texts:
        return dataset
    numbers, (firsts, lasts) = np.sort(dataset.row_numbers), _spans(texts).T
    if (absent := firsts[np.searchsorted(numbers, firsts) == np.searchsorted(numbers, lasts, "right")]).size:
        raise UserError(f"Row {absent[0]} is not among the search's rows, {numbers[0]} to {numbers[-1]}.")
    left = rows_left(dataset, texts)
    if np.count_nonzero(~left.held_out) < 2 or dataset.held_out.any() != left.held_out.any():
        raise UserError("That would leave too few rows to train on, or none of those that are held out.")
    for group in np.setdiff1d(dataset.x[-1], left.x[-1]) if dataset.groups else ():
        label = dataset.groups[int(group)]
        raise UserError(f"That would leave the group {label!r} no rows. Start a new search without it.")
    return left


def _spans(texts: Sequence[str]) -> np.ndarray:
    spans = []
    for part in ",".join(texts).split(","):
        if not (found := _SPAN.fullmatch(part)) or int(found[1]) > int(found[2] or found[1]):
            raise UserError(f"Write rows as in 7,40..45, not {part[:60]!r}.")
        spans.append((int(found[1]), int(found[2] or found[1])))
    return np.array(spans)
