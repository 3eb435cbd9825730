"""Symbolic derivatives. The rules are the operator table's, run on formulas in place of numbers."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce

import numpy as np

from srcore.expressions.tree import (
    Call,
    Constant,
    Literal,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    is_number,
)

_ZERO, _ONE = Literal(0.0), Literal(1.0)
_POWERS = {"square": 2, "cube": 3, "inverse": -1}


def derivative(tree: Tree, column: int) -> Tree:
    """By one input. Like the slope itself, it has no value at a kink."""
    if column not in columns_used(tree):
        return _ZERO
    if isinstance(tree, Variable):
        return _ONE
    assert isinstance(tree, Call)
    a, b = _Symbol(tree.operands[0]), _Symbol(tree.operands[-1])
    derivatives = tree.operator.derivatives(_Maths, a, b, _Symbol(tree))
    if tree.operator.name == "pow":  # the table divides by the base, which may be zero
        derivatives = b * _Symbol(call("pow", a.tree, (b - _Symbol(_ONE)).tree)), derivatives[1]
    terms = (
        slope * _Symbol(derivative(each, column))
        for slope, each in zip(derivatives, tree.operands, strict=False)
    )
    return reduce(_Symbol.__add__, terms).tree


@dataclass(frozen=True)
class _Symbol:
    """A formula whose arithmetic gathers constants and cancels equal factors."""

    tree: Tree

    def __add__(self, other: "_Symbol") -> "_Symbol":
        (left, left_factors), (right, right_factors) = _factored(self.tree), _factored(other.tree)
        if not left or not right:
            return self if left else other
        if left_factors == right_factors:
            return _Symbol(_product(left + right, left_factors))
        if right < 0:
            return _Symbol(call("sub", self.tree, (-other).tree))
        return _Symbol(call("add", self.tree, other.tree))

    def __sub__(self, other: "_Symbol") -> "_Symbol":
        return self + -other

    def __neg__(self) -> "_Symbol":
        return self * _Symbol(Literal(-1.0))

    def __mul__(self, other: "_Symbol") -> "_Symbol":
        return _Symbol(_product(*_factored(call("mul", self.tree, other.tree))))

    def __truediv__(self, other: "_Symbol") -> "_Symbol":
        return _Symbol(_product(*_factored(call("div", self.tree, other.tree))))

    def __gt__(self, other: "_Symbol") -> "_Symbol":
        """A step from 0 to 1. Python turns `<` and `<=` around into these two."""
        return (_Symbol(_ONE) + _Maths.copysign(_Symbol(_ONE), self - other)) * _Symbol(Literal(0.5))

    __ge__ = __gt__


class _Functions:
    """The maths module that the table's rules are given."""

    def ones_like(self, _: _Symbol) -> _Symbol:
        return _Symbol(_ONE)

    def copysign(self, size: _Symbol, sign: _Symbol) -> _Symbol:
        return size * sign / _Symbol(call("abs", sign.tree))

    def __getattr__(self, name: str) -> object:
        return lambda operand: _Symbol(call(name, operand.tree))


_Maths = _Functions()


def _factored(tree: Tree) -> tuple[float, Counter[Tree]]:
    """A coefficient, and the power of each factor."""
    if isinstance(tree, Constant):
        return tree.value, Counter()
    if not isinstance(tree, Call):
        return 1.0, Counter([tree])
    if not columns_used(tree):
        return float(evaluate(tree, np.zeros((0, 1)))[0]), Counter()
    name = tree.operator.name
    powers = {"mul": (1, 1), "div": (1, -1), "neg": (1,)}.get(name) or (_POWERS.get(name),)
    if name == "pow" and (is_number(tree.operands[1], 0) or is_number(tree.operands[1], 1)):
        return _factored(tree.operands[0] if is_number(tree.operands[1], 1) else _ONE)
    coefficient, factors = np.float64(-1 if name == "neg" else 1), Counter[Tree]()
    for operand, power in zip(tree.operands, powers, strict=False):
        if power is None:
            return 1.0, Counter([tree])
        inner, inner_factors = _factored(operand)
        with np.errstate(all="ignore"):
            coefficient *= np.float64(inner) ** power
        factors.update({factor: count * power for factor, count in inner_factors.items()})
    return (float(coefficient), factors) if np.isfinite(coefficient) else (1.0, Counter([tree]))


def _product(coefficient: float, factors: Counter[Tree]) -> Tree:
    if not coefficient:
        return _ZERO
    above = [_power(factor, count) for factor, count in factors.items() if count > 0]
    below = [_power(factor, -count) for factor, count in factors.items() if count < 0]
    if coefficient == -1 and above:
        above[0] = call("neg", above[0])
    elif coefficient != 1 or not above:
        above.insert(0, Literal(coefficient))
    sides = [reduce(lambda a, b: call("mul", a, b), side) for side in (above, below) if side]
    return call("div", *sides) if below else sides[0]


def _power(base: Tree, count: int) -> Tree:
    if count > 3:
        return call("pow", base, Literal(float(count)))
    return base if count == 1 else call("square" if count == 2 else "cube", base)
