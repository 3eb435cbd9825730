"""A model's expression tree."""

import textwrap
from collections.abc import Sequence
from typing import Any

from srcore.formulas.printing import short_number, short_text
from srcore.formulas.tree import Call, Constant, Tree, Variable

from .theme import Figure, Theme, base_layout, plain
from .tree_layout import Drawing, lay_out

_LONGEST_LABEL = 28


def tree_figure(
    tree: Tree, names: Sequence[str], digits: int, room: tuple[float, float], theme: Theme
) -> Figure:
    """The axes are in pixels. A tree that needs more than the room makes a larger figure, which scrolls."""

    def label(node: Tree) -> str:
        match node:
            case Constant(value):
                return short_number(value, digits)
            case Variable(column):
                return _shortened(names[column])
            case Call(operator):
                return operator.label

    drawing = lay_out(tree, label, *room)
    boxes = drawing.boxes
    colours = {
        Call: (theme.operator, theme.operator, theme.on_operator),
        Variable: (theme.accent_soft, theme.accent_soft, theme.ink),
        Constant: (theme.panel, theme.line, theme.ink),
    }
    fills, borders, inks = zip(*(colours[type(box.tree)] for box in boxes), strict=True)
    subformulas = (textwrap.wrap(short_text(box.tree, names, digits), 60) for box in boxes)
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
        "marker": {"color": fills, "line": {"color": borders, "width": 1}},
        "hovertext": ["<br>".join(map(plain, lines)) for lines in subformulas],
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


def _edges(drawing: Drawing, theme: Theme) -> dict[str, Any]:
    points: list[tuple[float | None, float | None]] = []
    half = drawing.box_height / 2
    for box in drawing.boxes:
        if box.parent is not None:
            parent = drawing.boxes[box.parent]
            if drawing.sideways:
                fork = box.x - box.width / 2 - 5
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
