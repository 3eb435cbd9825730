"""Inside a search: the errors, sizes, heights and variety of its guesses over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from srcore.store.stream import Span
from srcore.store.trends import Trend, Trends

from .errors import padded
from .theme import Figure, Theme, axis, base_layout, log_axis, plain, translucent

_GAP = 0.07
_RATES = [0.5, 0.125, 0.031, 0.008]


@dataclass(frozen=True)
class _Row:
    name: str
    trend: Trend
    y_axis: dict[str, Any]
    shown_as: str = ".3~g"
    has_spread: bool = True

    def values(self, numbers: np.ndarray) -> list[float | None]:
        """The last is repeated, for the end of its step."""
        numbers = 10**numbers if self.y_axis.get("type") == "log" else numbers
        return [None if np.isnan(each) else float(f"{each:.5g}") for each in (*numbers, numbers[-1])]


def trends_figure(trends: Trends, error: str, times: Span, theme: Theme) -> Figure:
    """A row for each quantity that the run has, over one axis of time."""
    rows = _rows(trends, error, theme)
    layout: dict[str, Any] = base_layout(theme) | {"annotations": [], "dragmode": False, "hovermode": "x"}
    layout["margin"] |= {"t": 18, "l": 48}
    traces = []
    for number, row in enumerate(rows, 1):
        top, y = 1 - (number - 1) * (1 + _GAP) / len(rows), f"y{number}"
        domain = [max(top - (1 + _GAP) / len(rows) + _GAP, 0), top]
        layout[f"yaxis{number}".removesuffix("1")] = row.y_axis | {"domain": domain, "fixedrange": True}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "bottom"}
        name = {"text": plain(row.name), "showarrow": False, "font": {"color": theme.ink}, "borderpad": 0}
        layout["annotations"].append(place | name)
        traces += [trace | {"yaxis": y.removesuffix("1")} for trace in _traces(row, trends.edges, theme)]
    layout["xaxis"] = axis(theme, "seconds", range=list(times), anchor=f"y{len(rows)}", fixedrange=True)
    return {"data": traces, "layout": layout}


def _rows(trends: Trends, error: str, theme: Theme) -> list[_Row]:
    counted = axis(theme, rangemode="tozero", nticks=4)
    rows = [_Row("size", trends.size, counted), _Row("height", trends.height, counted)]
    if _has(errors := trends.log_error):
        # One wild guess would flatten all the rest, so the axis ends a little above the band.
        low, band = np.nanmin(errors.least), np.nanmax(errors.mean + errors.spread)
        span = padded(float(low), float(min(np.nanmax(errors.most), 1.5 * band - 0.5 * low)))
        rows.insert(0, _Row(error, errors, _short_log_axis(theme, span), ".4~g"))
    if _has(trends.variety):
        shares = axis(theme, range=[0, 1.04], dtick=0.5, tickformat=".0%")
        rows.append(
            _Row("variety: the share of distinct errors", trends.variety, shares, ".0%", has_spread=False)
        )
    if _has(rate := trends.log_mutation_rate):
        span = min(float(np.nanmin(rate.least)), -0.9) - 0.2, 0.05  # with room for two labels
        rates = _short_log_axis(theme, span) | {"tickvals": _RATES}
        rows.append(_Row("mutation rate per node", rate, rates, has_spread=False))
    return rows


def _has(trend: Trend) -> bool:
    return not np.isnan(trend.mean).all()


def _short_log_axis(theme: Theme, span: Span) -> dict[str, Any]:
    """Two or three labels, which is all that a row has room for."""
    low, high = span
    digits = 1 if high - low > 0.9 else 2 if high - low > 0.15 else 3
    logs = np.linspace(low, high, 7)[1::2]
    ticks = 10 ** np.round(logs) if high - low > 2.5 else [float(f"{10**log:.{digits}g}") for log in logs]
    return log_axis(
        theme, "", high - low, range=[low, high], tickmode="array", tickvals=sorted(map(float, set(ticks)))
    )


def _traces(row: _Row, edges: np.ndarray, theme: Theme) -> list[dict[str, Any]]:
    trend = row.trend

    def line(name: str, numbers: np.ndarray, width: float, colour: str) -> dict[str, Any]:
        return {
            "type": "scatter",
            "name": f"{row.name}, {name}",
            "mode": "lines",
            "x": edges.tolist(),
            "y": row.values(numbers),
            "line": {"shape": "hv", "width": width, "color": colour},
            "hovertemplate": f"{name} %{{y:{row.shown_as}}}<extra></extra>",
        }

    mean = line("mean", trend.mean, 1.6, theme.accent)
    if not row.has_spread:
        return [mean]
    faint = translucent(theme.muted, 0.6)
    silent = {"hovertemplate": None, "hoverinfo": "skip", "connectgaps": True}
    band = {"fill": "tonexty", "fillcolor": translucent(theme.accent, 0.18)}
    return [
        line("below", np.maximum(trend.mean - trend.spread, trend.least), 0, theme.accent) | silent,
        line("above", np.minimum(trend.mean + trend.spread, trend.most), 0, theme.accent) | silent | band,
        line("least", trend.least, 0.8, faint),
        line("most", trend.most, 0.8, faint),
        mean,
    ]
