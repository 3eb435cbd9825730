"""From a table and a recipe to series in time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from srcore.dynamics.equations import Names, made_name
from srcore.dynamics.observations import FEWEST_POINTS, Observations, runs_of, spanned
from srcore.dynamics.order import lacks_velocities
from srcore.dynamics.record import Record
from srcore.dynamics.study import Study
from srcore.errors import UserError
from srcore.tables import ranges
from srcore.tables.features import SECONDS_IN, Elapsed, elapsed_of, is_text, trusted
from srcore.tables.phrases import counted, named
from srcore.tables.recipe import Recipe, Split, Task
from srcore.tables.roles import Omission, Roles, assign_roles, usual_drivers
from srcore.tables.table import Column, Kind, Table
from srcore.tables.validation import DEFAULT_SHARE, FEWEST_ROWS, hold_out

_FEWEST_IN_ALL = 10


def study_of(table: Table, recipe: Recipe, seed: int) -> tuple[Study, list[str]]:
    """And notes for the user."""
    record, notes = record_from(table, recipe, seed)
    study = Study(record)
    if recipe.order == 2 or (recipe.order is None and lacks_velocities(study.short_track)):
        names, taken = record.names, [*table.names, *record.names.inputs]
        for name in names.measured:
            taken.append(made_name(name, "rate", taken))
        velocities = tuple(taken[-len(names.measured) :])
        study = Study(replace(record, names=replace(names, velocities=velocities)))
        why = "" if recipe.order else "The states alone do not determine their rates (--order 1 insists). "
        notes.append(f"{why}The equations are of the second order, with the velocities {named(velocities)}.")
    if len(study.rows.time) < (rows := len(record.observations.training.time)):
        notes.append(f"The {rows:,} training rows are condensed to {len(study.rows.time):,} for the search.")
    return study, notes


def record_from(
    table: Table, recipe: Recipe, seed: int, scale: Elapsed | None = None
) -> tuple[Record, list[str]]:
    """Of the first order. Dates count on the `scale`, if one is given."""
    assert recipe.time is not None
    as_targets = replace(recipe, rates=(), order=None, targets=recipe.rates, task=Task.REGRESSION)
    roles = assign_roles(table, as_targets)
    assert roles.series
    states = [_numbers(roles.table.column(name), "state") for name in recipe.rates]
    drivers, notes = _drivers(roles, recipe)
    series, labels = _series(roles, recipe, states, drivers, notes)
    rows = np.concatenate(series)
    time, dates = roles.series.times[rows], None
    if table.column(recipe.time).kind is Kind.DATE:
        dates = scale or elapsed_of(recipe.time, time)
        time = (time - dates.origin) / SECONDS_IN[dates.unit]
        notes.append(f"The time counts {dates.scale}, so rates are per {dates.unit.removesuffix('s')}.")
    codes = np.repeat(np.arange(len(series)), list(map(len, series)))
    values = np.array([column.values[rows] for column in states])
    driving = np.reshape(
        [time if each.name == recipe.time else each.values[rows] for each in drivers], (-1, len(rows))
    )
    for column in driving:
        for each in runs_of(codes):
            known = np.isfinite(column[each])
            column[each] = np.interp(time[each], time[each][known], column[each][known])
    if gaps := [column.name for column in (*states, *drivers) if np.isnan(column.values[rows]).any()]:
        notes.append(f"Values are missing in {named(gaps)}. The other values in those rows still count.")
    for column, own in zip(states, values, strict=True):
        if np.nanmin(own) == np.nanmax(own):
            raise UserError(
                f"The state {column.name!r} is the same in every row, so it has no rate to explain."
            )
    held_out = _held_out(time, codes, np.isfinite(values), recipe, seed, notes)
    names = Names(recipe.time, recipe.rates, drivers=tuple(column.name for column in drivers))
    observations = Observations(time, values, driving, codes, held_out, table.row_numbers[rows], codes)
    return Record(names, observations, labels, dates), notes


def _numbers(column: Column, role: str) -> Column:
    if is_text(trusted(column)) or column.kind is Kind.DATE:
        raise UserError(f"The {role} {column.name!r} must be numbers, not text or dates.")
    if np.isnan(column.values).all():
        raise UserError(f"The {role} {column.name!r} has no values.")
    return column


def _drivers(roles: Roles, recipe: Recipe) -> tuple[list[Column], list[str]]:
    if recipe.inputs is not None:
        columns = [
            roles.table.column(name) for name in dict.fromkeys(recipe.inputs) if name not in recipe.rates
        ]
        for column in columns:
            if roles.omissions.get(column.name) is Omission.FROM_TARGET:
                raise UserError(
                    f"{column.name!r} is computed from a state, so it is no known driver. Leave it out."
                )
        return [each if each.name == recipe.time else _numbers(each, "driver") for each in columns], []
    others = [
        each for each in roles.table.columns if each.name not in (*recipe.rates, recipe.time, recipe.series)
    ]
    columns = usual_drivers(roles, recipe.time)
    notes = [f"Taken as known drivers (--inputs chooses): {named(each.name for each in columns)}."] * bool(
        columns
    )
    if unused := [each.name for each in others if each not in columns]:
        notes.append(f"Left out of the drivers: {named(unused)}.")
    return list(map(trusted, columns)), notes


def _series(
    roles: Roles, recipe: Recipe, states: Sequence[Column], drivers: Sequence[Column], notes: list[str]
) -> tuple[list[np.ndarray], tuple[str, ...]]:
    """The table's rows of each series that is long enough, from its first state to its last."""
    assert roles.series
    table, is_measured = roles.table, np.isfinite([each.values for each in states]).sum(axis=0) > 0
    kept = np.ones(table.rows, dtype=bool)
    for span in recipe.ranges:
        kept &= ranges.rows_kept(span, table.column(span.column))
        notes.append(f"Left out the rows where {ranges.describe(span)}.")
    if unplaced := table.rows - sum(map(len, roles.series.rows)):
        notes.append(f"Left out {counted(unplaced, 'row')} without a time or a series.")
    usable, short = {}, {}
    for label, rows in zip(roles.series.labels, roles.series.rows, strict=True):
        rows = rows[kept[rows]]
        rows = rows[spanned(is_measured[rows])]
        counts = {column.name: int(np.isfinite(column.values[rows]).sum()) for column in (*states, *drivers)}
        lacking = [name for name in counts if counts[name] < (FEWEST_POINTS if name in recipe.rates else 1)]
        if lacking:
            short[label] = f"{lacking[0]!r} has {counted(counts[lacking[0]], 'value')}"
        else:
            usable[label] = rows
    points = sum(int(is_measured[rows].sum()) for rows in usable.values())
    if points < _FEWEST_IN_ALL:
        found = f"there are {points}" if usable else next(iter(short.values()))
        raise UserError(
            f"There are too few points for differential equations: {found}. It takes {_FEWEST_IN_ALL} "
            f"in all, and {FEWEST_POINTS} of each state in a series."
        )
    if short:
        notes.append(
            f"Left out the series {named(short)}, with too few points: {next(iter(short.values()))}."
        )
    return list(usable.values()), tuple(usable)


def _held_out(
    time: np.ndarray, codes: np.ndarray, known: np.ndarray, recipe: Recipe, seed: int, notes: list[str]
) -> np.ndarray:
    held_out = np.zeros(len(time), dtype=bool)
    if recipe.validation == 0 or recipe.split is Split.GROUPS:
        held_out, said = hold_out(time[None], codes, recipe, seed)
        notes += said
    elif recipe.validation is None and len(time) < FEWEST_ROWS:
        notes.append(f"Nothing was held out for validation: with only {len(time)} rows, the search uses all.")
    else:
        for each in runs_of(codes):
            rows = each.stop - each.start
            needed = 1 + int((known[:, each].cumsum(axis=1) >= FEWEST_POINTS).all(axis=0).argmax())
            held_out[each][max(rows - round(rows * (recipe.validation or DEFAULT_SHARE)), needed) :] = True
        whose = "each series" if codes[-1] else "the series"
        notes.append(f"Held out the end of {whose} for validation ({counted(int(held_out.sum()), 'row')}).")
    return held_out
