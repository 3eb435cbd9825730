"""A template's values and their exact derivatives by its parameters."""

from typing import Any, NamedTuple

import numpy as np

from srcore.expressions.tree import Constant, GroupParameter, Tree, Variable
from srcore.fitting.template import Template


class _Step(NamedTuple):
    node: Tree
    value: Any
    operands: tuple["_Step", ...]
    varies: bool


def values_and_jacobian(
    template: Template, x: np.ndarray, parameters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Values by rows, and derivatives as parameters by rows. Leading axes of `parameters` lead in both.

    A derivative that does not exist, such as that of `x**c` by `c` where x is 0, counts as 0.
    """
    jacobian = np.zeros((*parameters.shape, x.shape[1]))

    def forward(node: Tree) -> _Step:
        if isinstance(node, GroupParameter):
            return _Step(node, node.of_groups(x[node.column]), (), False)
        if isinstance(node, Constant):
            return _Step(node, np.float64(node.value), (), False)
        if isinstance(node, Variable):
            number = template.number_of(node)
            value = x[node.column] if number is None else parameters[..., number, None]
            if number is not None and isinstance(own := template.parameters[number], GroupParameter):
                value = own.of_groups(x[own.column]) + (value - own.value)
            return _Step(node, value, (), number is not None)
        operands = tuple(map(forward, node.operands))
        value = node.operator.value(np, operands[0].value, operands[-1].value)
        return _Step(node, value, operands, any(operand.varies for operand in operands))

    def backward(step: _Step, adjoint: Any) -> None:
        if isinstance(step.node, Variable):
            jacobian[..., step.node.column - template.inputs, :] += adjoint
        elif not isinstance(step.node, Constant):
            derivatives = step.node.operator.derivatives(
                np, step.operands[0].value, step.operands[-1].value, step.value
            )
            for operand, inner in zip(step.operands, derivatives, strict=False):
                if operand.varies:
                    backward(operand, adjoint * inner)

    with np.errstate(all="ignore"):
        root = forward(template.tree)
        if root.varies:
            backward(root, 1.0)
    jacobian[~np.isfinite(jacobian)] = 0
    return np.broadcast_to(root.value, (*parameters.shape[:-1], x.shape[1])), jacobian


class Directions(NamedTuple):
    """The singular value decomposition of a Jacobian whose parameters are brought to one scale."""

    scales: np.ndarray
    strengths: np.ndarray
    """Of the directions that the rows determine."""
    directions: np.ndarray
    """Those come first."""

    @classmethod
    def of(cls, jacobian: np.ndarray, flat: float) -> "Directions":
        """A direction that is weaker than the share `flat` of the strongest is rounding noise."""
        scales = np.abs(jacobian).max(axis=1)
        scales[scales < np.finfo(float).tiny] = 1
        _, strengths, directions = np.linalg.svd(np.linalg.qr(jacobian.T / scales, mode="r"))
        return cls(scales, strengths[strengths > flat * strengths[0]], directions)

    @property
    def root(self) -> np.ndarray:
        """Scaled parameters by moves that change the rows by a length of 1, and independently."""
        return self.directions[: len(self.strengths)].T / self.strengths


def whitening(jacobian: np.ndarray) -> np.ndarray:
    """Parameters by moves, each of which changes the rows by 1 on average, independently of the others."""
    found = Directions.of(jacobian, 1e-10)
    return found.root / found.scales[:, None] * jacobian.shape[1] ** 0.5
