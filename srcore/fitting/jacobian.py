"""A template's values and their exact derivatives by its open constants."""

from typing import Any, NamedTuple

import numpy as np

from srcore.expressions.tree import Constant, Tree, Variable
from srcore.fitting.template import Template


class _Step(NamedTuple):
    node: Tree
    value: Any
    operands: tuple["_Step", ...]
    varies: bool


def values_and_jacobian(
    template: Template, x: np.ndarray, constants: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Values by rows, and derivatives as constants by rows. Leading axes of `constants` lead in both.

    A derivative that does not exist, such as that of `x**c` by `c` where x is 0, counts as 0.
    """
    jacobian = np.zeros((*constants.shape, x.shape[1]))

    def forward(node: Tree) -> _Step:
        if isinstance(node, Constant):
            return _Step(node, np.float64(node.value), (), False)
        if isinstance(node, Variable):
            number = template.number_of(node)
            value = x[node.column] if number is None else constants[..., number, None]
            return _Step(node, value, (), number is not None)
        operands = tuple(map(forward, node.operands))
        value = node.operator.value(np, operands[0].value, operands[-1].value)
        return _Step(node, value, operands, any(operand.varies for operand in operands))

    def backward(step: _Step, slope: Any) -> None:
        if isinstance(step.node, Variable):
            jacobian[..., step.node.column - template.inputs, :] += slope
        elif not isinstance(step.node, Constant):
            slopes = step.node.operator.slopes(
                np, step.operands[0].value, step.operands[-1].value, step.value
            )
            for operand, inner in zip(step.operands, slopes, strict=False):
                if operand.varies:
                    backward(operand, slope * inner)

    with np.errstate(all="ignore"):
        root = forward(template.tree)
        if root.varies:
            backward(root, 1.0)
    jacobian[~np.isfinite(jacobian)] = 0
    return np.broadcast_to(root.value, (*constants.shape[:-1], x.shape[1])), jacobian
