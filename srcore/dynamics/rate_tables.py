"""The table that the search sees: smoothed states, drivers, and the rates to explain."""

from typing import NamedTuple

import numpy as np

from srcore.dynamics.equations import made_name
from srcore.dynamics.observations import FEWEST_POINTS
from srcore.dynamics.proposals import rate_weights
from srcore.dynamics.smoothing import smoothed
from srcore.dynamics.study import FITTED_ROWS, Study
from srcore.errors import UserError
from srcore.tables.phrases import named
from srcore.tables.recipe import Recipe, Task
from srcore.tables.table import Column, Kind, Table


class RateTable(NamedTuple):
    table: Table
    recipes: list[Recipe]
    """One for each measured column."""
    held_out: np.ndarray


def rate_table(study: Study, table: Table) -> RateTable:
    """The file's other columns stay, without values, so that settings may still name them."""
    names, observations = study.names, study.observations
    parts = [(study.rows, study.track.smooth, np.ones(len(study.rows.time), dtype=bool))]
    if observations.held_out.any():
        # The training rows were smoothed alone, so nothing that is held out reaches the search.
        tested = np.isin(observations.series, observations.series[observations.held_out])
        rows = observations.rows(tested).condensed(FITTED_ROWS)
        parts.append((rows, smoothed(rows), rows.held_out))
    blocks, flags, numbers = [], [], []
    for rows, smooth, wanted in parts:
        counts = np.array([rate_weights(smooth, names.order, at) for at in range(len(names.measured))])
        wanted = wanted & (counts > 0).all(axis=0)
        block = np.vstack([smooth.states(names.order), rows.driving, smooth.derivatives[names.order], counts])
        blocks.append(block[:, wanted])
        flags.append(rows.held_out[wanted])
        numbers.append(rows.row_numbers[wanted])
    if len(flags[0]) < FEWEST_POINTS:
        raise UserError(
            f"The states {named(names.measured)} were not measured over the same stretch of time."
        )
    taken = [*table.names, *names.inputs]
    for ending in ("accel" if names.velocities else "rate", "weight"):
        for name in names.measured:
            taken.append(made_name(name, ending, taken))
    made, held_out = taken[-2 * len(names.measured) :], np.hstack(flags)
    units = {each.name: each.unit for each in table.columns}
    columns = {name: Column(name, Kind.EMPTY, np.full(len(held_out), np.nan)) for name in table.names}
    for name, values in zip((*names.inputs, *made), np.hstack(blocks), strict=True):
        columns[name] = Column(name, Kind.NUMBER, values, unit=units.get(name, ""))
    recipes = [
        Recipe(rate, names.inputs, weight, validation=0, task=Task.REGRESSION)
        for rate, weight in zip(made, made[len(names.measured) :], strict=False)
    ]
    return RateTable(Table(tuple(columns.values()), np.hstack(numbers), table.reading), recipes, held_out)
