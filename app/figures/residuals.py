"""Residuals of one model, and each row's miss under every model of the front."""

from collections.abc import Sequence

import numpy as np

from srcore.diagnostics.residuals import Residuals, RowErrors, trend
from srcore.expressions.printing import short_number
from srcore.problem.dataset import Dataset

from .rows import covering_axis, error_bars, jittered, level_axis, line, row_points, with_bars
from .theme import Figure, Theme, axis, base_layout, plain

_MOST_MODEL_LABELS = 16


def residual_figure(
    residuals: Residuals, dataset: Dataset, along: np.ndarray, name: str, levels: Sequence[str], theme: Theme
) -> Figure:
    """`along` has a value for every row: a position among the `levels`, if there are any."""
    shown = residuals.shown
    x, y = jittered(along[shown]) if levels else along[shown], residuals.values[shown]
    names = None if levels else name, residuals.name
    bars = None if residuals.bars is None else residuals.bars[shown]
    traces, heights = error_bars(x, y, bars, theme.selected), with_bars(y, bars)
    traces += row_points(x, y, dataset.row_numbers[shown], dataset.held_out[shown], names, theme.selected)
    if not levels:
        traces.append(
            line("trend", *trend(along, residuals.values, dataset.weights, residuals.quantile), theme.ink)
        )
    zero = {"zeroline": True, "zerolinecolor": theme.line}
    axes = {
        "xaxis": level_axis(theme, name, levels) if levels else covering_axis(theme, name, x),
        "yaxis": covering_axis(theme, residuals.name, np.concatenate([heights, -heights]), False) | zero,
    }
    return {"data": traces, "layout": base_layout(theme) | axes}


def row_error_figure(errors: RowErrors, selected: str | None, floor: float, theme: Theme) -> Figure:
    """Shades follow the logarithm, from the best model's usual miss up. A row without a value is darkest."""
    misses = np.where(np.isnan(errors.sizes), np.inf, np.maximum(errors.sizes, floor))
    logs = np.log10(misses)
    finite = logs[np.isfinite(logs)]
    best = logs[np.argmin([model.train_error for model in errors.models])]
    low = float(min(np.quantile(best, 0.3, method="lower"), finite.max()))
    high = max(float(np.quantile(finite, 0.98)), low + 0.5)
    ticks = np.linspace(low, high, 4).tolist()
    edges = errors.rank_edges
    heatmap = {
        "type": "heatmap",
        "name": "misses",
        "x": edges.tolist(),
        "y": list(range(len(errors.models))),
        "z": np.clip(logs, low, high).round(3).tolist(),
        "text": [
            [
                f"row {number}<br>{model.id} "
                + (f"misses by {miss:.3g}" if miss < np.inf else "has no value")
                for number, miss in zip(errors.row_numbers.tolist(), row, strict=True)
            ]
            for model, row in zip(errors.models, misses.tolist(), strict=True)
        ],
        "hoverinfo": "text",
        "zmin": low,
        "zmax": high,
        "ygap": 1,
        "colorscale": list(zip((0, 0.25, 0.6, 1), (theme.grid, *theme.density), strict=True)),
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 4,
            "title": {"text": plain(f"size of {errors.name}"), "side": "right", "font": {"size": 12}},
            "tickvals": ticks,
            "ticktext": [short_number(10**tick, 2) for tick in ticks],
        },
    }
    step = -(-len(errors.models) // (2 * _MOST_MODEL_LABELS))
    labels = {
        position: f"{model.id} · {model.complexity}"
        if model.id != selected
        else f'<span style="color:{theme.selected}"><b>{model.id} · {model.complexity}</b></span>'
        for position, model in enumerate(errors.models)
        if position % step == 0 or model.id == selected
    }
    axes = {
        "xaxis": axis(
            theme, "rows, ranked from the worst", type="log", dtick=1, tickformat=",", showgrid=False
        ),
        "yaxis": axis(
            theme,
            "model · complexity",
            tickvals=list(labels),
            ticktext=list(labels.values()),
            autorange="reversed",
            showgrid=False,
        ),
    }
    return {"data": [heatmap], "layout": base_layout(theme) | axes}
