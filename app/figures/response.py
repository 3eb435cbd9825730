"""A formula's response to its inputs: a curve for each, or a contour map of two. Neither needs WebGL."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from srcore.diagnostics.factors import Factor
from srcore.diagnostics.response import Curve, Response, Surface
from srcore.problem.rows import spans_decades

from .rows import Trace, covering_axis, error_bars, jittered, level_axis, line
from .theme import Figure, Theme, base_layout, plain, translucent

CURVE_HEIGHT = 112
"""The least, in pixels. Each curve stands beside its slider."""
_USUAL_ROOM = 440
_LABEL_HEIGHT = 28
_DASHES = 150
"""Pixels that the levels of a category share."""
_SHADE = "rgba(128, 138, 158, 0.16)"


def curves_figure(response: Response, theme: Theme) -> Figure:
    """All of them, one above the other."""
    count = len(response.curves)
    gap = _LABEL_HEIGHT / max(count * CURVE_HEIGHT, _USUAL_ROOM)
    y_axis = target_axis([response], theme) | {"fixedrange": True, "nticks": 5 if count > 2 else 9}
    y_axis |= {"title": ""} if count > 2 else {}
    traces: list[Trace] = []
    layout: dict[str, Any] = {"margin": {"l": 52, "r": 4, "t": 2, "b": 0}, "shapes": []}
    for position, curve in enumerate(response.curves):
        number = position + 1 if position else ""
        x, y, domain = f"x{number}", f"y{number}", [1 - (position + 1) / count + gap, 1 - position / count]
        layout[f"xaxis{number}"] = _curve_axis(curve, "", theme) | {"anchor": y}
        layout[f"yaxis{number}"] = y_axis | {"anchor": x, "domain": domain}
        layout["shapes"] += _marks(curve, x, y, theme)
        traces += [each | {"xaxis": x, "yaxis": y} for each in _traces(curve, response, y_axis, theme)]
    return {"data": traces, "layout": base_layout(theme) | layout}


def curve_figure(curve: Curve, response: Response, y_axis: dict[str, Any], theme: Theme) -> Figure:
    layout = {
        "xaxis": _curve_axis(curve, curve.factor.name, theme),
        "yaxis": y_axis,
        "shapes": _marks(curve, "x", "y", theme),
        "dragmode": False,
    }
    return {"data": _traces(curve, response, y_axis, theme), "layout": base_layout(theme) | layout}


def _curve_axis(curve: Curve, title: str, theme: Theme) -> dict[str, Any]:
    factor = replace(curve.factor, logarithmic=curve.window.logarithmic)
    return _factor_axis(factor, curve.x, title, theme) | {
        "fixedrange": True,
        "automargin": False,
        "tickangle": 0,
    }


def _marks(curve: Curve, x: str, y: str, theme: Theme) -> list[dict[str, Any]]:
    """The shade beyond the data, and the poles."""
    if curve.factor.levels:
        return []
    across = {"xref": x, "yref": f"{y} domain", "y0": 0, "y1": 1}
    dashed = {"type": "line", "line": {"color": theme.ink, "width": 1, "dash": "dot"}, **across}
    shades = [_shade(x0=a, x1=b, **across) for a, b in _beyond(curve.factor, curve.x)]
    return shades + [dashed | {"x0": pole, "x1": pole} for pole in curve.poles.tolist()]


def _traces(curve: Curve, response: Response, y_axis: dict[str, Any], theme: Theme) -> list[Trace]:
    observed, near = response.rows.y, curve.near
    at_rows = jittered(curve.at_rows) if curve.factor.levels else curve.at_rows
    bars = None if response.rows.sigma is None else response.rows.sigma[near]
    faint = {"line": {"color": translucent(theme.selected, 0.45), "width": 1}}
    rivals = () if curve.factor.levels else curve.rivals
    return [
        *_band(curve, y_axis, theme),
        _dots("far rows", at_rows[~near], observed[~near], theme.line, 3, 0.7),
        *error_bars(at_rows[near], observed[near], bars, theme.muted),
        _dots("near rows", at_rows[near], observed[near], theme.muted, 4 if len(near) > 60 else 6, 0.85),
        *(line("equally good", curve.x, y, theme.selected) | faint for y in rivals),
        _curve(curve, response, theme),
        _dots("held", np.array([curve.held]), np.array([response.predicted]), theme.selected, 9, 1),
    ]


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
    first, last = float(x[0]), float(x[-1])
    return [(a, b) for a, b in ((first, factor.low), (max(factor.high, first), last)) if a < b]


def _shade(**where: Any) -> dict[str, Any]:
    return {"type": "rect", "fillcolor": _SHADE, "line": {"width": 0}, "layer": "below", **where}


def _factor_axis(factor: Factor, x: np.ndarray, title: str, theme: Theme) -> dict[str, Any]:
    if factor.levels:
        return level_axis(theme, title, factor.levels)
    return covering_axis(theme, title, x, factor.logarithmic, margin=0)


def target_axis(
    responses: Sequence[Response], theme: Theme, logarithmic: bool | None = None
) -> dict[str, Any]:
    """One scale for all curves. It covers the rows and most of each curve, so sliders seldom move it."""
    rows, values = responses[0].rows, [responses[0].rows.y]
    for curve in (curve for response in responses for curve in response.curves):
        is_typed = (curve.window.low, curve.window.high) != (None, None)
        y = np.array(curve.band or [curve.y])[:, _inside(curve.factor, curve.x) | is_typed]
        if (y := y[np.isfinite(y)]).size:
            values.append(np.quantile(y, [0.05, 0.95]))
    covered = np.concatenate(values)
    if logarithmic is None:
        logarithmic = bool(spans_decades(rows.y) and covered.min() > 0)
    return covering_axis(
        theme, rows.target, covered[covered > 0] if logarithmic else covered, logarithmic, 0.15
    )


def _curve(curve: Curve, response: Response, theme: Theme) -> Trace:
    target = f"{plain(response.rows.target)}: %{{y:.4~g}}<extra></extra>"
    if curve.factor.levels:
        width = min(max(_DASHES // len(curve.x), 2), 22)
        dash = {"symbol": "line-ew", "size": width, "line": {"color": theme.selected, "width": 2.5}}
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
    marker = {"color": translucent(colour, opacity), "size": size}
    return {
        "name": name,
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "marker": marker,
        "hoverinfo": "skip",
    }
