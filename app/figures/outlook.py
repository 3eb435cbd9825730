"""The front's hypervolume over time."""

from srcore.diagnostics.hypervolume import Progress

from .theme import Figure, Theme, axis, base_layout


def outlook_figure(progress: Progress, theme: Theme) -> Figure:
    start, end = progress.times[[0, -1]].tolist()
    unit, name = (3600, "hours") if end > 10_800 else (60, "minutes") if end > 180 else (1, "seconds")
    shares = 100 * progress.hypervolumes / (progress.hypervolumes[-1] or 1)
    # The first moments would squash the rest, which is what the question is about.
    low = max(min(2 * float(shares[len(shares) // 20]) - 100, 98), 0)
    line = {
        "type": "scatter",
        "mode": "lines",
        "x": (progress.times / unit).round(4).tolist(),
        "y": shares.round(3).tolist(),
        "line": {"color": theme.accent, "width": 2},
        "hovertemplate": f"%{{y:.2f}}% at %{{x:.3~g}} {name}<extra></extra>",
    }
    later_half = {"type": "rect", "x0": (start + end) / 2 / unit, "x1": end / unit, "layer": "below"}
    look = {
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": theme.accent,
        "opacity": 0.1,
        "line": {"width": 0},
    }
    heights = [low, 100 + 0.08 * (100 - low)]
    layout = {
        "xaxis": axis(theme, name, range=[start / unit, end / unit], fixedrange=True),
        "yaxis": axis(theme, "hypervolume", range=heights, ticksuffix="%", nticks=5, fixedrange=True),
        "shapes": [later_half | look],
    }
    return {"data": [line], "layout": base_layout(theme) | layout}
