"""The Pareto front, over the cloud of all guesses."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from srcore.problem.model import Model
from srcore.store.spots import Spot
from srcore.store.stream import Density

from .errors import ErrorScale, density_trace, spots_trace
from .theme import Figure, Theme, axis, base_layout, translucent

ROWS = 60
_LETTER = 6.6
"""The width of one in a label, in pixels."""
_AXIS_ROOM = 68
"""The pixels of a plot's width that the error's axis and the margins take."""
_MEASURES = {
    "price": "how much there is to read",
    "nodes": "operators, inputs and constants",
    "expressional": "the sizes of all parts, added up",
    "characters": "printed length",
    "variables": "distinct inputs",
    "nonlinearity": "order of nonlinearity",
    "costs": "your own costs",
}


@dataclass(frozen=True)
class Extras:
    """What is drawn beside the front."""

    own: Sequence[Model] = ()
    stand_ins: Sequence[Model] = ()
    greyed: Collection[str] = ()
    tested: Mapping[str, float] = field(default_factory=dict)
    spots: Sequence[Spot] = ()


_NONE = Extras()


def front_figure(
    front: Sequence[Model],
    labels: Mapping[str, str],
    cloud: Density | None,
    scale: ErrorScale,
    complexity: str,
    theme: Theme,
    extras: Extras = _NONE,
    width: float = 420,
) -> Figure:
    """`labels` name some models by id. Points carry their model's id as `customdata`."""
    own, models = extras.own, [*front, *extras.stand_ins, *extras.own]

    def marked(
        name: str, errors: Mapping[str, float | None], colour: str, **marker: Any
    ) -> list[dict[str, Any]]:
        if not (shown := [model for model in models if errors.get(model.id) is not None]):
            return []
        colours = [theme.line if model.id in extras.greyed else colour for model in shown]
        points = _points(name, shown, [errors[model.id] for model in shown], scale)
        return [points | {"mode": "markers", "marker": {"color": colours, "line": {"width": 0}, **marker}}]

    def training(of: Sequence[Model]) -> dict[str, float]:
        return {model.id: model.train_error for model in of}

    def validation(of: Sequence[Model]) -> dict[str, float | None]:
        return {model.id: model.validation_error for model in of}

    ring = {"size": 7, "line": {"width": 1}}
    traces = [density_trace(cloud, theme.cloud)] if cloud else []
    if extras.spots:
        traces.append(spots_trace(extras.spots, "complexity", scale, translucent(theme.muted, 0.55), 3))
    traces += [
        *marked(
            "validation", validation(front), translucent(theme.accent, 0.55), symbol="circle-open", **ring
        ),
        *marked("test", extras.tested, theme.series[2], symbol="square", size=6),
        *marked("near miss", training(extras.stand_ins), theme.accent, symbol="triangle-down", size=9),
        *marked("training", training(front), theme.accent, size=7),
        *marked("yours, validation", validation(own), theme.ink, symbol="diamond-open", **ring),
        *marked("yours", training(own), theme.ink, symbol="diamond", size=10),
        *_above("yours, above", models, training(own), scale, theme.ink),
        *_above("test, above", models, extras.tested, scale, theme.series[2]),
    ]
    widest = max([cloud.x_edges[-1] if cloud else 1, *(model.complexity + 0.5 for model in models)])
    title, x_range = f"complexity: {_MEASURES[complexity]}", [-0.02 * widest, 1.02 * widest]
    if len(title) * _LETTER > width - _AXIS_ROOM:
        title = "complexity"
    layout = {
        "xaxis": axis(theme, title, range=x_range, dtick=1 if widest < 8 else None, showgrid=False),
        "yaxis": scale.axis(theme),
        "annotations": _labels(
            sorted((each for each in (*front, *own) if each.id in labels), key=lambda each: each.complexity),
            labels,
            widest,
            max(width - _AXIS_ROOM, 100),
            scale,
            theme,
        ),
    }
    return {"data": traces, "layout": base_layout(theme) | layout}


def _above(
    name: str, models: Sequence[Model], errors: Mapping[str, float], scale: ErrorScale, colour: str
) -> list[dict[str, Any]]:
    """An error above the axis is an arrow at its top."""
    low, high = scale.span
    above = [
        each for each in models if each.id in errors and math.log10(errors[each.id] or scale.floor) > high
    ]
    look = {
        "mode": "markers",
        "marker": {"size": 9, "symbol": "triangle-up", "color": colour},
        "hovertemplate": "%{customdata} lies higher<extra></extra>",
    }
    return (
        [_points(name, above, [10 ** (high - 0.03 * (high - low))] * len(above), scale) | look]
        if above
        else []
    )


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
    models: Sequence[Model],
    texts: Mapping[str, str],
    widest: float,
    width: float,
    scale: ErrorScale,
    theme: Theme,
) -> list[dict[str, Any]]:
    """They stand side by side along the bottom, where no guess lies, each as near to its model as it can."""
    sizes = [(len(texts[each.id]) + 2.5) * _LETTER * widest / width for each in models]
    lefts, taken = [], 0.0
    for model, size in zip(models, sizes, strict=True):
        lefts.append(left := max(model.complexity - size / 2, taken))
        taken = left + size
    end = widest
    for place in reversed(range(len(models))):
        end = lefts[place] = min(lefts[place], end - sizes[place])
    low, high = scale.span
    return [
        {
            "text": texts[model.id],
            "x": model.complexity,
            "y": math.log10(max(model.train_error, scale.floor)),
            **{"axref": "x", "ax": left + size / 2, "ayref": "y", "ay": low + 0.05 * (high - low)},
            **{"arrowhead": 0, "arrowwidth": 1, "arrowcolor": theme.line, "standoff": 7, "borderpad": 0},
        }
        for model, left, size in zip(models, lefts, sizes, strict=True)
    ]
