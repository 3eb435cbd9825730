"""Where signs and brackets go when a tree is written out, in any notation."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat

from srcore.expressions.literals import in_symbols
from srcore.expressions.operators import Operator, Precedence
from srcore.expressions.tree import (
    Call,
    Constant,
    GroupParameter,
    Literal,
    Tree,
    Variable,
    call,
    fold,
    is_number,
)

PI = Literal(math.pi)
_UNITS: dict[float, Tree] = {1: PI, 2: call("square", PI), 0.5: call("sqrt", call("mul", Literal(2), PI))}


@dataclass(frozen=True)
class Form:
    """How a notation writes one operator."""

    template: str
    precedence: Precedence
    needs: tuple[int, int] = (Precedence.SUM, Precedence.SUM)
    """For each operand, the loosest precedence that may stand there without brackets."""


@dataclass(frozen=True)
class Term:
    text: str
    negative: bool = False


@dataclass(frozen=True)
class Piece:
    """A written subtree, as the terms of a sum. Their signs are kept apart so that `+ -` never appears."""

    terms: tuple[Term, ...]
    precedence: Precedence = Precedence.CALL


def slots(arity: int, comma: str = ", ") -> str:
    """The part of a template that lists a function's operands."""
    return comma.join(f"{{{place}}}" for place in range(arity))


def infix_form(operator: Operator, template: str) -> Form:
    """The form of an operator that is written on one line, as in Python."""
    own = operator.precedence
    if own == Precedence.CALL:
        return Form(template, own)
    if own == Precedence.POWER:
        return Form(template, own, (Precedence.CALL, Precedence.CALL))
    first = own if operator.text.startswith("{0}") else own + 1
    return Form(template, own, (first, own if operator.name == "mul" else own + 1))


class Notation(ABC):
    """Lays a tree out. Subclasses say what numbers, names and operators look like."""

    plus = " + "
    minus = " - "
    sign = "-"
    brackets = "({0})"
    pi = ""
    """A notation that has a sign for it writes a literal such as 2π or 1/3 that way."""

    def __init__(self, names: Sequence[str], digits: int | None = None) -> None:
        self.names = names
        self.digits = digits

    @abstractmethod
    def number(self, mantissa: str, exponent: int | None) -> Piece: ...

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def form(self, operator: Operator) -> Form: ...

    def write(self, tree: Tree) -> str:
        return "".join(self.terms(tree))

    def terms(self, tree: Tree) -> list[str]:
        """The terms of the outermost sum, each with its sign. A line may break between them."""
        return self._signed(fold(tree, self._piece))

    def _signed(self, piece: Piece) -> list[str]:
        first, *others = piece.terms
        return [
            self.sign * first.negative + first.text,
            *((self.minus if term.negative else self.plus) + term.text for term in others),
        ]

    def _piece(self, tree: Tree, pieces: list[Piece]) -> Piece:
        match tree:
            case GroupParameter():
                return Piece((Term(self.name(tree.name)),))
            case Constant(value):
                number = self._unsigned(tree)
                return self._negated(number) if math.copysign(1, value) < 0 else number
            case Variable(column):
                return Piece((Term(self.name(self.names[column])),))
            case Call(operator, operands):
                if operator.name == "mul" and [isinstance(each, Constant) for each in operands] == [
                    False,
                    True,
                ]:
                    operands, pieces = operands[::-1], pieces[::-1]
                if operator.name == "mul" and is_number(operands[0], -1):
                    return self._negated(pieces[1])
                return self._applied(operator, pieces)

    def _unsigned(self, number: Constant) -> Piece:
        if self.pi and not {"π", "pi"}.intersection(self.names) and (exact := exact_form(number)):
            return Piece((Term(self.pi),)) if exact == PI else fold(exact, self._piece)
        return self.number(*decimal_parts(abs(number.value), self.digits))

    def _applied(self, operator: Operator, operands: list[Piece]) -> Piece:
        if operator.name == "add":
            return Piece(operands[0].terms + operands[1].terms, Precedence.SUM)
        if operator.name == "sub":
            return Piece(operands[0].terms + self._negated(operands[1]).terms, Precedence.SUM)
        if operator.name == "neg":
            return self._negated(operands[0])
        negative = False
        if operator.name in ("mul", "div", "inverse"):
            negative = sum(map(_is_negative, operands)) % 2 == 1
            operands = [self._negated(each) if _is_negative(each) else each for each in operands]
        form = self.form(operator)
        texts = map(self._operand, operands, chain(form.needs, repeat(Precedence.SUM)))
        return Piece((Term(form.template.format(*texts), negative),), form.precedence)

    def _operand(self, piece: Piece, needed: int) -> str:
        text = "".join(self._signed(piece))
        precedence = Precedence.SUM if _is_negative(piece) else piece.precedence
        return text if precedence >= needed else self.brackets.format(text)

    def _negated(self, piece: Piece) -> Piece:
        if len(piece.terms) > 1:
            return Piece((Term(self._operand(piece, Precedence.CALL), negative=True),))
        (term,) = piece.terms
        return Piece((Term(term.text, not term.negative),), piece.precedence)


def _is_negative(piece: Piece) -> bool:
    return len(piece.terms) == 1 and piece.terms[0].negative


def exact_form(number: Constant) -> Tree | None:
    """The size of a literal whose digits never end, as a formula of whole numbers and `PI`."""
    simple = in_symbols(number.value) if isinstance(number, Literal) else None
    if simple is None:
        return None
    unit = _UNITS.get(abs(simple.power))

    def side(whole: int, has_unit: bool) -> Tree:
        if not (unit and has_unit):
            return Literal(whole)
        return unit if whole == 1 else call("mul", Literal(whole), unit)

    above, below = side(simple.above, simple.power > 0), side(simple.below, simple.power < 0)
    return above if is_number(below, 1) else call("div", above, below)


def decimal_parts(value: float, digits: int | None) -> tuple[str, int | None]:
    """A number's digits, all of them by default, and its power of ten if it is written with one."""
    rounded = float(value if digits is None else f"{value:.{digits}g}")
    if digits is not None and abs(rounded) >= 10 ** max(digits, 6):
        mantissa, _, exponent = f"{rounded:.{digits - 1}e}".partition("e")
        return repr(float(mantissa)).removesuffix(".0"), int(exponent)
    mantissa, _, exponent = repr(rounded).partition("e")
    return mantissa.removesuffix(".0"), int(exponent) if exponent else None
