"""Between trees and the kernels' postfix programs."""

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.expressions.tree import Call, Constant, GroupParameter, Literal, Parameter, Tree, Variable, nodes
from srcore.kernels.layout import LITERAL, MAX_NODES, PARAMETER, VARIABLE


def code_of(node: Tree) -> tuple[int, float]:
    """And its value."""
    match node:
        case Constant(value):
            return LITERAL if isinstance(node, Literal) else PARAMETER, value
        case Variable(column):
            return VARIABLE + column, 0.0
        case Call(operator):
            return OPERATORS.index(operator), 0.0


def write_program(tree: Tree, program: np.void) -> None:
    """Fill a program record. One that is too long comes out full, and is never admitted."""
    codes, values, lengths = program["code"], program["value"], program["length"]
    for index, node in zip(range(MAX_NODES), nodes(tree), strict=False):
        program["size"], lengths[index] = index + 1, 1
        codes[index], values[index] = code_of(node)
        for _ in range(node.operator.arity if isinstance(node, Call) else 0):
            lengths[index] += lengths[index - lengths[index]]


def write_own_values(tree: Tree, program: np.void, first_own: int, groups: np.ndarray) -> None:
    """After `write_program`, for a genome: its own parameters, with their values in some groups."""
    own = [(at, node) for at, node in enumerate(nodes(tree)) if isinstance(node, GroupParameter)]
    own = [(at, node) for at, node in own if at < MAX_NODES][: len(program["own"])]
    program["owns"] = len(own)
    for line, (at, node) in enumerate(own):
        program["code"][at], program["own"][line, : len(groups)] = first_own, node.of_groups(groups)


def read_program(program: np.void, first_own: float = np.inf) -> Tree:
    size = program["size"]
    stack: list[Tree] = []
    for code, value in zip(program["code"][:size].tolist(), program["value"][:size].tolist(), strict=True):
        if code >= first_own:
            stack.append(GroupParameter(value))
        elif code >= VARIABLE:
            stack.append(Variable(code - VARIABLE))
        elif code >= PARAMETER:
            stack.append(Literal(value) if code == LITERAL else Parameter(value))
        else:
            operator = OPERATORS[code]
            stack[-operator.arity :] = [Call(operator, tuple(stack[-operator.arity :]))]
    return stack[0]
