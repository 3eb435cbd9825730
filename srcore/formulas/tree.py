"""A formula as an immutable tree: the one truth that is drawn, printed, stored and evaluated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from srcore.formulas.operators import Operator, operator_named


@dataclass(frozen=True, slots=True)
class Constant:
    value: float


@dataclass(frozen=True, slots=True)
class Variable:
    column: int
    """The position among the run's inputs."""


@dataclass(frozen=True, slots=True)
class Call:
    operator: Operator
    operands: tuple["Tree", ...]


Tree = Constant | Variable | Call
Token = float | str | list[int]


def call(name: str, *operands: Tree) -> Call:
    return Call(operator_named(name), operands)


def nodes(tree: Tree) -> Iterator[Tree]:
    """Every subtree, operands before their operator."""
    if isinstance(tree, Call):
        for operand in tree.operands:
            yield from nodes(operand)
    yield tree


def size(tree: Tree) -> int:
    return sum(1 for _ in nodes(tree))


def columns_used(tree: Tree) -> list[int]:
    return sorted({node.column for node in nodes(tree) if isinstance(node, Variable)})


def evaluate(tree: Tree, x: np.ndarray) -> np.ndarray:
    """The formula's value on each row of `x` (inputs by rows), or NaN where it has none."""

    def value(node: Tree) -> np.ndarray:
        match node:
            case Constant(number):
                return np.full(x.shape[1], number, dtype=np.float64)
            case Variable(column):
                return x[column]
            case Call(operator, operands):
                values = [value(operand) for operand in operands]
                return operator.value(np, values[0], values[-1])

    with np.errstate(all="ignore"):
        result = value(tree)
    return np.where(np.isfinite(result), result, np.nan)


def to_tokens(tree: Tree) -> list[Token]:
    """The tree in postfix order, fit for JSON: `2.5*x0` is `[2.5, [0], "mul"]`."""
    if not isinstance(tree, Call):
        return [float(tree.value) if isinstance(tree, Constant) else [tree.column]]
    tokens: list[Token] = []
    for operand in tree.operands:
        tokens += to_tokens(operand)
    tokens.append(tree.operator.name)
    return tokens


def from_tokens(tokens: Sequence[Token]) -> Tree:
    stack: list[Tree] = []
    for token in tokens:
        if isinstance(token, str):
            operator = operator_named(token)
            stack[-operator.arity :] = [Call(operator, tuple(stack[-operator.arity :]))]
        else:
            stack.append(Variable(token[0]) if isinstance(token, list) else Constant(float(token)))
    (tree,) = stack
    return tree
