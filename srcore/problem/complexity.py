"""A formula's complexity in plain Python, for formulas that no search has measured."""

import math
from collections.abc import Sequence

from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.expressions.operators import Precedence
from srcore.expressions.prices import ANY_NUMBER, OWN_PRICE, price
from srcore.expressions.tree import (
    Call,
    Constant,
    Parameter,
    Tree,
    Variable,
    columns_used,
    group_parameters,
    nodes,
    rebuilt,
    size,
)
from srcore.problem.settings import Complexity, Settings

LONGEST_NAME = 255


def complexity(tree: Tree, names: Sequence[str], settings: Settings) -> int:
    owns = len(group_parameters(tree))
    if owns or settings.form:
        tree = rebuilt(tree, _as_any_number)
    match settings.complexity:
        case Complexity.PRICE:
            total = price(tree, settings.classifies)
        case Complexity.NODES:
            total = size(tree)
        case Complexity.EXPRESSIONAL:
            total = sum(map(size, nodes(tree)))
        case Complexity.CHARACTERS:
            total = sum(_characters(node, names) for node in nodes(tree))
        case Complexity.VARIABLES:
            total = len(columns_used(tree))
        case Complexity.NONLINEARITY:
            total = _order(tree)
        case Complexity.COSTS:
            total = sum(dict(settings.costs).get(_kind(node), 1) for node in nodes(tree))
    return min(total + OWN_PRICE * owns, MAX_COMPLEXITY)


def _as_any_number(_: int, node: Tree) -> Tree:
    """What a form's parameter costs does not hang on its value, nor does one that has several."""
    return Parameter(ANY_NUMBER) if isinstance(node, Parameter) and node.name else node


def _kind(node: Tree) -> str:
    if isinstance(node, Call):
        return node.operator.name
    return "constant" if isinstance(node, Constant) else "variable"


def _characters(node: Tree, names: Sequence[str]) -> int:
    """Without spaces. A whole number below 1000 counts its digits, and any other number five."""
    if isinstance(node, Variable):
        return min(len(names[node.column]), LONGEST_NAME)
    if isinstance(node, Constant):
        magnitude = abs(node.value)
        return len(f"{magnitude:.0f}") if magnitude < 1000 and magnitude == int(magnitude) else 5
    outer, count = node.operator.precedence, len(node.operator.text.format("", "").replace(" ", ""))
    for place, operand in enumerate(node.operands, 1):
        inner = operand.operator.precedence if isinstance(operand, Call) else Precedence.CALL
        last = place == node.operator.arity and node.operator.name not in ("add", "mul")
        if outer != Precedence.CALL and (
            inner < outer or (inner == outer and (last or outer == Precedence.POWER))
        ):
            count += 2
    return count


def _order(node: Tree) -> int:
    """The degree of a polynomial that would resemble the formula."""
    if not isinstance(node, Call):
        return int(isinstance(node, Variable))
    orders, last = [_order(operand) for operand in node.operands], node.operands[-1]
    if node.operator.name in ("mul", "div"):
        order = orders[0] + node.operator.order * orders[1]
    elif node.operator.name == "pow" and isinstance(last, Constant):
        order = orders[0] * max(2, math.ceil(min(abs(last.value), MAX_COMPLEXITY)))
    else:
        order = node.operator.order * max(orders)
    return min(order, MAX_COMPLEXITY)
