"""A form: fixed text around holes, which the search fills, and named parameters, which it fits.

A hole's body is a tree whose variables are the hole's arguments. A model is the form with its bodies written
in, and nothing rearranged, so each can be read back from it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from srcore.expressions.operators import Operator, hole_operator, is_hole
from srcore.expressions.tree import (
    Call,
    Constant,
    Literal,
    Parameter,
    Tree,
    Variable,
    nodes,
    rebuilt,
    size,
)

Parts = Mapping[str, Tree]
"""By name, each parameter's leaf and each hole's body."""
Arguments = tuple[Tree, ...]


@dataclass(frozen=True)
class Form:
    tree: Tree

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {node.name: node for node in nodes(self.tree) if isinstance(node, Parameter)}

    @cached_property
    def holes(self) -> dict[str, list[Arguments]]:
        """The arguments of each use."""
        uses: dict[str, list[Arguments]] = {}
        for node in nodes(self.tree):
            if isinstance(node, Call) and is_hole(node.operator):
                uses.setdefault(node.operator.name, []).append(node.operands)
        return uses

    @property
    def names(self) -> tuple[str, ...]:
        return *self.parameters, *self.holes

    @property
    def blank(self) -> dict[str, Tree]:
        """The simplest parts."""
        return {**self.parameters, **dict.fromkeys(self.holes, Parameter(1.0))}

    def argument_names(self, hole: str, inputs: Sequence[str]) -> tuple[str, ...]:
        """An input's name where every use passes just that input, and otherwise a letter."""
        free = (name for name in map("u{}".format, count(1)) if name not in inputs)
        names: list[str] = []
        for first, *others in zip(*self.holes[hole], strict=True):
            is_input = isinstance(first, Variable) and all(each == first for each in others)
            name = inputs[first.column] if is_input and isinstance(first, Variable) else ""
            names.append(name if name and name not in names else next(free))
        if names.count("u1") == 1 and "u2" not in names and not {"u", "u1"}.intersection(inputs):
            names[names.index("u1")] = "u"
        return tuple(names)

    def filled(self, parts: Parts) -> Tree:
        """A hole's parameter that comes to stand twice gets a name, which makes it one parameter."""
        marks = (f"{hole}{number}" for number in count(1) for hole in list(self.holes)[:1])
        free = (name for name in marks if name not in self.names)

        def marked(_: int, node: Tree) -> Tree:
            return replace(node, name=next(free)) if isinstance(node, Parameter) and not node.name else node

        bodies = {hole: rebuilt(parts[hole], marked) for hole in self.holes}

        def fill(_: int, node: Tree) -> Tree:
            if isinstance(node, Parameter):
                value = parts[node.name]
                assert isinstance(value, Constant)
                fitted = value if isinstance(value, Parameter) else Parameter(value.value)
                return replace(fitted, name=node.name, bounds=node.bounds)
            if isinstance(node, Call) and is_hole(node.operator):
                return applied(bodies[node.operator.name], node.operands)
            return node

        tree = rebuilt(self.tree, fill)
        uses = Counter(node.name for node in nodes(tree) if type(node) is Parameter)
        lone = {name for name, times in uses.items() if times == 1 and name not in self.parameters}
        return rebuilt(
            tree,
            lambda _, node: Parameter(node.value) if type(node) is Parameter and node.name in lone else node,
        )

    def parts_of(self, tree: Tree) -> dict[str, Tree] | None:
        """The inverse of `filled`. None if the formula does not have this form."""
        found: dict[str, list[Tree]] = {}
        if not _matches(self.tree, tree, found):
            return None
        named = {node.name: node for node in nodes(tree) if isinstance(node, Parameter)}
        parts: dict[str, Tree] = {
            name: named.get(name) or found.get(name, [each])[0] for name, each in self.parameters.items()
        }
        for hole, uses in self.holes.items():
            if (body := _body(uses, found[hole])) is None:
                return None
            parts[hole] = body
        return parts


def applied(body: Tree, arguments: Sequence[Tree]) -> Tree:
    return rebuilt(body, lambda _, node: arguments[node.column] if isinstance(node, Variable) else node)


def of_all_inputs(inputs: int) -> Tree:
    """The hole that stands for any formula."""
    return Call(hole_operator("f", inputs), tuple(map(Variable, range(inputs))))


def _matches(text: Tree, tree: Tree, found: dict[str, list[Tree]]) -> bool:
    """What stands in the place of each hole and parameter is added to `found`."""
    if isinstance(text, Parameter):
        found.setdefault(text.name, []).append(tree)
        return isinstance(tree, Literal) or (isinstance(tree, Parameter) and tree.name == text.name)
    if not isinstance(text, Call):
        return text == tree
    if is_hole(text.operator):
        found.setdefault(text.operator.name, []).append(tree)
        return True
    return _has_operator(tree, text.operator) and all(
        _matches(own, other, found) for own, other in zip(text.operands, _operands(tree), strict=True)
    )


def _body(uses: Sequence[Arguments], branches: Sequence[Tree]) -> Tree | None:
    """The one body that gives each use its branch."""
    first = branches[0]
    if isinstance(first, Constant) and all(each == first for each in branches):
        return first
    for place in sorted(range(len(uses[0])), key=lambda place: -size(uses[0][place])):
        if all(_matches(use[place], branch, {}) for use, branch in zip(uses, branches, strict=True)):
            return Variable(place)
    if not (isinstance(first, Call) and all(_has_operator(each, first.operator) for each in branches)):
        return None
    operands = [_body(uses, sides) for sides in zip(*map(_operands, branches), strict=True)]
    known = tuple(each for each in operands if each is not None)
    return Call(first.operator, known) if len(known) == len(operands) else None


def _has_operator(tree: Tree, operator: Operator) -> bool:
    return isinstance(tree, Call) and tree.operator is operator


def _operands(tree: Tree) -> tuple[Tree, ...]:
    return tree.operands if isinstance(tree, Call) else ()
