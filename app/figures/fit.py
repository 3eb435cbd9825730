"""A model against the data: predicted against observed, or its curve if it has one input."""

from typing import Any

import numpy as np

from srcore.analysis.fit import Curve, Fit

from .theme import Figure, Theme, axis, base_layout, plain

_LOGARITHMIC_RATIO = 30
"""An axis is logarithmic if on a linear one, half of the rows would crowd into this fraction of it."""


def fit_figure(fit: Fit, theme: Theme) -> Figure:
    if fit.curve:
        return _curve_figure(fit, fit.curve, theme)
    ends = [fit.observed.min(), fit.observed.max()]
    diagonal = _line("perfect fit", np.array(ends), np.array(ends), theme.line)
    logarithmic = _spans_decades(fit.observed) and not (fit.predicted <= 0).any()
    kind = "log" if logarithmic else "linear"
    layout = {
        "xaxis": _axis(theme, f"observed {fit.target}", kind),
        "yaxis": _axis(theme, "predicted", kind),
    }
    rows = _rows(fit, fit.observed, fit.predicted, ("observed", "predicted"), theme.selected)
    return {"data": [diagonal, *rows], "layout": base_layout(theme) | layout}


def _curve_figure(fit: Fit, curve: Curve, theme: Theme) -> Figure:
    x_kind = "log" if _spans_decades(curve.at_rows) else "linear"
    y_kind = "log" if _spans_decades(fit.observed) and not (fit.predicted <= 0).any() else "linear"
    # Near a pole between two rows, the curve would otherwise flatten the data.
    values = np.concatenate([fit.observed, fit.predicted])
    low, high = (np.log10 if y_kind == "log" else np.asarray)([np.nanmin(values), np.nanmax(values)])
    margin = 0.08 * ((high - low) or abs(high) or 1)
    layout = {
        "xaxis": _axis(theme, curve.input, x_kind),
        "yaxis": _axis(theme, fit.target, y_kind) | {"range": [low - margin, high + margin]},
    }
    rows = _rows(fit, curve.at_rows, fit.observed, (curve.input, fit.target), theme.muted)
    return {
        "data": [*rows, _line("model", curve.x, curve.y, theme.selected)],
        "layout": base_layout(theme) | layout,
    }


def _axis(theme: Theme, title: str, kind: str) -> dict[str, Any]:
    return axis(theme, title, type=kind, **({"tickformat": "~g"} if kind == "log" else {}))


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
