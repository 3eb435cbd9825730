"""The SymPy view of a formula. It is built from the tree, so a column's name is never read as code."""

import math
from collections.abc import Sequence
from types import SimpleNamespace

import sympy

from srcore.expressions.layout import PI, exact_form
from srcore.expressions.tree import Constant, GroupParameter, Tree, Variable


class _Maths(SimpleNamespace):
    def __getattr__(self, name: str) -> object:
        """A function that SymPy calls as NumPy does needs no entry."""
        return getattr(sympy, name)


_MATHS = _Maths(
    abs=sympy.Abs,
    cbrt=lambda value: sympy.sign(value) * sympy.cbrt(sympy.Abs(value)),
    heaviside=sympy.Heaviside,
    power=sympy.Pow,
    minimum=sympy.Min,
    maximum=sympy.Max,
    arcsin=sympy.asin,
    arccos=sympy.acos,
    arctan=sympy.atan,
    ones_like=lambda value: sympy.Integer(1),
)
"""The maths module that the operator table's `value` takes."""


def to_sympy(tree: Tree, names: Sequence[str]) -> sympy.Expr:
    if isinstance(tree, Variable):
        return sympy.Symbol(names[tree.column])
    if isinstance(tree, GroupParameter):
        return sympy.Symbol(tree.name)
    if isinstance(tree, Constant):
        if exact := exact_form(tree):
            return int(math.copysign(1, tree.value)) * (sympy.pi if exact == PI else to_sympy(exact, names))
        whole = float(tree.value).is_integer() and abs(tree.value) < 1e9
        return sympy.Integer(int(tree.value)) if whole else sympy.Float(tree.value)
    operands = [to_sympy(operand, names) for operand in tree.operands]
    return tree.operator.value(_MATHS, operands[0], operands[-1])
