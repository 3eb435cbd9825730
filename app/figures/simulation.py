"""One state of a simulation over time, with the rows that it should follow."""

import numpy as np

from srcore.dynamics.observations import Observations
from srcore.dynamics.simulation import Simulation

from .rows import covering_axis, line, row_points
from .theme import Figure, Theme, base_layout


def simulation_figure(
    simulation: Simulation, state: int, rows: Observations | None, titles: tuple[str, str], theme: Theme
) -> Figure:
    values, traces = simulation.states[state], []
    covered = values
    if rows and state < len(rows.values):
        rows = rows.rows(np.isfinite(rows.values[state]))
        traces = row_points(
            rows.time, rows.values[state], rows.row_numbers, rows.held_out, titles, theme.muted
        )
        covered = np.r_[values, rows.values[state]]
    traces.append(line("simulation", simulation.time, values, theme.selected))
    x_axis = covering_axis(theme, titles[0], simulation.time, logarithmic=False, margin=0.02)
    axes = {"xaxis": x_axis, "yaxis": covering_axis(theme, titles[1], covered, logarithmic=False)}
    return {"data": traces, "layout": base_layout(theme) | axes}
