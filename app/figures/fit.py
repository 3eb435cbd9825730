"""A model against the data: predicted against observed, or its curve if it has one input."""

from typing import Any

import numpy as np

from srcore.analysis.fit import Fit

from .theme import Figure, Theme, axis, base_layout, log_axis, plain

_LOGARITHMIC_RATIO = 30
"""An axis is logarithmic if on a linear one, half of the rows would crowd into this fraction of it."""


def fit_figure(fit: Fit, theme: Theme) -> Figure:
    logarithmic = _spans_decades(fit.observed) and not (fit.predicted <= 0).any()
    if curve := fit.curve:
        traces = _rows(fit, curve.at_rows, fit.observed, (curve.input, fit.target), theme.muted)
        traces.append(_line("model", curve.x, curve.y, theme.selected))
        x_axis = _axis(theme, curve.input, curve.at_rows, _spans_decades(curve.at_rows))
        y_axis = _axis(theme, fit.target, np.concatenate([fit.observed, fit.predicted]), logarithmic)
    else:
        ends = np.array([fit.observed.min(), fit.observed.max()])
        traces = [_line("perfect fit", ends, ends, theme.line)]
        traces += _rows(fit, fit.observed, fit.predicted, ("observed", "predicted"), theme.selected)
        x_axis = _axis(theme, f"observed {fit.target}", fit.observed, logarithmic)
        y_axis = _axis(theme, "predicted", np.concatenate([fit.observed, fit.predicted]), logarithmic)
    return {"data": traces, "layout": base_layout(theme) | {"xaxis": x_axis, "yaxis": y_axis}}


def _axis(theme: Theme, title: str, values: np.ndarray, logarithmic: bool) -> dict[str, Any]:
    """It covers the rows only. A pole of the curve between two of them would flatten the picture."""
    ends = np.array([np.nanmin(values), np.nanmax(values)])
    low, high = (np.log10(ends) if logarithmic else ends).tolist()
    margin = 0.06 * ((high - low) or abs(high) or 1)
    covered = [low - margin, high + margin]
    if logarithmic:
        return log_axis(theme, title, high - low, range=covered)
    return axis(theme, title, type="linear", range=covered)


def _spans_decades(values: np.ndarray) -> bool:
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    return bool(low > 0 and high - low > _LOGARITHMIC_RATIO * (middle - low) and high > 100 * low)


def _line(name: str, x: np.ndarray, y: np.ndarray, colour: str) -> dict[str, Any]:
    line = {"color": colour, "width": 2}
    return {
        "name": name,
        "mode": "lines",
        "x": x.tolist(),
        "y": y.tolist(),
        "line": line,
        "hoverinfo": "skip",
    }


def _rows(
    fit: Fit, x: np.ndarray, y: np.ndarray, names: tuple[str, str], colour: str
) -> list[dict[str, Any]]:
    size = 8 if len(x) < 40 else 5 if len(x) < 600 else 4
    hover = f"row %{{customdata}}<br>{plain(names[0])}: %{{x:.6~g}}<br>{plain(names[1])}: %{{y:.6~g}}"
    return [
        {
            "name": name,
            "mode": "markers",
            "x": x[rows].tolist(),
            "y": y[rows].tolist(),
            "customdata": fit.row_numbers[rows].tolist(),
            "marker": {"color": colour, "opacity": 0.75, "size": size + extra, "symbol": symbol},
            "hovertemplate": hover + "<extra></extra>",
        }
        for name, rows, symbol, extra in (
            ("training", ~fit.held_out, "circle", 0),
            ("validation", fit.held_out, "circle-open", 2),
        )
        if rows.any()
    ]
