"""The user's marks, drawn over a response curve or over a plot of the rows."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.problem.rules import Claim

from .theme import Figure, Theme, translucent

_ARROWS = {Claim.INCREASING: "↗ rises", Claim.DECREASING: "↘ falls"}


@dataclass(frozen=True)
class Mark:
    claim: Claim
    stretch: tuple[float, float]
    limits: tuple[float, float]
    is_here: bool
    """False if it holds at other sliders than these."""


def with_marks(figure: Figure, marks: Sequence[Mark], greyed: Sequence[bool], theme: Theme) -> Figure:
    """`greyed` says for each faint curve whether it breaks a mark."""
    layout, colour = figure["layout"], theme.series[2]
    rivals = (trace for trace in figure["data"] if trace["name"] == "equally good")
    for trace, is_grey in zip(rivals, greyed, strict=False):
        if is_grey:
            trace["line"] = trace["line"] | {"color": translucent(theme.muted, 0.35), "dash": "dot"}
    for mark in marks:
        (x0, x1), (y0, y1) = _clipped(mark.stretch, layout["xaxis"]), _clipped(mark.limits, layout["yaxis"])
        opacity = 1 if mark.is_here else 0.35
        if x0 > x1 or y0 > y1:
            continue
        if x0 == x1 and y0 == y1:
            ring = {"size": 9, "color": colour, "opacity": opacity, "symbol": "diamond"}
            dot = {"name": "mark", "mode": "markers", "x": [x0], "y": [y0], "hoverinfo": "skip"}
            figure["data"].append(dot | {"marker": ring, "cliponaxis": False})
            continue
        is_box = mark.claim == Claim.WITHIN
        label = {"text": "" if is_box else _ARROWS.get(mark.claim, str(mark.claim)), "padding": 1}
        layout["shapes"].append(
            {
                **{"type": "rect", "name": "mark", "x0": x0, "x1": x1, "y0": y0, "y1": y1},
                "opacity": opacity,
                "fillcolor": translucent(colour, 0.2 if is_box else 0.1),
                "line": {"color": colour, "width": int(is_box), "dash": "solid" if mark.is_here else "dot"},
                "label": label | {"textposition": "top center", "font": {"size": 11, "color": theme.ink}},
            }
        )
    return figure


def covering(y_axis: dict[str, Any], marks: Sequence[Mark]) -> dict[str, Any]:
    """With room for marks that were typed, or painted beside another model."""
    ends = np.array([end for mark in marks if mark.is_here for end in mark.limits if math.isfinite(end)])
    ends = np.log10(ends[ends > 0]) if y_axis["type"] == "log" else ends
    low, high = y_axis["range"]
    room, least, most = 0.04 * (high - low), float(ends.min(initial=low)), float(ends.max(initial=high))
    return y_axis | {"range": [least - room * (least < low), most + room * (most > high)]}


def with_crosses(figure: Figure, rows: Collection[int], theme: Theme) -> Figure:
    """Over the points of the rows that have these numbers."""
    crossed = [
        (x, y)
        for trace in figure["data"]
        if trace.get("name") in ("training", "validation") and "customdata" in trace
        for x, y, row in zip(trace["x"], trace["y"], trace["customdata"], strict=True)
        if row in rows
    ]
    if crossed:
        x, y = zip(*crossed, strict=True)
        cross = {"symbol": "x-thin", "size": 8, "line": {"color": theme.ink, "width": 1.5}}
        trace = {"name": "left out", "mode": "markers", "x": x, "y": y, "hoverinfo": "skip"}
        figure["data"].append(trace | {"marker": cross})
    return figure


def _clipped(ends: tuple[float, float], axis: dict[str, Any]) -> tuple[float, float]:
    """They come out backwards if they lie off the axis."""
    low, high = (10**end if axis["type"] == "log" else end for end in axis["range"])
    return max(ends[0], low), min(ends[1], high)
