"""Symbolic derivatives. The rules are the operator table's, run on formulas in place of numbers."""

from dataclasses import dataclass
from functools import reduce

from srcore.expressions.algebra import ONE, ZERO, gathered, product
from srcore.expressions.tree import Call, Literal, Tree, Variable, call, nodes


def derivative(tree: Tree, column: int) -> Tree:
    """By one input. Like the slope itself, it has no value at a kink."""
    if Variable(column) not in nodes(tree):
        return ZERO
    if isinstance(tree, Variable):
        return ONE
    assert isinstance(tree, Call)
    a, b = _Symbol(tree.operands[0]), _Symbol(tree.operands[-1])
    derivatives = tree.operator.derivatives(_Maths, a, b, _Symbol(tree))
    if tree.operator.name == "pow":  # the table divides by the base, which may be zero
        derivatives = b * _Symbol(call("pow", a.tree, (b - _Symbol(ONE)).tree)), derivatives[1]
    terms = (
        partial * _Symbol(derivative(each, column))
        for partial, each in zip(derivatives, tree.operands, strict=False)
    )
    return reduce(_Symbol.__add__, terms).tree


@dataclass(frozen=True)
class _Symbol:
    """A formula whose arithmetic gathers constants and cancels equal factors."""

    tree: Tree

    def __add__(self, other: "_Symbol") -> "_Symbol":
        (left, left_factors), (right, right_factors) = gathered(self.tree), gathered(other.tree)
        if not left or not right:
            return self if left else other
        if left_factors == right_factors:
            return _Symbol(product(left + right, left_factors))
        if right < 0:
            return _Symbol(call("sub", self.tree, (-other).tree))
        return _Symbol(call("add", self.tree, other.tree))

    def __sub__(self, other: "_Symbol") -> "_Symbol":
        return self + -other

    def __neg__(self) -> "_Symbol":
        return self * _Symbol(Literal(-1.0))

    def __mul__(self, other: "_Symbol") -> "_Symbol":
        return _Symbol(product(*gathered(call("mul", self.tree, other.tree))))

    def __truediv__(self, other: "_Symbol") -> "_Symbol":
        return _Symbol(product(*gathered(call("div", self.tree, other.tree))))

    def __gt__(self, other: "_Symbol") -> "_Symbol":
        """A step from 0 to 1. Python turns `<` and `<=` around into these two."""
        return (_Symbol(ONE) + _Maths.copysign(_Symbol(ONE), self - other)) * _Symbol(Literal(0.5))

    __ge__ = __gt__


class _Functions:
    """The maths module that the table's rules are given."""

    def ones_like(self, _: _Symbol) -> _Symbol:
        return _Symbol(ONE)

    def copysign(self, size: _Symbol, sign: _Symbol) -> _Symbol:
        return size * sign / _Symbol(call("abs", sign.tree))

    def __getattr__(self, name: str) -> object:
        return lambda operand: _Symbol(call(name, operand.tree))


_Maths = _Functions()
