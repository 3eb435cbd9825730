"""The table of operators. Adding one here adds it to the search, screens, parser and exports.

`value` and `derivatives` take a maths module `m` and two operands, of which a unary operator ignores the
second. With NumPy as `m` they work on columns; the kernels compile the same lines with their own
vector maths. They hold no float literals, which would widen a float32 loop to float64.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from math import pi
from typing import Any, NamedTuple, NoReturn

from srcore.errors import UserError


class Precedence(IntEnum):
    """How tightly an operator binds when it is written out."""

    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    CALL = 5


class Family(IntEnum):
    """Functions of one family do not nest in each other, unless the settings allow it."""

    ALGEBRAIC = 0
    PERIODIC = 1
    EXPONENTIAL = 2
    LOGARITHMIC = 3


class Units(IntEnum):
    """What an operator asks of its operands' units."""

    NONE = 0
    ALIKE = 1
    MULTIPLIED = 2
    """Any, and its own are a product of their powers."""
    ANY = 3


class Places(NamedTuple):
    """Values of an operand: one, or one in every period."""

    first: float = 0.0
    period: float = 0.0


ZERO = Places()


@dataclass(frozen=True)
class Code:
    """An operator's template in each exported language where it is not simply a function of its name.

    A template gives a real value or none: never a complex one, and never one that hides a missing operand.
    It may repeat an operand. In Excel and SQL it holds together as a call does.
    """

    python: str = ""
    c: str = ""
    r: str = ""
    matlab: str = ""
    excel: str = ""
    sql: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Operator:
    name: str
    arity: int
    value: Callable[[Any, Any, Any], Any]
    derivatives: Callable[[Any, Any, Any, Any], tuple[Any, Any]]
    """The derivatives by both operands, given the operator's value `v`."""
    text: str
    """A template that SymPy can parse."""
    label: str
    """What a tree's node and a check box show."""
    precedence: Precedence = Precedence.CALL
    family: Family = Family.ALGEBRAIC
    order: int = 3
    """The degree of a polynomial that resembles it, for the order of nonlinearity."""
    default: bool = False
    units: Units = Units.NONE
    price: int = 2
    """What it adds to a formula's price."""
    handicap: float = 1.0
    """How many times smaller it must make the error to be believed, since it can imitate much else."""
    smooth: bool = True
    """One with a corner or a jump is seldom drawn at random. It mostly comes as part of a shape."""
    turns: Places | None = None
    """Where it turns, by its first operand. Anywhere else it only rises or only falls."""
    poles: Places | None = None
    """Where it can be infinite, by its last operand. For a power, by its base."""
    code: Code = Code()

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Callable[..., "Operator"], tuple[Any, ...]]:
        return (hole_operator, (self.name, self.arity)) if is_hole(self) else (operator_named, (self.name,))


