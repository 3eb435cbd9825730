"""Naming one part of a formula."""

from collections.abc import Iterator, Sequence

from srcore.errors import UserError
from srcore.expressions.tree import Call, Tree

Path = tuple[int, ...]
"""The operand to take at each step down from the root."""


def parts(tree: Tree, path: Path = ()) -> Iterator[tuple[Path, Tree]]:
    """Every subtree, from the root down and from left to right."""
    yield path, tree
    if isinstance(tree, Call):
        for side, operand in enumerate(tree.operands):
            yield from parts(operand, (*path, side))


def part_at(tree: Tree, path: Sequence[int]) -> Tree:
    for side in path:
        if not (isinstance(tree, Call) and 0 <= side < len(tree.operands)):
            raise UserError("The formula has no such part.")
        tree = tree.operands[side]
    return tree


def replaced(tree: Tree, path: Path, part: Tree) -> Tree:
    if not path:
        return part
    assert isinstance(tree, Call)
    operands = list(tree.operands)
    operands[path[0]] = replaced(operands[path[0]], path[1:], part)
    return Call(tree.operator, tuple(operands))
