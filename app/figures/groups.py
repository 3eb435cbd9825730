"""Groups with parameters of their own: a curve for each, and a parameter against what sets them apart."""

from collections.abc import Mapping, Sequence

import numpy as np

from srcore.diagnostics.groups import GroupCurve
from srcore.problem.dataset import Dataset
from srcore.problem.rows import some_rows

from .rows import Trace, covering_axis, error_bars, level_axis, line, row_points, with_bars
from .theme import Figure, Theme, base_layout, plain, translucent

_MOST_ROWS = 1200


def group_line(label: str, x: np.ndarray, y: np.ndarray, colour: str) -> Trace:
    hover = f"{plain(label)}<br>%{{x:.4~g}}: %{{y:.4~g}}<extra></extra>"
    style = {"color": colour, "width": 1.6}
    return line(plain(label), x, y, colour) | {"line": style, "hoverinfo": "x+y", "hovertemplate": hover}


def groups_figure(
    coloured: Mapping[GroupCurve, str],
    behind: Sequence[GroupCurve],
    dataset: Dataset,
    column: int,
    theme: Theme,
    with_rows: bool = True,
) -> Figure:
    """Only the coloured groups have their rows drawn. The axes cover the grey ones too."""
    x, y = dataset.x[column], dataset.y
    traces = []
    if behind:
        # One trace with gaps draws much faster than one for each.
        xs, ys = (np.concatenate([np.r_[getattr(each, key), np.nan] for each in behind]) for key in "xy")
        style = {"color": translucent(theme.line, 0.6), "width": 1}
        traces.append(line("other groups", xs, ys, theme.line) | {"line": style})
    for curve, colour in coloured.items():
        label = f"{dataset.inputs[-1]} {curve.label}"
        traces.append(group_line(label, curve.x, curve.y, colour))
        if not with_rows:
            continue
        rows = curve.rows[some_rows(len(curve.rows), _MOST_ROWS // len(coloured))]
        if len(coloured) == 1 and dataset.sigma is not None:
            traces += error_bars(x[rows], y[rows], dataset.sigma[rows], colour)
        names = dataset.inputs[column], dataset.target
        points = row_points(
            x[rows], y[rows], dataset.row_numbers[rows], dataset.held_out[rows], names, colour
        )
        for each in points:
            each["marker"]["size"] -= 3 * (len(coloured) > 1 and len(rows) < 40)
            traces.append(
                each | {"hovertemplate": f"{plain(label)}, {each['hovertemplate']}", "showlegend": False}
            )
    drawn = np.concatenate([each.rows for each in (*coloured, *behind)])
    axes = {
        "xaxis": covering_axis(theme, dataset.inputs[column], x[drawn], margin=0.03),
        "yaxis": covering_axis(theme, dataset.target, y[drawn], margin=0.1),
    }
    return {"data": traces, "layout": base_layout(theme) | axes}


def relation_figure(
    trait: np.ndarray | None,
    values: np.ndarray,
    margins: np.ndarray,
    labels: Sequence[str],
    titles: tuple[str, str],
    theme: Theme,
) -> Figure:
    """Each group's value of one parameter. Without a trait, the groups stand in the order of their values."""
    if trait is None:
        order = np.argsort(values)
        x, x_axis = np.argsort(order), level_axis(theme, titles[0], [labels[group] for group in order])
    else:
        x, x_axis = trait, covering_axis(theme, titles[0], trait)
    bars, symbols = (
        np.where(np.isfinite(margins), margins, 0),
        np.where(np.isinf(margins), "x-open", "circle"),
    )
    points = {
        "name": "groups",
        "mode": "markers",
        "x": x.tolist(),
        "y": values.tolist(),
        "text": list(map(plain, labels)),
        "marker": {
            "color": translucent(theme.selected, 0.8),
            "size": 8 if len(x) < 40 else 4,
            "symbol": symbols.tolist(),
        },
        "hovertemplate": f"%{{text}}<br>{plain(titles[1])}: %{{y:.4~g}}<extra></extra>",
    }
    y_axis = covering_axis(theme, titles[1], np.r_[values, with_bars(values, bars)], logarithmic=False)
    return {
        "data": [*error_bars(x, values, bars, theme.selected), points],
        "layout": base_layout(theme) | {"xaxis": x_axis, "yaxis": y_axis},
    }
