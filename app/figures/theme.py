"""The colours and the frame that all figures share. The same colours stand in `assets/shared/theme.css`."""

import html
import math
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]
"""Plain dictionaries: validating a `go.Figure` takes longer than reading its numbers from the store."""

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif'
CLEAR = "rgba(0,0,0,0)"

GRAPH_CONFIG: Any = {
    "displayModeBar": False,
    "showSendToCloud": False,
    "showTips": False,
    "doubleClick": "autosize",
}


@dataclass(frozen=True)
class Theme:
    """Blue and orange, which colour-blind readers tell apart. Orange is only ever the selected model."""

    ink: str
    muted: str
    grid: str
    line: str
    panel: str
    accent: str
    accent_soft: str
    operator: str
    on_operator: str
    selected: str
    density: tuple[str, str, str]
    """From one guess to the most."""
    cloud: tuple[str, str]
    series: tuple[str, ...]
    """For origins, islands and strategies. The first few are the easiest to tell apart."""


LIGHT = Theme(
    ink="#1b2330",
    muted="#5d6879",
    grid="#eef0f4",
    line="#c3cad6",
    panel="#ffffff",
    accent="#2456d6",
    accent_soft="#dfe8fd",
    operator="#2b3445",
    on_operator="#ffffff",
    selected="#e06c00",
    density=("#cfdcf9", "#7c9ceb", "#1f3f94"),
    cloud=("#f0f2f6", "#b9c1ce"),
    series=(
        *("#2456d6", "#cc6677", "#3aa597", "#8c96a8", "#c9a91f", "#882255", "#7fc4ea", "#117733"),
        *("#b45fc9", "#332288", "#8a5a44", "#8a8a25", "#f0a3d0", "#8fd15a", "#2b3445", "#0b6470"),
    ),
)
DARK = Theme(
    ink="#e6eaf2",
    muted="#9aa5b8",
    grid="#252c39",
    line="#4a5568",
    panel="#191e28",
    accent="#7aa2ff",
    accent_soft="#2a3d6b",
    operator="#c9d1df",
    on_operator="#11151c",
    selected="#ffa24d",
    density=("#26365c", "#3f63bd", "#b4cbff"),
    cloud=("#212733", "#475164"),
    series=(
        *("#5f8dff", "#ee7f91", "#44bbaa", "#7d889c", "#ddcc77", "#b8407c", "#a5dcf7", "#2e9150"),
        *("#c57fe0", "#6a55d8", "#a9775e", "#999933", "#f7c1e1", "#a3e070", "#e6eaf2", "#17808f"),
    ),
)


def theme_named(name: str | None) -> Theme:
    return DARK if name == "dark" else LIGHT


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def plain(text: str) -> str:
    """Users' text for a label. Plotly would otherwise read tags, `%{y}` and `$x$` in it."""
    escaped = html.escape(" ".join(text.split()), quote=False)
    return escaped.replace("$", "&#36;").replace("%", "&#37;")


def axis(theme: Theme, title: str = "", **more: Any) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "standoff": 6, "font": {"size": 12}},
        "gridcolor": theme.grid,
        "zeroline": False,
        "ticks": "",
        "ticklabelstandoff": 4,
        "automargin": True,
        "exponentformat": "power",
        "minexponent": 6,
        **more,
    }


def log_axis(theme: Theme, title: str, decades: float, **more: Any) -> dict[str, Any]:
    """Left to itself, Plotly labels every digit of a short axis, and the labels overlap."""
    step = math.ceil(decades / 6) if decades > 2.5 else "D2" if decades > 0.8 else None
    return axis(theme, title, type="log", tickformat="~g", dtick=step, nticks=5, **more)


def base_layout(theme: Theme) -> dict[str, Any]:
    return {
        "template": {},
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"family": FONT, "size": 11, "color": theme.muted},
        "margin": {
            "l": 56,
            "r": 12,
            "t": 6,
            "b": 44,
        },  # where labels need more, Plotly draws everything twice
        "showlegend": False,
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": theme.panel,
            "bordercolor": theme.line,
            "font": {"family": FONT, "size": 12, "color": theme.ink},
        },
        "xaxis": axis(theme),
        "yaxis": axis(theme),
    }


def message_figure(text: str, theme: Theme) -> Figure:
    """Stands in for a figure that has nothing to show."""
    hidden = {"visible": False, "fixedrange": True}
    note = {"text": plain(text), "showarrow": False, "font": {"size": 13}, "xref": "paper", "yref": "paper"}
    margin = dict.fromkeys("lrtb", 0)
    layout = {"xaxis": hidden, "yaxis": hidden, "annotations": [note], "margin": margin}
    return {"data": [], "layout": base_layout(theme) | layout}


def as_thumbnail(figure: Figure) -> Figure:
    """Without the axes' titles, which it keeps for when it is enlarged or saved."""
    layout = figure["layout"]
    small = {name: layout[name] | {"title": "", "nticks": 4} for name in ("xaxis", "yaxis")}
    small["margin"] = {"l": 30, "r": 6, "t": 2, "b": 20}
    large = {name: layout[name] for name in small}
    return figure | {"layout": layout | small | {"minreducedheight": 20, "meta": {"large": large}}}
