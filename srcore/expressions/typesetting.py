"""Formulas set in two dimensions, with fractions, powers and roots: what LaTeX and MathML share."""

from abc import abstractmethod
from collections.abc import Mapping

from srcore.expressions.layout import Form, Notation, Piece, Term
from srcore.expressions.operators import Operator, Precedence


class Typeset(Notation):
    """An operator whose template has no shape of its own here is written as a function, by its label."""

    product: str
    fraction: str
    power: str
    times: str
    shapes: Mapping[str, str]
    """Templates by operator name, for those that enclose their operand, as a root does."""

    @abstractmethod
    def numeral(self, digits: str) -> str: ...

    @abstractmethod
    def function(self, label: str, arity: int) -> str: ...

    def number(self, mantissa: str, exponent: int | None) -> Piece:
        if exponent is None:
            return Piece((Term(self.numeral(mantissa)),))
        scale = self.power.format(self.numeral("10"), self.numeral(str(exponent)))
        if mantissa == "1":
            return Piece((Term(scale),), Precedence.POWER)
        return Piece((Term(self.numeral(mantissa) + self.times + scale),), Precedence.PRODUCT)

    def form(self, operator: Operator) -> Form:
        if operator.name in self.shapes:
            return Form(self.shapes[operator.name], Precedence.POWER)
        if operator.name == "mul":
            return Form(self.product, Precedence.PRODUCT, (Precedence.PRODUCT, Precedence.PRODUCT))
        if operator.precedence == Precedence.POWER:
            needs = (Precedence.CALL, Precedence.SUM)
            return Form(self._filled(self.power, operator.text.split("**")), Precedence.POWER, needs)
        if operator.precedence == Precedence.PRODUCT and "/" in operator.text:
            return Form(self._filled(self.fraction, operator.text.split("/")), Precedence.PRODUCT)
        return Form(self.function(operator.label, operator.arity), Precedence.CALL)

    def _filled(self, template: str, parts: list[str]) -> str:
        """The template with each slot holding an operand's slot, or the operator's own number."""
        first, second = (part if part.startswith("{") else self.numeral(part) for part in parts)
        before, _, after = template.partition("{1}")
        return before.replace("{0}", first) + second + after
