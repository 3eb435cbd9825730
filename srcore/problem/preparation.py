"""From a table and a recipe to the numbers that a search fits."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.problem.balancing import balanced
from srcore.problem.dataset import Dataset
from srcore.problem.error_bars import bar_weights
from srcore.problem.giveaways import giveaway_notes
from srcore.problem.groups import hold_out_within, numbering, of_fit_size
from srcore.problem.tasks import classes_for
from srcore.tables import ranges
from srcore.tables.classes import Classes, class_codes, label_of
from srcore.tables.encoding import Encoding
from srcore.tables.features import (
    Elapsed,
    Feature,
    Indicator,
    Lagged,
    Number,
    elapsed_of,
    is_text,
    labels_of,
    leaves,
    sources,
    trusted,
    values_of,
    within,
)
from srcore.tables.lags import ONE_STEP_AHEAD, offered_lags, series_notes
from srcore.tables.phrases import counted, listed, named
from srcore.tables.recipe import Recipe, Split
from srcore.tables.roles import Omission, Roles, assign_roles
from srcore.tables.table import FRACTION, Column, Kind, Table
from srcore.tables.validation import checked, hold_out, hold_out_ends

MOST_CATEGORIES = 100
MOST_INDICATOR_CELLS = 100_000_000


def prepare(table: Table, recipe: Recipe, seed: int) -> tuple[Dataset, Encoding]:
    """The dataset's notes are about the recipe; the table has its own, about the reading."""
    roles = assign_roles(table, recipe)
    inputs = _inputs(roles, recipe)
    if roles.series and recipe.lags:
        lags = offered_lags(roles, inputs, recipe, roles.series)
        inputs += (earlier := [each.column for each in lags.values()])
        longer = replace(roles.table, columns=(*roles.table.columns, *earlier))
        roles = replace(roles, table=longer, derived={**roles.derived, **lags})
    kept, row_notes = _rows(roles, inputs, recipe)
    rows = int(kept.sum())
    features = _named_features(inputs, roles, recipe, kept)
    classes = classes_for(roles, recipe)

    columns = {column.name: column for column in table.columns}
    x = np.empty((len(features), rows))
    for position, feature in enumerate(features.values()):
        x[position] = values_of(feature, columns)[kept]
    if classes:
        target_name, strata = roles.target.name, class_codes(roles.target)[kept]
        y = classes.observed(replace(roles.target, values=strata))
    else:
        ((target_name, target),) = _features(roles.target, roles, recipe, kept)
        y, strata = values_of(target, columns)[kept], None
    weights = np.ones(rows) if recipe.weights is None else roles.table.column(recipe.weights).values[kept]
    sigma = None
    if recipe.sigma is not None:
        if classes:
            advice = "" if is_text(roles.target) else ", or choose a regression (--task)"
            raise UserError(
                f"{target_name!r} holds classes, which have no error bars. "
                f"Leave out {recipe.sigma!r} (--sigma){advice}."
            )
        weights = bar_weights(sigma := bars_of(roles.table, roles.target, recipe.sigma, kept))
    if len(recipe.targets) > 1:
        # The split is of the rows that any target can use, and so the same for all.
        any_target = replace(roles.target, values=np.where(roles.known, 0.0, np.nan))
        pool, _ = _rows(replace(roles, target=any_target), inputs, recipe)
        pooled = np.array([values_of(feature, columns)[pool] for feature in features.values()])
        held_out, split_notes = _split(roles, pool, pooled, recipe, seed, None)
        held_out = checked(held_out[kept[pool]])
    else:
        held_out, split_notes = _split(roles, kept, x, recipe, seed, strata)
    dataset = Dataset(
        tuple(features), target_name, x, y, weights, held_out, table.row_numbers[kept], sigma=sigma
    )

    notes = [
        *giveaway_notes(_present(dataset, features.values()), bool(classes)),
        *_column_notes(table, roles, recipe, inputs),
        *(() if classes else _bar_notes(roles, recipe)),
        *(series_notes(roles.series, recipe) if roles.series else ()),
        *row_notes,
        *split_notes,
    ]
    if classes:
        notes[:0] = _class_notes(dataset, classes, roles.target)
    if recipe.balance:
        dataset = balanced(dataset)
        notes.append(
            "Rows are balanced: those in sparse regions of the inputs count for more, in every error."
        )
    if y.min() == y.max():
        notes.insert(0, f"{target_name!r} is {y[0]:.15g} in every row, so there is nothing to explain.")
    if recipe.per is not None:
        if recipe.per in roles.derived:
            raise UserError(f"--per takes a column of the file, and {recipe.per!r} is derived.")
        features[recipe.per] = numbers = numbering(columns[recipe.per], kept)
        x = np.vstack([x, values_of(numbers, columns)[kept]])
        dataset = replace(dataset, inputs=tuple(features), x=x, groups=numbers.known)
    read = {name: columns[name] for feature in features.values() for name in sources(feature)}
    for leaf in {leaf: None for feature in features.values() for leaf in leaves(feature)}:
        if isinstance(leaf, Lagged):
            origin = read.get(leaf.part.column) if isinstance(leaf.part, Number) else None
            unit = origin.unit if origin else ""
            read[leaf.column] = Column(leaf.column, Kind.NUMBER, values_of(leaf, columns), unit=unit)
    encoding = Encoding(tuple(features.values()), {name: read[name].spelling for name in read}, classes)
    training = np.flatnonzero(kept)[~held_out]
    extents = {name: _extent(each.values[training]) for name, each in read.items() if not is_text(each)}
    encoding = replace(encoding, extents={name: extent for name, extent in extents.items() if extent})
    if recipe.looks_back and not classes:
        encoding = replace(encoding, target=target)
        if any(target in within(feature) for feature in features.values()):
            notes.append(ONE_STEP_AHEAD)
    return replace(dataset, notes=tuple(notes)), encoding


