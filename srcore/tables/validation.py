"""Choosing the rows that the search never sees."""

import numpy as np

from srcore.errors import UserError
from srcore.tables.phrases import counted
from srcore.tables.recipe import Recipe, Split
from srcore.tables.repeats import repeats_in
from srcore.tables.series import Series

NOTHING_HELD_OUT = "Nothing was held out for validation, as you chose."
DEFAULT_SHARE = 0.2
FEWEST_ROWS = 200
"""With fewer different rows, none is held out unless the user asks: a fifth would be too few to judge by."""


def hold_out(
    x: np.ndarray, groups: np.ndarray | None, recipe: Recipe, seed: int, strata: np.ndarray | None = None
) -> tuple[np.ndarray, list[str]]:
    """A mask of the validation rows, and notes.

    `x` is inputs by rows. `groups` holds each row's value in the column that decides the split, and
    `strata` its class, of which the validation rows then have their fair share.
    """
    rows = x.shape[1]
    held_out = np.zeros(rows, dtype=bool)
    if recipe.validation == 0:
        return held_out, [NOTHING_HELD_OUT]
    if recipe.split is Split.RANDOM and (repeats := repeats_in(x)):
        return _hold_out_with_repeats(x, *repeats, recipe, seed, strata)
    if recipe.validation is None and recipe.split is Split.RANDOM and rows < FEWEST_ROWS:
        return held_out, [f"Nothing was held out for validation: with only {rows} rows, the search uses all."]
    wanted = max(1, round(rows * (recipe.validation or DEFAULT_SHARE)))
    random = np.random.default_rng(seed)
    notes = []
    if groups is not None and recipe.split is Split.EXTREMES:
        held_out = _extremes(groups, wanted, str(recipe.extremes))
        notes.append(
            f"Held out the lowest and highest values of {recipe.extremes!r} for validation "
            f"({counted(int(held_out.sum()), 'row')}), so it tests beyond the training rows."
        )
    elif groups is not None:
        _, group_of_row, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            raise UserError(f"{recipe.group!r} has only one group, so none can be held out.")
        if strata is None:
            chosen = _whole_groups(sizes, wanted, random)
        else:
            chosen = _stratified_groups(group_of_row, strata, wanted, random)
        held_out = np.isin(group_of_row, chosen)
        notes.append(
            f"Held out {len(chosen):,} of the {len(sizes):,} groups of {recipe.group!r} for validation "
            f"({counted(int(held_out.sum()), 'row')})."
        )
    elif recipe.split is Split.LAST:
        held_out[-wanted:] = True
        notes.append(f"Held out the last {counted(wanted, 'row')} for validation.")
    elif strata is not None:
        held_out[_stratified(strata, wanted, random)] = True
    else:
        held_out[random.choice(rows, wanted, replace=False)] = True
    return checked(held_out), notes


def hold_out_ends(series: Series, usable: np.ndarray, recipe: Recipe) -> tuple[np.ndarray, list[str]]:
    """As `hold_out`, for the usable rows of several series."""
    held_out = series.ends(recipe.validation or DEFAULT_SHARE, usable)[usable]
    rows = counted(int(held_out.sum()), "row")
    return held_out, [f"Held out the end of each series of {recipe.series!r} for validation ({rows})."]


def checked(held_out: np.ndarray) -> np.ndarray:
    if len(held_out) - held_out.sum() < 2:
        raise UserError(
            f"Holding out {held_out.sum():,} of {len(held_out):,} rows leaves fewer than two to search on. "
            "Lower the validation share."
        )
    return held_out


def _hold_out_with_repeats(
    x: np.ndarray,
    firsts: np.ndarray,
    settings: np.ndarray,
    recipe: Recipe,
    seed: int,
    strata: np.ndarray | None,
) -> tuple[np.ndarray, list[str]]:
    """A formula that has learnt a row by heart also fits its repeats, so those go to the same side."""
    repeats = f"the {len(settings):,} rows have only {counted(len(firsts), 'different set')} of inputs"
    held_out = np.zeros(len(settings), dtype=bool)
    if len(firsts) >= (FEWEST_ROWS if recipe.validation is None else 3):
        chosen, _ = hold_out(x[:, firsts], None, recipe, seed, None if strata is None else strata[firsts])
        held_out = chosen[settings]
        # Nothing could be learnt of a class, or of a category's value, that is held out whole.
        unseen = np.zeros_like(held_out) if strata is None else ~np.isin(strata, strata[~held_out])
        for values in x:
            if np.ptp(seen := values[~held_out]) == 0:
                unseen |= values != seen[0]
        held_out &= ~np.isin(settings, settings[unseen])
    if not held_out.any():
        return held_out, [f"Nothing was held out for validation: {repeats}, and the search needs them all."]
    return held_out, ["Rows with the same inputs are held out together, so that none is tested on its twin."]


def _extremes(values: np.ndarray, wanted: int, name: str) -> np.ndarray:
    """About half at each end. Equal values go together, and at least two different ones are left."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 4:
        raise UserError(
            f"To hold out its extremes, {name!r} needs four different values, not {len(distinct)}."
        )

    def taken(sizes: np.ndarray) -> int:
        return 1 + int(np.abs(sizes.cumsum() - wanted / 2).argmin())

    low = taken(counts[:-3])
    high = taken(counts[low + 2 :][::-1])
    return (values < distinct[low]) | (values >= distinct[-high])


def _stratified(strata: np.ndarray, wanted: int, random: np.random.Generator) -> np.ndarray:
    """Evenly spaced among the rows, shuffled within their classes. Every class keeps a training row."""
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    starts = np.unique(strata[order], return_index=True)[1]
    ends = np.append(starts[1:], len(order))
    counts = np.diff(np.round(ends * wanted / len(order)).astype(int), prepend=0).clip(max=ends - starts - 1)
    return np.concatenate([order[start : start + count] for start, count in zip(starts, counts, strict=True)])


def _stratified_groups(
    group_of_row: np.ndarray, strata: np.ndarray, wanted: int, random: np.random.Generator
) -> list[int]:
    """Of several draws, the one whose share of each class is nearest to the share wanted."""
    sizes, (_, classes) = np.bincount(group_of_row), np.unique(strata, return_inverse=True)
    totals = np.bincount(classes)

    def unfairness(chosen: list[int]) -> float:
        held = np.bincount(classes[np.isin(group_of_row, chosen)], minlength=len(totals))
        return float(np.abs(held / totals - wanted / len(strata)).max() + (held == totals).any())

    draws = int(np.clip(1_000_000 // len(strata), 1, 30))
    return min((_whole_groups(sizes, wanted, random) for _ in range(draws)), key=unfairness)


def _whole_groups(sizes: np.ndarray, wanted: int, random: np.random.Generator) -> list[int]:
    """In random order, each group that brings the count nearer to the one wanted; never none, never all."""
    chosen, total = [], 0
    for group in random.permutation(len(sizes)).tolist():
        if total + sizes[group] / 2 < wanted:
            chosen.append(group)
            total += sizes[group]
    return chosen[: len(sizes) - 1] or [int(sizes.argmin())]
