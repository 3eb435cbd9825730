"""The plots of a library: its joint front, which inputs go together, and a metavariable."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from srcore.library.models import Library, Pooled, Region
from srcore.selection.pick_names import pick_labels

from .errors import ErrorScale, padded
from .front import front_figure
from .rows import covering_axis, row_points
from .theme import Figure, Theme, axis, base_layout, plain, translucent

_MOST_DECADES_FOR_VALIDATION = 0.5
_LONGEST_TICK = 14


def joint_front_figure(
    library: Library, region: Region | None, chosen: Pooled | None, theme: Theme
) -> Figure:
    """Dragging selects a region. Points carry their model's id as `customdata`."""
    scale = _scale(library)
    figure = front_figure(
        library.front, pick_labels(library.picks), None, scale, library.settings.complexity, theme
    )
    on_front = {model.id for model in library.front}
    others = [model for model in library.models if model.id not in on_front]
    counted = {model.id for model in library.counted(region)}
    strong = _points("counted", [model for model in others if model.id in counted], scale)
    strong["marker"] = {"size": 5, "color": translucent(theme.muted, 0.6)}
    faint = _points("not counted", [model for model in others if model.id not in counted], scale)
    faint["marker"] = {"size": 4, "color": translucent(theme.muted, 0.2)}
    mark = _points("chosen", [chosen] if chosen else [], scale)
    mark["marker"] = {"size": 15, "color": theme.selected, "line": {"width": 2, "color": theme.panel}}
    # The region is drawn as a shape, so Plotly's own selection must leave no trace.
    figure["data"] = [
        each | {"unselected": {"marker": {"opacity": 1}}} for each in (faint, strong, *figure["data"], mark)
    ]
    widest = max(model.complexity for model in library.models) + 0.5
    layout = figure["layout"]
    layout["xaxis"] |= {"range": [-0.02 * widest, 1.02 * widest], "dtick": 1 if widest < 8 else None}
    layout |= {"dragmode": "select", "selectdirection": "d", "selections": []}
    layout["shapes"] = [_outline(region, theme)] if region else []
    return figure


def together_figure(names: Sequence[str], shares: np.ndarray, theme: Theme) -> Figure:
    """The lower half of the square of `Usage.together`."""
    count, labels = len(shares), [plain(name) for name in names]
    cells = [
        [float(shares[row, at]) if at < row else None for at in range(count - 1)] for row in range(1, count)
    ]
    trace = {
        "type": "heatmap",
        "z": cells,
        "x": list(range(count - 1)),
        "y": list(range(1, count)),
        "hovertext": [
            [f"{labels[row]} and {labels[at]}" for at in range(count - 1)] for row in range(1, count)
        ],
        "hovertemplate": "%{hovertext}: %{z:.0%} of models<extra></extra>",
        "hoverongaps": False,
        "texttemplate": "%{z:.0%}",
        "textfont": {"size": 11, "color": theme.ink},
        "colorscale": [(0, translucent(theme.accent, 0.06)), (1, translucent(theme.accent, 0.55))],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    short = [
        name if len(name) <= _LONGEST_TICK else name[: _LONGEST_TICK - 1] + "…" for name in names[:count]
    ]
    ticks: dict[str, Any] = {
        "tickvals": list(range(count)),
        "ticktext": list(map(plain, short)),
        "showgrid": False,
    }
    layout = {
        # Plotly hides a label that leans out of the plot, so these lean to the left, where there is room.
        "xaxis": axis(theme, range=[-0.5, count - 1.5], fixedrange=True, tickangle=-30, **ticks),
        "yaxis": axis(theme, range=[count - 0.5, 0.5], fixedrange=True, **ticks),
        "margin": {"l": 24, "r": 4, "t": 4, "b": 24},
    }
    return {"data": [trace], "layout": base_layout(theme) | layout}


def metavariable_figure(
    values: np.ndarray, y: np.ndarray, row_numbers: np.ndarray, target: str, theme: Theme
) -> Figure:
    points = row_points(values, y, row_numbers, np.zeros(len(y), bool), ("value", target), theme.accent)
    points[0]["marker"] |= {"size": 6 if len(y) < 40 else 4, "opacity": 0.55}
    short = target if len(target) <= 20 else target[:19] + "…"
    layout = {
        "xaxis": covering_axis(theme, "", values) | {"fixedrange": True, "nticks": 5, "tickangle": 0},
        "yaxis": covering_axis(theme, short, y) | {"fixedrange": True, "nticks": 5},
        "margin": {"l": 44, "r": 10, "t": 4, "b": 22},
    }
    return {"data": points, "layout": base_layout(theme) | layout}


def _scale(library: Library) -> ErrorScale:
    def logs(errors: Sequence[float | None]) -> list[float]:
        return [math.log10(max(error, library.floor)) for error in errors if error is not None]

    # A model that was fitted to other rows or another loss can lie far above the rest.
    ceiling = logs([library.front[0].train_error])[0] + _MOST_DECADES_FOR_VALIDATION
    errors = [model.train_error for model in library.models] + [
        each.validation_error for each in library.front
    ]
    shown = [log for log in logs(errors) if log <= ceiling]
    return ErrorScale(library.settings.objective.name, library.floor, padded(min(shown), max(shown), 0.16))


def _points(name: str, models: Sequence[Pooled], scale: ErrorScale) -> dict[str, Any]:
    error = f"training {scale.name} %{{y:.4~g}}"
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [model.complexity for model in models],
        "y": [scale.drawn(model.train_error) for model in models],
        "customdata": [model.id for model in models],
        "hovertemplate": "%{customdata}, complexity %{x}<br>" + error + "<extra></extra>",
    }


def _outline(region: Region, theme: Theme) -> dict[str, Any]:
    return {
        "type": "rect",
        "x0": region.least_complexity,
        "x1": region.most_complexity,
        "y0": region.least_error,
        "y1": region.most_error,
        "layer": "below",
        "line": {"color": theme.accent, "width": 1, "dash": "dot"},
        "fillcolor": translucent(theme.accent, 0.09),
    }