# fmt: off
OPERATORS = (
    Operator("add", 2, lambda m, a, b: a + b, lambda m, a, b, v: (m.ones_like(a), m.ones_like(a)),
             "{0} + {1}", "+", Precedence.SUM, order=1, default=True, units=Units.ALIKE, price=0),
    Operator("sub", 2, lambda m, a, b: a - b, lambda m, a, b, v: (m.ones_like(a), -m.ones_like(a)),
             "{0} - {1}", "−", Precedence.SUM, order=1, default=True, units=Units.ALIKE, price=0),
    Operator("mul", 2, lambda m, a, b: a * b, lambda m, a, b, v: (b, a),
             "{0}*{1}", "×", Precedence.PRODUCT, order=1, default=True, units=Units.MULTIPLIED),
    Operator("div", 2, lambda m, a, b: a / b, lambda m, a, b, v: (m.ones_like(a) / b, -v / b),
             "{0}/{1}", "÷", Precedence.PRODUCT, order=2, default=True, units=Units.MULTIPLIED, poles=ZERO),
    Operator("square", 1, lambda m, a, b: a * a, lambda m, a, b, v: (a + a, b),
             "{0}**2", "square", Precedence.POWER, order=2, default=True, units=Units.MULTIPLIED, turns=ZERO),
    Operator("sqrt", 1, lambda m, a, b: m.sqrt(a), lambda m, a, b, v: (m.ones_like(a) / (v + v), b),
             "sqrt({0})", "sqrt", order=2, default=True, units=Units.MULTIPLIED,
             code=Code(matlab="sqrt({0} + 0 ./ ({0} >= 0))")),
    Operator("exp", 1, lambda m, a, b: m.exp(a), lambda m, a, b, v: (v, b),
             "exp({0})", "exp", family=Family.EXPONENTIAL, order=4, default=True),
    Operator("log", 1, lambda m, a, b: m.log(a), lambda m, a, b, v: (m.ones_like(a) / a, b),
             "log({0})", "log", family=Family.LOGARITHMIC, default=True, poles=ZERO,
             code=Code(matlab="log({0} + 0 ./ ({0} >= 0))", excel="LN({0})", sql="LN({0})")),
    Operator("sin", 1, lambda m, a, b: m.sin(a), lambda m, a, b, v: (m.cos(a), b),
             "sin({0})", "sin", family=Family.PERIODIC, order=5, default=True, turns=Places(pi / 2, pi),
             price=5, handicap=1.25),
    Operator("cos", 1, lambda m, a, b: m.cos(a), lambda m, a, b, v: (-m.sin(a), b),
             "cos({0})", "cos", family=Family.PERIODIC, order=5, default=True, turns=Places(0, pi),
             price=5, handicap=1.25),
    Operator("neg", 1, lambda m, a, b: -a, lambda m, a, b, v: (-m.ones_like(a), b),
             "-{0}", "neg", Precedence.SIGN, order=1, units=Units.MULTIPLIED),
    Operator("abs", 1, lambda m, a, b: m.abs(a), lambda m, a, b, v: (m.copysign(m.ones_like(a), a), b),
             "Abs({0})", "abs", order=2, units=Units.MULTIPLIED, price=3, turns=ZERO,
             code=Code(c="fabs({0})")),
    Operator("inverse", 1, lambda m, a, b: m.ones_like(a) / a, lambda m, a, b, v: (-v * v, b),
             "1/{0}", "inverse", Precedence.PRODUCT, order=2, units=Units.MULTIPLIED, poles=ZERO),
    Operator("cube", 1, lambda m, a, b: a * a * a, lambda m, a, b, v: ((a + a + a) * a, b),
             "{0}**3", "cube", Precedence.POWER, units=Units.MULTIPLIED, price=3),
    Operator("cbrt", 1, lambda m, a, b: m.cbrt(a), lambda m, a, b, v: (v / (a + a + a), b),
             "real_root({0}, 3)", "cbrt", units=Units.MULTIPLIED,
             code=Code(r="sign({0}) * abs({0})^(1 / 3)", matlab="nthroot({0}, 3)",
                       excel="(SIGN({0})*POWER(ABS({0}),1/3))",
                       sql="(SIGN({0}) * POWER(ABS({0}), 1.0 / 3))")),
    Operator("pow", 2, lambda m, a, b: m.power(a, b), lambda m, a, b, v: (b * v / a, v * m.log(m.abs(a))),
             "{0}**{1}", "power", Precedence.POWER, units=Units.MULTIPLIED, turns=ZERO, poles=ZERO,
             code=Code(python="np.power({0}, {1})",
                       matlab="({0} + 0 ./ ({0} >= 0 | {1} == round({1}))) .^ {1}")),
    Operator("tanh", 1, lambda m, a, b: m.tanh(a), lambda m, a, b, v: (m.ones_like(a) - v * v, b),
             "tanh({0})", "tanh", family=Family.EXPONENTIAL),
    Operator("min", 2, lambda m, a, b: m.minimum(a, b),
             lambda m, a, b, v: (m.ones_like(a) * (a <= b), m.ones_like(a) * (a > b)),
             "Min({0}, {1})", "min", order=2, default=True, units=Units.ALIKE, price=4, handicap=1.03,
             smooth=False,
             code=Code(python="np.minimum({0}, {1})", c="{0} <= {1} ? {0} : {0} > {1} ? {1} : NAN",
                       r="pmin({0}, {1})", matlab="min({0}, {1}) + 0 ./ ({0} == {0} & {1} == {1})",
                       sql="(CASE WHEN {0} <= {1} THEN {0} WHEN {0} > {1} THEN {1} END)")),
    Operator("max", 2, lambda m, a, b: m.maximum(a, b),
             lambda m, a, b, v: (m.ones_like(a) * (a >= b), m.ones_like(a) * (a < b)),
             "Max({0}, {1})", "max", order=2, default=True, units=Units.ALIKE, price=4, handicap=1.03,
             smooth=False,
             code=Code(python="np.maximum({0}, {1})", c="{0} >= {1} ? {0} : {0} < {1} ? {1} : NAN",
                       r="pmax({0}, {1})", matlab="max({0}, {1}) + 0 ./ ({0} == {0} & {1} == {1})",
                       sql="(CASE WHEN {0} >= {1} THEN {0} WHEN {0} < {1} THEN {1} END)")),
    Operator("tan", 1, lambda m, a, b: m.tan(a), lambda m, a, b, v: (m.ones_like(a) + v * v, b),
             "tan({0})", "tan", family=Family.PERIODIC, order=5, poles=Places(pi / 2, pi), price=5,
             handicap=1.25),
    Operator("asin", 1, lambda m, a, b: m.arcsin(a),
             lambda m, a, b, v: (m.ones_like(a) / m.sqrt(m.ones_like(a) - a * a), b),
             "asin({0})", "asin", family=Family.LOGARITHMIC,
             code=Code(python="np.arcsin({0})", matlab="asin({0} + 0 ./ (abs({0}) <= 1))")),
    Operator("acos", 1, lambda m, a, b: m.arccos(a),
             lambda m, a, b, v: (-m.ones_like(a) / m.sqrt(m.ones_like(a) - a * a), b),
             "acos({0})", "acos", family=Family.LOGARITHMIC,
             code=Code(python="np.arccos({0})", matlab="acos({0} + 0 ./ (abs({0}) <= 1))")),
    Operator("atan", 1, lambda m, a, b: m.arctan(a),
             lambda m, a, b, v: (m.ones_like(a) / (m.ones_like(a) + a * a), b),
             "atan({0})", "atan", family=Family.LOGARITHMIC,
             code=Code(python="np.arctan({0})")),
    Operator("step", 1, lambda m, a, b: m.heaviside(a, 0), lambda m, a, b, v: (v - v, b),
             "Heaviside({0}, 0)", "step", family=Family.EXPONENTIAL, default=True, units=Units.ANY, price=6,
             handicap=1.15, smooth=False,
             code=Code(python="np.heaviside({0}, 0)", c="{0} > 0 ? 1.0 : {0} <= 0 ? 0.0 : NAN",
                       r="as.numeric({0} > 0)", matlab="(({0} > 0) + 0 ./ ({0} == {0}))",
                       excel="IF({0}>0,1,0)", sql="(CASE WHEN {0} > 0 THEN 1.0 WHEN {0} <= 0 THEN 0.0 END)")),
)
# fmt: on

_SYMBOLS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow", "**": "pow", "inv": "inverse"}
_BY_NAME = {key: operator for operator in OPERATORS for key in (operator.name, operator.label)}


def operator_named(name: str) -> Operator:
    """The operator with this name, label or symbol."""
    operator = _BY_NAME.get(_SYMBOLS.get(name, name))
    if operator is None:
        known = ", ".join(operator.name for operator in OPERATORS)
        raise UserError(f"There is no operator called {name!r}. Choose from: {known}.")
    return operator


@cache
def hole_operator(name: str, arity: int) -> Operator:
    """An unknown function in a form. It is not in the table, and no model has it."""
    operands = ", ".join(f"{{{place}}}" for place in range(arity))
    return Operator(name, arity, _unknown, _unknown, f"{name}({operands})", name)


def is_hole(operator: Operator) -> bool:
    return operator.value is _unknown


def _unknown(*_: Any) -> NoReturn:
    raise TypeError("a hole has no value until it is filled")
