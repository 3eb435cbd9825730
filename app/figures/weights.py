"""How much each row counts: the target against an input, with dots as large as their weights."""

from collections.abc import Sequence

import numpy as np

from srcore.problem.dataset import Dataset
from srcore.problem.rows import some_rows
from srcore.tables.classes import Classes

from .rows import covering_axis, jittered, level_axis, row_points
from .theme import Figure, Theme, base_layout

_MOST_ROWS = 1000
_HEAVIEST_ROWS = 200


def weights_figure(
    dataset: Dataset,
    along: np.ndarray,
    name: str,
    levels: Sequence[str],
    classes: Classes | None,
    theme: Theme,
) -> Figure:
    """The weights themselves stand below. `along` has a value for every row, as in `residual_figure`."""
    rows = some_rows(len(along), _MOST_ROWS)
    if len(rows) < len(along):
        rows = np.union1d(rows, np.argpartition(dataset.weights, -_HEAVIEST_ROWS)[-_HEAVIEST_ROWS:])
    x, y, weights = jittered(along[rows]) if levels else along[rows], dataset.y[rows], dataset.weights[rows]
    which, across = (dataset.row_numbers[rows], dataset.held_out[rows]), None if levels else name
    names = across, None if classes else dataset.target
    above = row_points(x, jittered(y, seed=1) if classes else y, *which, names, theme.accent)
    unit = max(dataset.weights.mean(), weights.max() / 20)
    for trace in above:
        own = weights[dataset.held_out[rows] == (trace["name"] == "validation")]
        sizes = (1.5 + 3.5 * np.sqrt(own / unit)).round(1).tolist()
        trace["marker"] |= {
            "size": sizes,
            "line": {"width": int(trace["name"] == "validation")},
        }
    below = [
        each | {"yaxis": "y2"} for each in row_points(x, weights, *which, (across, "weight"), theme.muted)
    ]
    target = (
        level_axis(theme, dataset.target, classes.labels)
        if classes
        else covering_axis(theme, dataset.target, y)
    )
    axes = {
        "xaxis": (level_axis(theme, name, levels) if levels else covering_axis(theme, name, x, False))
        | {"anchor": "y2"},
        "yaxis": target | {"domain": [0.42, 1]},
        "yaxis2": covering_axis(theme, "weight", weights, True, 0.1) | {"domain": [0, 0.34]},
    }
    return {"data": above + below, "layout": base_layout(theme) | axes}