def _present(dataset: Dataset, features: Iterable[Feature]) -> Dataset:
    """Without the offered lags. That the target follows from its past gives nothing away."""
    kept = [position for position, feature in enumerate(features) if not isinstance(feature, Lagged)]
    if len(kept) == len(dataset.inputs):
        return dataset
    return replace(dataset, inputs=tuple(dataset.inputs[position] for position in kept), x=dataset.x[kept])


def _split(
    roles: Roles, rows: np.ndarray, x: np.ndarray, recipe: Recipe, seed: int, strata: np.ndarray | None
) -> tuple[np.ndarray, list[str]]:
    if roles.series and len(roles.series.rows) > 1 and recipe.split is Split.LAST and recipe.validation != 0:
        return hold_out_ends(roles.series, rows, recipe)
    splitting = recipe.group or recipe.extremes
    groups = None if splitting is None else roles.table.column(splitting).values[rows]
    if recipe.per is None:
        return hold_out(x, groups, recipe, seed, strata)
    return hold_out_within(x, roles.table.column(recipe.per).values[rows], groups, recipe, seed)


def _extent(values: np.ndarray) -> list[float]:
    """The least, the median and the greatest. Empty if there are no values."""
    values = values[~np.isnan(values)]
    return np.quantile(values, [0, 0.5, 1], method="lower").tolist() if values.size else []


def _inputs(roles: Roles, recipe: Recipe) -> list[Column]:
    target = roles.target.name
    if recipe.inputs is None:
        names = roles.default_inputs
        if not names and np.nanmin(roles.target.values) == np.nanmax(roles.target.values):
            # A constant target needs no help from its inputs, but a search needs one.
            names = tuple(name for name, why in roles.omissions.items() if why is Omission.CONSTANT)
    else:
        names = tuple(name for name in dict.fromkeys(recipe.inputs) if name != recipe.per)
    if not names and not recipe.lags:
        if recipe.inputs is not None:
            raise UserError("Choose at least one input.")
        others = listed(f"{name!r} ({why})" for name, why in roles.omissions.items())
        cause = f"Left out: {others}." if others else "It is the only column."
        raise UserError(f"There is no numeric input to explain {target!r} with. {cause}")
    by_name = {column.name: column for column in roles.table.columns}
    inputs = [by_name.get(name) or roles.table.column(name) for name in names]
    for column in inputs:
        if column.name == target:
            raise UserError(f"{target!r} is the target, so it cannot also be an input.")
        if column.name in recipe.targets:
            raise UserError(f"{column.name!r} is one of the targets, so it cannot also be an input.")
        if column.name == recipe.sigma:
            raise UserError(f"{column.name!r} holds the error bars (--sigma), so it cannot also be an input.")
        if roles.omissions.get(column.name) is Omission.FROM_TARGET:
            source = named(sorted(roles.derived[column.name].present & {target, *recipe.targets}))
            raise UserError(
                f"{column.name!r} is computed from the target {source}, so as an input it would give the "
                "answer away. Leave it out, or make it the target."
            )
        if column.kind is Kind.TEXT and column.name not in recipe.categories:
            raise UserError(f"{column.name!r} is free text. Leave it out, or mark it as a category.")
    return inputs


