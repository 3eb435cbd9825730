"""A long formula as a series of short ones. Languages limit the length and the depth of one expression."""

from srcore.expressions.outputs import members_of
from srcore.expressions.tree import Call, Tree, Variable, fold

LARGEST_STEP = 300
"""In nodes. So many fit in a spreadsheet's cell, with every digit."""


class Steps:
    """Formulas to work out in order. Each is a variable to those after it, numbered from `first`."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.names: list[str] = []
        self.trees: list[Tree] = []

    def add(self, name: str, tree: Tree) -> Variable:
        self.names.append(name)
        self.trees.append(tree)
        return Variable(self.first + len(self.trees) - 1)

    def shortened(self, tree: Tree) -> Tree:
        """What is left of a tree once its long parts, and the members of a median, are steps."""
        return fold(tree, self._shorten)[0]

    def _shorten(self, node: Tree, operands: list[tuple[Tree, int]]) -> tuple[Tree, int]:
        if not isinstance(node, Call):
            return node, 1
        if members_of(node):
            operands = [(self.add(f"member {n}", tree), 1) for n, (tree, _) in enumerate(operands, 1)]
        while (size := 1 + sum(each for _, each in operands)) > LARGEST_STEP:
            largest = max(range(len(operands)), key=lambda place: operands[place][1])
            operands[largest] = self.add(f"part {len(self.trees) + 1}", operands[largest][0]), 1
        return Call(node.operator, tuple(tree for tree, _ in operands)), size
