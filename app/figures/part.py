"""One part of a formula: its curve if it has one input, and otherwise the target against it."""

from srcore.diagnostics.parts import PartValues
from srcore.tables.classes import Classes

from .rows import covering_axis, jittered, level_axis, line, row_points
from .theme import Figure, Theme, base_layout

_NAME = "this part"


def part_figure(part: PartValues, theme: Theme, classes: Classes | None = None) -> Figure:
    rows = part.rows
    if classes and part.input is None:
        traces = row_points(
            part.values, jittered(rows.y), rows.row_numbers, rows.held_out, (_NAME, None), theme.selected
        )
        axes = {
            "xaxis": covering_axis(theme, _NAME, part.values),
            "yaxis": level_axis(theme, rows.target, classes.labels),
        }
        return {"data": traces, "layout": base_layout(theme) | axes}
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