def _rows(roles: Roles, inputs: list[Column], recipe: Recipe) -> tuple[np.ndarray, list[str]]:
    """A mask of the usable rows, and a note for each reason that cost some."""
    table = roles.table
    kept = np.ones(table.rows, dtype=bool)
    notes = []

    def keep(mask: np.ndarray, otherwise: str) -> None:
        lost = table.row_numbers[kept & ~mask]
        if lost.size:
            which = (
                f" ({'row' if lost.size == 1 else 'rows'} {listed(map(str, lost))})" if lost.size < 6 else ""
            )
            notes.append(f"Left out {lost.size:,} of {table.rows:,} rows{which} where {otherwise}.")
        np.logical_and(kept, mask, out=kept)

    for span in recipe.ranges:
        if span.column not in table.names:
            raise UserError(
                f"A range of rows is on {span.column!r}, but the columns are {named(table.names, 20)}."
            )
        keep(ranges.rows_kept(span, table.column(span.column)), ranges.describe(span))
    if recipe.weights is not None:
        keep(weights_of(table, recipe.weights, kept) != 0, f"the weight {recipe.weights!r} is zero")

    if recipe.sigma is not None:
        _check_numbers(table.column(recipe.sigma), "error bars")

    if recipe.extremes is not None and is_text(table.column(recipe.extremes)):
        raise UserError(
            f"{recipe.extremes!r} holds text, so it has no extremes. Hold out whole groups (--group)."
        )

    if roles.series and recipe.lags:
        steps = roles.series.steps
        keep((steps < 0) | (steps >= recipe.lags), "the series has only begun, and lacks earlier values")

    names = (
        recipe.weights,
        recipe.sigma,
        recipe.per,
        recipe.group,
        recipe.extremes,
        recipe.time,
        recipe.series,
    )
    others = [table.column(name) for name in names if name is not None]
    complete, gaps = kept.copy(), {}
    for column in (roles.target, *inputs, *others):
        missing = np.isnan(trusted(column).values) & kept
        if missing.any():
            gaps[column.name] = int(missing.sum())
            complete &= ~missing
    worst = sorted(gaps, key=gaps.__getitem__, reverse=True)
    counts = named(gaps) if len(gaps) == 1 else listed(f"{name!r} ({gaps[name]:,})" for name in worst)
    keep(complete, f"a value is missing, in {counts}")
    if recipe.per is not None:
        kept, small = of_fit_size(table.column(recipe.per), kept)
        notes += small
    if kept.sum() < 2:
        raise UserError(
            f"{'Only one' if kept.any() else 'No'} row is left, and a search needs two. {' '.join(notes)}"
        )
    return kept, notes


def _check_numbers(column: Column, role: str) -> None:
    if is_text(column) or column.kind is Kind.DATE:
        raise UserError(f"The {role} {column.name!r} must be numbers.")


def weights_of(table: Table, name: str, kept: np.ndarray) -> np.ndarray:
    _check_numbers(column := table.column(name), "weights")
    if (negative := table.row_numbers[kept & (column.values < 0)]).size:
        raise UserError(
            f"The weight {name!r} is negative in row {negative[0]}. Weights must be zero or more: "
            "mend them, or leave such rows out by a range."
        )
    return column.values


def bars_of(table: Table, target: Column, name: str, kept: np.ndarray) -> np.ndarray:
    """In the target's units."""
    column = table.column(name)
    bars = column.values[kept]
    if _are_shares(column, target):
        bars = bars * np.abs(target.values[kept])
    elif column.unit and target.unit and column.unit != target.unit:
        raise UserError(
            f"The error bars {name!r} are in {column.unit!r}, but {target.name!r} is in {target.unit!r}. "
            "Derive a column of bars in the same unit (--derive)."
        )
    if (wrong := np.flatnonzero(bars <= 0)).size:
        first = wrong[0]
        raise UserError(
            f"The error bar {name!r} is {'negative' if bars[first] else 'zero'} in row "
            f"{table.row_numbers[kept][first]}. A standard deviation must be above zero: "
            "mend such rows, or leave them out by a range."
        )
    return bars


def _are_shares(bars: Column, target: Column) -> bool:
    return bars.unit == FRACTION != target.unit


def _bar_notes(roles: Roles, recipe: Recipe) -> Iterator[str]:
    target = roles.target
    if offered := roles.offered_bars(recipe):
        yield (
            f"{offered!r} looks like the error bars of {target.name!r}, "
            f"and can weight the rows (--sigma {shlex.quote(offered)})."
        )
    if recipe.sigma is not None:
        bars = roles.table.column(recipe.sigma)
        shares = ", in percent of its value" * _are_shares(bars, target)
        yield (
            f"{bars.name!r} is taken as the standard deviation of {target.name!r}{shares}, "
            "so rows with small bars count for more, in every error."
        )
        if bars.error_of not in (None, target.name):
            yield f"{bars.name!r} looks like the error bars of {bars.error_of!r}, which is not the target."


