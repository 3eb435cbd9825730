"""A model of two classes: its log-odds by class, its ROC curve, and its calibration."""

from typing import Any

import numpy as np

from srcore.diagnostics.classes import ClassFit, Outcomes
from srcore.tables.classes import Classes

from .rows import covering_axis, jittered, level_axis, line, row_points
from .theme import Figure, Theme, axis, base_layout, message_figure

_SHARES: dict[str, Any] = {"range": [-0.04, 1.04], "tickformat": ".0%", "dtick": 0.5, "tickangle": 0}


def separation_figure(fit: ClassFit, classes: Classes, theme: Theme) -> Figure:
    """Certainty beyond one in a million is drawn at the edge, so that the boundary has room."""
    x = fit.log_odds.clip(-14, 14) if np.abs(fit.log_odds).min(initial=np.inf) < 14 else fit.log_odds
    traces = row_points(
        x, jittered(fit.observed), fit.row_numbers, fit.held_out, (None, None), theme.selected
    )
    for trace in traces:
        rows = fit.held_out == (trace["name"] == "validation")
        trace["text"] = [f"{value:.4g}" for value in fit.log_odds[rows]]
        trace["hovertemplate"] = "row %{customdata}<br>log-odds: %{text}<extra></extra>"
    title = f"log-odds of {classes.positive[:30]}" + ", cut off at ±14" * bool((x != fit.log_odds).any())
    boundary = {"zeroline": True, "zerolinecolor": theme.ink}
    axes = {
        "xaxis": covering_axis(theme, title, np.append(x, 0), False) | boundary,
        "yaxis": level_axis(theme, "observed", classes.labels),
    }
    return {"data": traces, "layout": base_layout(theme) | axes}


def roc_figure(fit: ClassFit, theme: Theme, shown: Outcomes | None = None, threshold: float = 0.5) -> Figure:
    """The dot is the threshold. The rows that are not `shown` have a faint curve."""
    shown = shown or fit.judged
    if shown.auc is None:
        return message_figure("These rows are of one class.", theme)
    traces = [_diagonal(theme)]
    for other in (fit.train, fit.validation):
        if other and other is not shown:
            traces.append(line("other rows", other.roc[0], other.roc[1], theme.line))
    x, y, thresholds = shown.roc
    hover = "above %{customdata:.3~g}<br>finds %{y:.1%}<br>false alarms: %{x:.1%}<extra></extra>"
    curve = line("ROC", x, y, theme.selected)
    traces.append(curve | {"hoverinfo": "all", "customdata": thresholds.tolist(), "hovertemplate": hover})
    at, dot = shown.confusion(threshold), {"color": theme.ink, "size": 9}
    traces.append(
        {"name": "threshold", "x": [at.false_alarms], "y": [at.recall], "marker": dot, "hoverinfo": "skip"}
    )
    return _on_shares(traces, "false positive rate", "true positive rate", theme)


def calibration_figure(fit: ClassFit, theme: Theme, shown: Outcomes | None = None) -> Figure:
    bins = (shown or fit.judged).calibration
    reaches = {
        "array": (bins.high - bins.observed).tolist(),
        "arrayminus": (bins.observed - bins.low).tolist(),
    }
    points = {
        "name": "bins",
        "mode": "markers",
        "x": bins.predicted.tolist(),
        "y": bins.observed.tolist(),
        "customdata": bins.rows.tolist(),
        "marker": {
            "color": theme.selected,
            "size": (5 + 7 * np.sqrt(bins.rows / bins.rows.max(initial=1))).tolist(),
        },
        "error_y": reaches | {"symmetric": False, "color": theme.line, "thickness": 1.5, "width": 0},
        "hovertemplate": "rows: %{customdata:,}<br>predicted %{x:.1%}<br>observed %{y:.1%}<extra></extra>",
    }
    return _on_shares([_diagonal(theme), points], "predicted probability", "observed share", theme)


def _diagonal(theme: Theme) -> dict[str, Any]:
    ends = np.array([0, 1])
    return line("diagonal", ends, ends, theme.line) | {
        "line": {"color": theme.line, "width": 1, "dash": "dot"}
    }


def _on_shares(traces: list[dict[str, Any]], across: str, up: str, theme: Theme) -> Figure:
    axes = {"xaxis": axis(theme, across, **_SHARES), "yaxis": axis(theme, up, **_SHARES)}
    return {"data": traces, "layout": base_layout(theme) | axes}
