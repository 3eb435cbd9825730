"""One part of a formula: its curve if it has one input, and otherwise the target against it."""

from srcore.analysis.parts import PartValues

from .rows import covering_axis, line, row_points
from .theme import Figure, Theme, base_layout

_NAME = "this part"


def part_figure(part: PartValues, theme: Theme) -> Figure:
    rows = part.rows
    if part.input is None:
        x, y, names = part.values, rows.y, (_NAME, rows.target)
    else:
        x, y, names = rows.x[part.input], part.values, (rows.inputs[part.input], _NAME)
    traces = row_points(
        x, y, rows.row_numbers, rows.held_out, names, theme.muted if part.curve else theme.selected
    )
    if part.curve:
        traces.append(line("part", *part.curve, theme.selected))
    axes = {"xaxis": covering_axis(theme, names[0], x), "yaxis": covering_axis(theme, names[1], y)}
    return {"data": traces, "layout": base_layout(theme) | axes}
