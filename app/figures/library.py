"""A library's joint front."""

import math
from collections.abc import Sequence
from typing import Any

from srcore.library.models import Library, Pooled, Region
from srcore.selection.pick_names import pick_labels

from .errors import ErrorScale, padded
from .front import front_figure
from .theme import Figure, Theme, translucent

_MOST_DECADES_FOR_VALIDATION = 0.5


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
