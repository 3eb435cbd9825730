"""A model against the data: predicted against observed, or its curve if it has one input."""

import numpy as np

from srcore.diagnostics.fit import Fit
from srcore.problem.rows import spans_decades

from .rows import covering_axis, error_bars, line, row_points, with_bars
from .theme import Figure, Theme, base_layout


def fit_figure(fit: Fit, theme: Theme) -> Figure:
    logarithmic = spans_decades(fit.observed) and not (fit.predicted <= 0).any()
    rows, values = (fit.row_numbers, fit.held_out), np.concatenate([fit.observed, fit.predicted])
    observed = fit.observed if logarithmic else with_bars(fit.observed, fit.bars)
    if curve := fit.curve:
        traces = error_bars(curve.at_rows, fit.observed, fit.bars, theme.muted)
        traces += row_points(curve.at_rows, fit.observed, *rows, (curve.input, fit.target), theme.muted)
        traces.append(line("model", curve.x, curve.y, theme.selected))
        x_axis = covering_axis(theme, curve.input, curve.at_rows)
        y_axis = covering_axis(theme, fit.target, np.concatenate([values, observed]), logarithmic)
    else:
        ends = np.array([fit.observed.min(), fit.observed.max()])
        traces = [line("perfect fit", ends, ends, theme.line)]
        traces += error_bars(fit.observed, fit.predicted, fit.bars, theme.selected, "x")
        traces += row_points(fit.observed, fit.predicted, *rows, ("observed", "predicted"), theme.selected)
        x_axis = covering_axis(theme, f"observed {fit.target}", observed, logarithmic)
        y_axis = covering_axis(theme, "predicted", values, logarithmic)
    return {"data": traces, "layout": base_layout(theme) | {"xaxis": x_axis, "yaxis": y_axis}}
