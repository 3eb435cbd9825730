"""The Pareto front, over the cloud of all guesses."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from srcore.problem.model import Model
from srcore.store.stream import Density

from .errors import ErrorScale, density_trace
from .theme import Figure, Theme, axis, base_layout

ROWS = 90


def front_figure(
    front: Sequence[Model],
    labels: Mapping[str, str],
    cloud: Density | None,
    scale: ErrorScale,
    complexity: str,
    theme: Theme,
    own: Sequence[Model] = (),
) -> Figure:
    """`labels` name some models by id. Points carry their model's id as `customdata`."""
    traces = [density_trace(cloud, theme.cloud)] if cloud else []
    training = _points("training", front, [model.train_error for model in front], scale) | {
        "mode": "lines+markers",
        "line": {"shape": "hv", "color": theme.accent, "width": 1.5},
        "marker": {"size": 8, "color": theme.accent},
    }
    if any(model.validation_error is not None for model in front):
        validation = _points("validation", front, [model.validation_error for model in front], scale)
        marker = {"size": 9, "symbol": "circle-open", "color": theme.accent, "line": {"width": 1.2}}
        traces.append(validation | {"mode": "markers", "marker": marker})
    widest = max([cloud.x_edges[-1] if cloud else 1, *(model.complexity + 0.5 for model in (*front, *own))])
    x_range = [-0.02 * widest, 1.02 * widest]
    layout = {
        "xaxis": axis(theme, f"complexity ({complexity})", range=x_range, dtick=1 if widest < 8 else None),
        "yaxis": scale.axis(theme),
        "annotations": _labels(
            [model for model in front if model.id in labels], labels, widest, scale, theme
        ),
    }
    return {
        "data": [*traces, training, *_own_points(own, scale, theme)],
        "layout": base_layout(theme) | layout,
    }


def _own_points(own: Sequence[Model], scale: ErrorScale, theme: Theme) -> list[dict[str, Any]]:
    """The user's own models are diamonds, off the front's line. One above the axis is an arrow at its top."""
    low, high = scale.span
    above = [model for model in own if math.log10(max(model.train_error, scale.floor)) > high]
    top = 10 ** (high - 0.03 * (high - low)) if above else None
    kinds = (
        ("yours, validation", "diamond-open", own, [model.validation_error for model in own]),
        ("yours", "diamond", own, [model.train_error for model in own]),
        ("yours, above", "triangle-up", above, [top] * len(above)),
    )
    return [
        _points(name, models, errors, scale)
        | {"mode": "markers", "marker": {"size": 10, "symbol": symbol, "color": theme.ink}}
        | ({"hovertemplate": "%{customdata} lies higher<extra></extra>"} if models is above else {})
        for name, symbol, models, errors in kinds
        if any(error is not None for error in errors)
    ]


def _points(
    name: str, front: Sequence[Model], errors: Sequence[float | None], scale: ErrorScale
) -> dict[str, Any]:
    error = f"{name} {scale.name} %{{y:.4~g}}"
    return {
        "type": "scatter",
        "name": name,
        "x": [model.complexity for model in front],
        "y": [scale.drawn(error) for error in errors],
        "customdata": [model.id for model in front],
        "hovertemplate": "%{customdata}, complexity %{x}<br>" + error + "<extra></extra>",
    }


def _labels(
    models: Sequence[Model], texts: Mapping[str, str], widest: float, scale: ErrorScale, theme: Theme
) -> list[dict[str, Any]]:
    """Two that would cover each other point apart, and one between two such hangs lower."""
    labels = [_label(each, texts[each.id], each.complexity / widest, scale, theme) for each in models]
    for left, right in pairwise(labels):
        if right["x"] - left["x"] < 0.12 * widest:
            is_between = left["xanchor"] == "left"
            left |= {"xanchor": "center", "ax": 0, "ay": 32} if is_between else {"xanchor": "right", "ax": -2}
            right |= {"xanchor": "left", "ax": 2}
    return labels


def _label(model: Model, text: str, across: float, scale: ErrorScale, theme: Theme) -> dict[str, Any]:
    """It points from below, where no guess lies. On the right there is room beside, not below."""
    is_one_line = across > 0.5 and ", " in text
    return {
        "text": text if is_one_line else text.replace(", ", ",<br>"),
        "xanchor": "right" if is_one_line else "center",
        "bgcolor": theme.panel,
        "x": model.complexity,
        "y": math.log10(max(model.train_error, scale.floor)),
        "ax": -4 if across < 0.15 or is_one_line else -26,
        "ay": 14,
        "yanchor": "top",
        "arrowhead": 0,
        "arrowwidth": 1,
        "arrowcolor": theme.muted,
        "standoff": 7,
    }
