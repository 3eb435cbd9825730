"""A formula's response to its inputs: a curve for each, or a contour map of two. Neither needs WebGL."""

from typing import Any

import numpy as np

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.response import Curve, Response, Surface
from srcore.problem.rows import spans_decades

from .rows import Trace, covering_axis, error_bars, jittered, level_axis, line
from .theme import Figure, Theme, base_layout, plain

CURVE_HEIGHT = 112
"""The least, in pixels. Each curve stands beside its slider."""
_USUAL_ROOM = 440
_LABEL_HEIGHT = 28
_SHADE = "rgba(128, 138, 158, 0.16)"


def curves_figure(response: Response, theme: Theme) -> Figure:
    count, observed = len(response.curves), response.rows.y
    gap = _LABEL_HEIGHT / max(count * CURVE_HEIGHT, _USUAL_ROOM)
    y_axis = _target_axis(response, theme) | {"fixedrange": True, "nticks": 5 if count > 2 else 9}
    traces: list[Trace] = []
    names = []
    layout: dict[str, Any] = {"margin": {"l": 52, "r": 4, "t": 2, "b": 0}, "shapes": []}
    for position, curve in enumerate(response.curves):
        number, factor = position + 1 if position else "", curve.factor
        on = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        x_axis = _factor_axis(factor, curve.x, "", theme) | {"fixedrange": True, "automargin": False}
        domain = [1 - (position + 1) / count + gap, 1 - position / count]
        layout[f"xaxis{number}"] = x_axis | {"anchor": on["yaxis"], "tickangle": 0}
        layout[f"yaxis{number}"] = y_axis | {"anchor": on["xaxis"], "domain": domain}
        if not factor.levels:
            across = {"xref": on["xaxis"], "yref": f"{on['yaxis']} domain", "y0": 0, "y1": 1}
            layout["shapes"] += [_shade(x0=a, x1=b, **across) for a, b in _beyond(factor, curve.x)]
            dashed = {"type": "line", "line": {"color": theme.ink, "width": 1, "dash": "dot"}, **across}
            layout["shapes"] += [dashed | {"x0": pole, "x1": pole} for pole in curve.poles.tolist()]
        held = _dots("held", np.array([curve.held]), np.array([response.predicted]), theme.selected, 10, 1)
        at_rows = jittered(curve.at_rows) if factor.levels else curve.at_rows
        bars = None if response.rows.sigma is None else response.rows.sigma[curve.near]
        own = [
            *_band(curve, y_axis, theme),
            _dots("far rows", at_rows[~curve.near], observed[~curve.near], theme.line, 3, 0.7),
            *error_bars(at_rows[curve.near], observed[curve.near], bars, theme.muted),
            _dots("near rows", at_rows[curve.near], observed[curve.near], theme.muted, 4, 0.85),
            _curve(curve, response, theme),
            held,
        ]
        traces += [trace | on for trace in own]
        corner = {"xref": f"{on['xaxis']} domain", "yref": f"{on['yaxis']} domain", "x": 0, "y": 1}
        text = plain(f"{response.rows.target} against {factor.name}")
        names.append(corner | {"text": text, "showarrow": False, "bgcolor": theme.panel})
    # On the page the sliders name the curves, but a saved picture has no sliders.
    layout["meta"] = {"saved": {"annotations": names}}
    return {"data": traces, "layout": base_layout(theme) | layout}


def surface_figure(surface: Surface, held: tuple[float, float], theme: Theme) -> Figure:
    """The colours span the values within the data's ranges, less the extremes that a pole would give."""
    (first, second), target = surface.factors, plain(surface.rows.target)
    inside = surface.z[np.ix_(_inside(second, surface.y), _inside(first, surface.x))]
    low, high = np.nanquantile(inside, [0.01, 0.99]).tolist() if np.isfinite(inside).any() else (0, 1)
    names = f"{plain(first.name)}: %{{x:.4~g}}<br>{plain(second.name)}: %{{y:.4~g}}"
    contour = {
        "type": "contour",
        "name": "surface",
        "x": surface.x.tolist(),
        "y": surface.y.tolist(),
        "z": surface.z.tolist(),
        "zmin": low,
        "zmax": high if high > low else low + (abs(low) or 1),
        "ncontours": 14,
        "connectgaps": False,
        "colorscale": [(0, theme.grid), (0.3, theme.density[0]), (1, theme.density[1])],
        "line": {"color": theme.panel, "width": 0.7},
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 4,
            "exponentformat": "power",
            "title": {"text": target, "side": "right", "font": {"size": 12}},
        },
        "hovertemplate": f"{names}<br>{target}: %{{z:.4~g}}<extra></extra>",
    }
    traces = [
        contour,
        _dots("rows", first.read(surface.rows.x), second.read(surface.rows.x), theme.ink, 3, 0.45),
        _dots("held", np.array(held[:1]), np.array(held[1:]), theme.selected, 11, 1),
    ]
    shapes = [_shade(x0=a, x1=b, y0=surface.y[0], y1=surface.y[-1]) for a, b in _beyond(first, surface.x)]
    shapes += [_shade(y0=a, y1=b, x0=first.low, x1=first.high) for a, b in _beyond(second, surface.y)]
    layout = {
        "xaxis": _factor_axis(first, surface.x, first.name, theme),
        "yaxis": _factor_axis(second, surface.y, second.name, theme),
        "shapes": [shape | {"layer": "above", "fillcolor": theme.panel, "opacity": 0.6} for shape in shapes],
    }
    return {"data": traces, "layout": base_layout(theme) | layout}


