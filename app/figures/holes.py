"""What is in one hole of a form, along one of its arguments."""

from collections.abc import Mapping

import numpy as np

from srcore.diagnostics.holes import Hole

from .groups import group_line
from .rows import covering_axis
from .theme import Figure, Theme, base_layout


def hole_figure(hole: Hole, argument: int, title: str, groups: Mapping[int, str], theme: Theme) -> Figure:
    """With a curve for each of the `groups`, whose labels go by their numbers, or else with one."""
    colours = theme.series if groups else (theme.selected,)
    labels: Mapping[int, str] | Mapping[None, str] = groups or {None: hole.name}
    curves = [hole.curve(argument, group) for group in labels]
    traces = [
        group_line(label, *curve, colour)
        for label, curve, colour in zip(labels.values(), curves, colours, strict=False)
    ]
    seen = hole.values[argument]
    covered = np.concatenate([np.interp(seen, *curve) for curve in curves])
    axes = {
        "xaxis": covering_axis(theme, title, seen, margin=0.02),
        "yaxis": covering_axis(theme, hole.name, covered, margin=0.1),
    }
    return {"data": traces, "layout": base_layout(theme) | axes}
