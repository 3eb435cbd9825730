"""A tree as JSON, in postfix order: `2.5*x0` is `[{"parameter": 2.5}, [0], "mul"]`."""

from collections.abc import Callable, Sequence
from typing import Any

from srcore.expressions.literals import is_simple
from srcore.expressions.operators import operator_named
from srcore.expressions.tree import (
    UNBOUNDED,
    Call,
    Constant,
    GroupParameter,
    Literal,
    Parameter,
    Tree,
    Variable,
    nodes,
)

Token = float | str | list[int] | dict[str, Any]


def to_tokens(tree: Tree, kinds: bool = True) -> list[Token]:
    """Without `kinds`, numbers are bare."""

    def token(node: Tree) -> Token:
        match node:
            case Call(operator):
                return operator.name
            case Variable(column):
                return [column]
            case Parameter(value, name, bounds) if kinds:
                more: dict[str, Any] = {"name": name, "bounds": bounds != UNBOUNDED and bounds}
                if isinstance(node, GroupParameter):
                    more["groups"] = {"column": node.column, "values": node.values}
                return {"parameter": float(value)} | {key: each for key, each in more.items() if each}
        return {"literal": float(node.value)} if kinds else float(node.value)

    return [*map(token, nodes(tree))]


def by_its_digits(value: float) -> Constant:
    """For a number that was stored without its kind, as in formats 1 and 2."""
    return Literal(value) if is_simple(value) else Parameter(value)


def from_tokens(tokens: Sequence[Token], bare: Callable[[float], Constant] = by_its_digits) -> Tree:
    stack: list[Tree] = []
    for token in tokens:
        if isinstance(token, str):
            operator = operator_named(token)
            stack[-operator.arity :] = [Call(operator, tuple(stack[-operator.arity :]))]
        elif isinstance(token, dict):
            stack.append(_constant(token))
        else:
            stack.append(Variable(token[0]) if isinstance(token, list) else bare(float(token)))
    (tree,) = stack
    return tree


def _constant(token: dict[str, Any]) -> Constant:
    if "literal" in token:
        return Literal(float(token["literal"]))
    low, high = map(float, token.get("bounds", UNBOUNDED))
    parameter = float(token["parameter"]), str(token.get("name", "")), (low, high)
    if groups := token.get("groups"):
        return GroupParameter(*parameter, groups["column"], tuple(map(float, groups["values"])))
    return Parameter(*parameter)
