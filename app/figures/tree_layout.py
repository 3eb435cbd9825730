"""Where the nodes of an expression tree go, in pixels."""

import math
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from srcore.expressions.tree import Call, Tree

_FONT_SIZES = (14, 13, 12, 11)
_MARGIN = 4


@dataclass(frozen=True)
class Box:
    tree: Tree
    label: str
    x: float
    y: float
    """Of its centre, from the top."""
    width: float
    parent: int | None
    """A position among the boxes."""


@dataclass(frozen=True)
class Drawing:
    boxes: list[Box]
    width: float
    height: float
    box_height: float
    font_size: int
    sideways: bool


@dataclass(frozen=True)
class _Packed:
    """A subtree, measured across the direction in which it grows, from its root's centre."""

    tree: Tree
    children: list[tuple[float, "_Packed"]]
    outline: list[tuple[float, float]]
    """The extent that it takes up at each level."""


def lay_out(tree: Tree, label: Callable[[Tree], str], width: float, height: float) -> Drawing:
    """Top down where that fits. Sideways, long names lie above each other and take little room.

    Text never shrinks below a readable size: the drawing outgrows the room instead.
    """
    tightest = []
    for arrange in (_top_down, _sideways):
        for font_size in _FONT_SIZES:
            drawing = arrange(tree, label, font_size, width, height)
            if drawing.width <= width and drawing.height <= height:
                return drawing
        tightest.append(drawing)
    return min(tightest, key=lambda each: (each.width, each.height))  # a page can grow down, but not across


def _top_down(tree: Tree, label: Callable[[Tree], str], font: int, width: float, height: float) -> Drawing:
    packed = _pack(tree, lambda node: (_box_width(label(node), font) + 6, 1))
    low, high = _extent(packed)
    box_height, gaps = font + 9, len(packed.outline) - 1
    step = min(max((height - box_height - 2 * _MARGIN) // max(gaps, 1), box_height + 10), 54)
    needed = high - low + 2 * _MARGIN, gaps * step + box_height + 2 * _MARGIN
    stretch = min(max(width / needed[0], 1), 1.6)
    width, height = max(width, needed[0]), max(height, needed[1])
    boxes = [
        Box(
            node,
            label(node),
            width / 2 + (across - (low + high) / 2) * stretch,
            height / 2 + (level - gaps / 2) * step,
            _box_width(label(node), font),
            parent,
        )
        for node, across, level, parent in _placed(packed)
    ]
    return Drawing(boxes, width, height, box_height, font, sideways=False)


def _sideways(tree: Tree, label: Callable[[Tree], str], font: int, width: float, height: float) -> Drawing:
    box_height, gap = 2 * font - 8, 8

    def room(node: Tree) -> float:
        return _box_width(label(node), font) + gap

    # Levels are narrow slices here, and a node covers as many as its label needs.
    slice_width = 4
    packed = _pack(tree, lambda node: (box_height + 3, math.ceil(room(node) / slice_width)))
    low, high = _extent(packed)
    needed = len(packed.outline) * slice_width - gap + 2 * _MARGIN, high - low + 2 * _MARGIN
    stretch = min(max(width / needed[0], 1), 1.5), min(max(height / needed[1], 1), 1.5)
    width, height = max(width, needed[0]), max(height, needed[1])
    left = (width - needed[0] * stretch[0]) / 2 + _MARGIN
    boxes = [
        Box(
            node,
            label(node),
            left + level * slice_width * stretch[0] + (room(node) - gap) / 2,
            height / 2 + (across - (low + high) / 2) * stretch[1],
            room(node) - gap,
            parent,
        )
        for node, across, level, parent in _placed(packed)
    ]
    return Drawing(boxes, width, height, box_height, font, sideways=True)


def _pack(tree: Tree, size: Callable[[Tree], tuple[float, int]]) -> _Packed:
    """Push sibling subtrees together until their outlines touch. `size` is a node's breadth and levels."""
    children: list[tuple[float, _Packed]] = []
    below: list[tuple[float, float]] = []
    for operand in tree.operands if isinstance(tree, Call) else ():
        child = _pack(operand, size)
        shift = max((taken[1] - own[0] for taken, own in zip(below, child.outline, strict=False)), default=0)
        moved = [(low + shift, high + shift) for low, high in child.outline]
        shared = [(taken[0], own[1]) for taken, own in zip(below, moved, strict=False)]
        below = shared + below[len(shared) :] + moved[len(shared) :]
        children.append((shift, child))
    middle = children[-1][0] / 2 if children else 0
    breadth, levels = size(tree)
    own_outline = [(-breadth / 2, breadth / 2)] * levels
    if levels > 1:  # sideways, the fork to the operands runs across a node's last slices
        fork = max(middle, breadth / 2)
        own_outline[-3:] = [(-fork, fork)] * 3
    return _Packed(
        tree,
        [(shift - middle, child) for shift, child in children],
        own_outline + [(low - middle, high - middle) for low, high in below],
    )


def _placed(root: _Packed) -> Iterator[tuple[Tree, float, int, int | None]]:
    """Each node with its place across, its first level and its parent's position."""
    queue: list[tuple[_Packed, float, int, int | None]] = [(root, 0, 0, None)]
    for position, (packed, across, level, parent) in enumerate(queue):
        yield packed.tree, across, level, parent
        own_levels = len(packed.outline) - max((len(each.outline) for _, each in packed.children), default=0)
        queue += [(child, across + shift, level + own_levels, position) for shift, child in packed.children]


def _extent(packed: _Packed) -> tuple[float, float]:
    return min(low for low, _ in packed.outline), max(high for _, high in packed.outline)


def _box_width(label: str, font: int) -> float:
    ems = sum(
        1 if unicodedata.east_asian_width(letter) in "WF" else 0.72 if letter.isupper() else 0.58
        for letter in label
    )
    return max(ems * font + 8, font + 7)
