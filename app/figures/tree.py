"""A model's expression tree."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from srcore.diagnostics.parts import Worth
from srcore.expressions.paths import Path
from srcore.expressions.printing import short_number, short_text
from srcore.expressions.tree import Call, Constant, GroupParameter, Literal, Parameter, Tree, Variable

from .theme import Figure, Theme, base_layout, plain
from .tree_layout import Drawing, lay_out

_LONGEST_LABEL = 28
_LEAST_FONT = 10


def tree_figure(
    tree: Tree,
    names: Sequence[str],
    digits: int,
    room: tuple[float, float],
    theme: Theme,
    worths: Mapping[Path, Worth] | None = None,
    selected: Path | None = None,
) -> Figure:
    """The axes are in pixels. A tree that needs more than the room makes a larger figure.

    Nodes are coloured by their worths if there are any, and otherwise by their kind.
    """

    def label(node: Tree) -> str:
        match node:
            case Constant():
                return short_text(node, names, digits)
            case Variable(column):
                return _shortened(names[column])
            case Call(operator):
                return operator.label

    drawing = lay_out(tree, label, *room)
    boxes = drawing.boxes
    colours = {
        Call: (theme.operator, theme.operator, theme.on_operator),
        Variable: (theme.accent_soft, theme.accent_soft, theme.ink),
        Parameter: (theme.panel, theme.line, theme.ink),
        GroupParameter: (theme.panel, theme.accent, theme.ink),
        Literal: (theme.panel, theme.line, theme.ink),
    }
    paths = _paths(drawing)
    styles = [colours[type(box.tree)] for box in boxes]
    hovers = [textwrap.wrap(short_text(box.tree, names, digits), 60) for box in boxes]
    if worths:
        styles = [_shaded(worths[path].share, theme) for path in paths]
        # A whole subformula would cover the tree, and a click shows it.
        hovers = [
            [*lines * isinstance(box.tree, Variable), _without(worths[path]), "Click to plot this part"]
            for lines, box, path in zip(hovers, boxes, paths, strict=True)
        ]
    fills, borders, inks = zip(*styles, strict=True)
    within = [selected is not None and path[: len(selected)] == selected for path in paths]
    outline = {
        "color": [
            theme.selected if inside else border for inside, border in zip(within, borders, strict=True)
        ],
        "width": [
            3 if path == selected else 1.5 if inside else 1
            for inside, path in zip(within, paths, strict=True)
        ],
    }
    # One trace of bars draws several times faster than an annotation for each node.
    nodes = {
        "type": "bar",
        "name": "nodes",
        "orientation": "h",
        "base": [box.x - box.width / 2 for box in boxes],
        "x": [box.width for box in boxes],
        "y": [box.y for box in boxes],
        "width": drawing.box_height,
        "text": [plain(box.label) for box in boxes],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "constraintext": "none",
        "textangle": 0,
        "textfont": {"size": drawing.font_size, "color": inks},
        "marker": {"color": fills, "line": outline, "cornerradius": 4},
        "customdata": [".".join(map(str, path)) for path in paths],
        "hovertext": ["<br>".join(map(plain, lines)) for lines in hovers],
        "hoverinfo": "text",
        "zorder": 1,
    }
    fixed = {"visible": False, "fixedrange": True}
    layout = {
        "width": drawing.width,
        "height": drawing.height,
        "margin": dict.fromkeys("lrtb", 0),
        "barmode": "overlay",
        "xaxis": fixed | {"range": [0, drawing.width]},
        "yaxis": fixed | {"range": [drawing.height, 0]},
    }
    return {"data": [_edges(drawing, theme), nodes], "layout": base_layout(theme) | layout}


def shrunk(figure: Figure, room: tuple[float, float]) -> Figure:
    """A tree's figure, made as narrow as the room, and as low if it can then still be read."""
    layout, font = figure["layout"], figure["data"][1]["textfont"]
    scale = min(1, room[0] / layout["width"], max(room[1] / layout["height"], _LEAST_FONT / font["size"]))
    font["size"] *= scale
    layout |= {"width": scale * layout["width"], "height": scale * layout["height"]}
    return figure


def _paths(drawing: Drawing) -> list[Path]:
    paths: list[Path] = []
    for position, box in enumerate(drawing.boxes):
        elder = sum(other.parent == box.parent for other in drawing.boxes[:position])
        paths.append(() if box.parent is None else (*paths[box.parent], elder))
    return paths


def _shaded(share: float, theme: Theme) -> tuple[str, str, str]:
    """Fill, border and ink, in four steps so that text always stands out."""
    step = sum(share > least for least in (0.02, 0.2, 0.6))
    fill = (theme.panel, *theme.density)[step]
    return fill, fill if step else theme.line, theme.on_operator if step == 3 else theme.ink


def _without(worth: Worth) -> str:
    if not math.isfinite(worth.error):
        return "Without it, the formula fails"
    if worth.growth >= 2:
        return f"Without it, the error is {short_number(worth.growth, 2)} times as large"
    return f"Without it, the error changes by {worth.growth - 1:+.1%}".replace("-", "−")


def _edges(drawing: Drawing, theme: Theme) -> dict[str, Any]:
    points: list[tuple[float | None, float | None]] = []
    half = drawing.box_height / 2
    for box in drawing.boxes:
        if box.parent is not None:
            parent = drawing.boxes[box.parent]
            if drawing.sideways:
                fork = box.x - box.width / 2 - 4
                points += [(parent.x, parent.y), (fork, parent.y), (fork, box.y), (box.x, box.y)]
            else:
                points += [(parent.x, parent.y + half), (box.x, box.y - half)]
            points.append((None, None))
    return {
        "type": "scatter",
        "name": "edges",
        "mode": "lines",
        "x": [x for x, _ in points],
        "y": [y for _, y in points],
        "line": {"color": theme.line, "width": 1.3},
        "hoverinfo": "skip",
    }


def _shortened(name: str) -> str:
    """Long names often differ only at the end, so the middle goes. Hovering shows it all."""
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 11]}…{name[-10:]}"