def _named_features(
    inputs: list[Column], roles: Roles, recipe: Recipe, kept: np.ndarray
) -> dict[str, Feature]:
    taken = set(roles.table.names)
    features: dict[str, Feature] = {}
    for column in inputs:
        for name, feature in _features(column, roles, recipe, kept):
            # An indicator's or a date's name must not shadow a column of the file.
            while name != column.name and name in taken:
                name += "'"
            taken.add(name)
            features[name] = feature
    indicators = sum(isinstance(feature, Indicator) for feature in features.values())
    if indicators * int(kept.sum()) > MOST_INDICATOR_CELLS:
        raise UserError(
            f"The categories make {indicators:,} indicators on {kept.sum():,} rows, which is more than "
            f"{MOST_INDICATOR_CELLS:,} values. Leave some of those columns out."
        )
    return features


def _features(
    column: Column, roles: Roles, recipe: Recipe, kept: np.ndarray
) -> Iterator[tuple[str, Feature]]:
    name = column.name
    if name in roles.derived:
        yield name, roles.derived[name].formula
    elif is_text(column) or name in recipe.categories:
        if (count := len(np.unique(column.values[kept]))) > MOST_CATEGORIES:
            raise UserError(
                f"{name!r} has {count:,} different values, and a category may have up to {MOST_CATEGORIES}."
            )
        labels = labels_of(column, kept)
        # Of two values, one indicator says all.
        for label in labels[1:] if len(labels) == 2 else labels:
            yield f"{name} = {label}", Indicator(name, label, labels)
    elif column.kind is Kind.DATE:
        elapsed = elapsed_of(name, column.values[kept])
        yield f"{name} ({elapsed.scale})", elapsed
    else:
        yield name, Number(name)


def _class_notes(dataset: Dataset, classes: Classes, target: Column) -> Iterator[str]:
    """Refuses training rows of a single class."""
    name, held_out = dataset.target, dataset.held_out
    no, yes = (counted(int(np.count_nonzero(dataset.y == value)), "row") for value in (0, 1))
    others = (
        " or ".join(map(repr, classes.rest or [classes.negative])) if len(classes.rest) < 4 else "another"
    )
    yield f"Formulas give the log-odds that {name!r} is {classes.positive!r} ({yes}), not {others} ({no})."
    for value, label in enumerate(classes.labels):
        rows = dataset.y == value
        if not rows.any():
            raise UserError(f"No usable row is left where {name!r} is {label!r}, so there is one class only.")
        if held_out[rows].all():
            raise UserError(
                f"Every row where {name!r} is {label!r} would be held out, which leaves none to learn from. "
                "Hold out rows at random."
            )
        if held_out.any() and not held_out[rows].any():
            yield f"No validation row is {label!r}, so the validation error says nothing about that class."
    codes = class_codes(target)
    respelt = np.abs(codes - target.values) > 0
    if pairs := sorted(set(zip(target.values[respelt], codes[respelt], strict=True))):
        taken = (f"{label_of(target, old)!r} as {label_of(target, new)!r}" for old, new in pairs)
        yield f"In {name!r}, took {listed(taken)}."


def _column_notes(table: Table, roles: Roles, recipe: Recipe, inputs: list[Column]) -> Iterator[str]:
    target, used = roles.target.name, {column.name for column in inputs}
    if recipe.target is None and target != table.names[-1]:
        kind = "" if is_text(roles.target) else " of numbers"
        yield f"The target is {target!r}, the last column{kind} that has no other use."
    told = {*recipe.targets, recipe.per, recipe.time, recipe.series, recipe.sigma, roles.offered_bars(recipe)}
    for omission in Omission:
        names = [name for name, why in roles.omissions.items() if why is omission]
        if recipe.inputs is None and (unused := [name for name in names if name not in used | told]):
            yield f"Left out of the inputs ({omission}): {named(unused)}." + (
                f" A column that is named like {target!r} and follows from those before it could give the "
                "answer away. To have it back, choose it as an input (--inputs)."
            ) * (omission is Omission.OUTPUT)
        if omission is Omission.IN_TARGET and (leaking := [name for name in names if name in used]):
            yield f"The target {target!r} shares its source with {named(leaking)}, which may give it away."
    for name, derived in roles.derived.items():
        dates = [leaf for leaf in leaves(derived.formula) if isinstance(leaf, Elapsed)]
        if dates and (name in used or name == target):
            yield f"In {name!r}, dates count in {dates[0].scale}."
    if names := [column.name for column in inputs if is_text(column) or column.name in recipe.categories]:
        yield f"Columns turned into indicators, with an input of 1 or 0 for each value: {named(names)}."
