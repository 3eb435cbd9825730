"""The error of a boosted sum, round by round."""

import math
from collections.abc import Mapping

from srcore.problem.model import Model

from .theme import Figure, Theme, axis, base_layout, log_axis

_MOST_DECADES_FOR_VALIDATION = 0.3


def rounds_figure(sums: Mapping[int, Model], selected: int, error: str, floor: float, theme: Theme) -> Figure:
    """`sums` and `selected` are by the number of terms. Points carry their model's id as `customdata`."""

    def trace(name: str, models: Mapping[int, Model], validation: bool, **style: object) -> Figure:
        errors = [
            (model.validation_error if validation else model.train_error) or 0 for model in models.values()
        ]
        return {
            "type": "scatter",
            "name": name,
            "x": list(models),
            "y": [max(each, floor) if each < math.inf else None for each in errors],
            "customdata": [model.id for model in models.values()],
            "hovertemplate": f"%{{customdata}}, terms: %{{x}}<br>{name} %{{y:.4~g}}<extra></extra>",
            **style,
        }

    held_out = any(model.validation_error is not None for model in sums.values())
    line = {"color": theme.accent, "width": 1.5}
    traces = [trace("training", sums, False, mode="lines+markers", line=line, marker={"size": 4})]
    if held_out:
        marker = {"size": 6, "symbol": "circle-open", "color": theme.accent, "line": {"width": 1}}
        traces.append(trace("validation", sums, True, mode="markers", marker=marker))
    low = math.log10(min(each for drawn in traces for each in drawn["y"] if each))
    high = math.log10(max(each for drawn in traces for each in drawn["y"] if each))
    high = min(high, math.log10(max(traces[0]["y"])) + _MOST_DECADES_FOR_VALIDATION)
    margin, last = 0.08 * (high - low) or 0.1, max(*sums, 1)
    mark = {"type": "line", "x0": selected, "x1": selected, "yref": "paper", "y0": 0, "y1": 1}
    mark |= {"layer": "between", "line": {"color": theme.selected, "width": 2}}
    fixed = {"fixedrange": True}
    # The plot is low, so a long axis gets half the labels. On a short one that could leave just one.
    decades = 2 * (high - low) if high - low > 2 else high - low
    layout = {
        "xaxis": axis(theme, "terms", range=[-0.02 * last, 1.02 * last], dtick=1 if last < 8 else None)
        | fixed,
        "yaxis": log_axis(theme, error, decades, range=[low - margin, high + margin]) | fixed,
        "shapes": [mark],
    }
    return {"data": traces, "layout": base_layout(theme) | layout}