def _inside(factor: Factor, x: np.ndarray) -> np.ndarray:
    return (factor.low <= x) & (x <= factor.high)


def _beyond(factor: Factor, x: np.ndarray) -> list[tuple[float, float]]:
    return [(float(x[0]), factor.low), (factor.high, float(x[-1]))]


def _shade(**where: Any) -> dict[str, Any]:
    return {"type": "rect", "fillcolor": _SHADE, "line": {"width": 0}, "layer": "below", **where}


def _factor_axis(factor: Factor, x: np.ndarray, title: str, theme: Theme) -> dict[str, Any]:
    if factor.levels:
        return level_axis(theme, title, factor.levels)
    return covering_axis(theme, title, x, factor.logarithmic, margin=0)


def _target_axis(response: Response, theme: Theme) -> dict[str, Any]:
    """One scale for all curves. It covers the rows and most of each curve, so sliders seldom move it."""
    within = np.concatenate(
        [y[_inside(curve.factor, curve.x)] for curve in response.curves for y in curve.band or [curve.y]]
    )
    within = within[np.isfinite(within)]
    values = np.concatenate([response.rows.y, np.quantile(within, [0.05, 0.95]) if within.size else []])
    title = response.rows.target if len(response.curves) < 3 else ""
    return covering_axis(theme, title, values, spans_decades(response.rows.y) and values.min() > 0, 0.15)


def _curve(curve: Curve, response: Response, theme: Theme) -> Trace:
    target = f"{plain(response.rows.target)}: %{{y:.4~g}}<extra></extra>"
    if curve.factor.levels:
        dash = {"symbol": "line-ew", "size": 22, "line": {"color": theme.selected, "width": 2.5}}
        trace = line("model", curve.x, curve.y, theme.selected) | {"mode": "markers", "marker": dash}
        return trace | {"hoverinfo": "y", "hovertemplate": target}
    leaps = np.searchsorted(curve.x, curve.poles)
    trace = line(
        "model", np.insert(curve.x, leaps, np.nan), np.insert(curve.y, leaps, np.nan), theme.selected
    )
    return trace | {
        "hoverinfo": "x+y",
        "hovertemplate": f"{plain(curve.factor.name)}: %{{x:.4~g}}<br>{target}",
    }


def _band(curve: Curve, y_axis: dict[str, Any], theme: Theme) -> list[Trace]:
    """An outline for each stretch on which all members have a value, or a bar for each level."""
    if curve.band is None:
        return []
    # Far outside the plot, a browser draws a filled outline wrongly.
    bottom, top = y_axis["range"]
    reach = np.array([2 * bottom - top, 2 * top - bottom])
    low, high = np.clip(curve.band, *(10**reach if y_axis["type"] == "log" else reach))
    known = np.flatnonzero(np.isfinite(low))
    if curve.factor.levels:
        outlines = [(curve.x[at] + np.array([-0.3, 0.3]), np.repeat(at, 2)) for at in known]
    else:
        outlines = [(curve.x[at], at) for at in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1)]
    fill = {"fill": "toself", "fillcolor": theme.selected, "opacity": 0.28, "line": {"width": 0}}
    return [
        line("band", np.r_[x, x[::-1]], np.r_[low[at], high[at][::-1]], theme.selected) | fill
        for x, at in outlines
    ]


def _dots(name: str, x: np.ndarray, y: np.ndarray, colour: str, size: int, opacity: float) -> Trace:
    marker = {"color": colour, "size": size, "opacity": opacity}
    return {
        "name": name,
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "marker": marker,
        "hoverinfo": "skip",
    }
