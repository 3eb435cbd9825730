"""Formulas as plain text: in full for programs, and short for people."""

import builtins
import keyword
import re
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from inspect import isbuiltin
from pathlib import Path

from srcore.expressions.layout import Form, Notation, Piece, Term, decimal_parts, infix_form, slots
from srcore.expressions.operators import Operator, Precedence
from srcore.expressions.tree import Tree, group_parameters, in_group

SHORT_DIGITS = 4
_TYPOGRAPHY = (("**2", "²"), ("**3", "³"), ("**", "^"), ("*", "·"))


def text(tree: Tree, names: Sequence[str]) -> str:
    """The formula at full precision, as a user would type it."""
    return _Text(names).write(tree)


def sympy_text(tree: Tree, names: Sequence[str]) -> str:
    """For programs. SymPy parses it if the names are identifiers: one such as `E` is `Symbol('E')`."""
    return _SympyText(names).write(tree)


def formulas_by_group(tree: Tree, names: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """Each group's whole formula, for programs."""
    return {label: sympy_text(in_group(tree, group), names) for group, label in enumerate(labels)}


def values_by_group(tree: Tree, labels: Sequence[str]) -> dict[str, dict[str, float]]:
    own = group_parameters(tree)
    return {label: {each.name: each.values[group] for each in own} for group, label in enumerate(labels)}


def short_text(tree: Tree, names: Sequence[str], digits: int = SHORT_DIGITS) -> str:
    """The formula for a table, with its constants rounded to so many significant digits."""
    return _ShortText(names, digits).write(tree)


def short_number(value: float, digits: int = SHORT_DIGITS) -> str:
    """A number as short text writes it."""
    return "−" * bool(value < 0) + _number(*decimal_parts(abs(value), digits))


def quoted(name: str) -> str:
    """A column's name as a formula holds it: in backticks, unless it is an identifier."""
    return name if name.isidentifier() else "`" + name.replace("`", "``") + "`"


def _number(mantissa: str, exponent: int | None) -> str:
    return mantissa if exponent is None else f"{mantissa}e{exponent}"


class _Text(Notation):
    def number(self, mantissa: str, exponent: int | None) -> Piece:
        return Piece((Term(_number(mantissa, exponent)),))

    def name(self, name: str) -> str:
        return quoted(name)

    def form(self, operator: Operator) -> Form:
        return infix_form(operator, operator.text)


class _SympyText(_Text):
    def name(self, name: str) -> str:
        # Before Python 3.12, the tokenizer cuts an identifier such as `N·m` in two.
        misread = name in _sympy_words() or not re.fullmatch(r"\w+", name)
        return f"Symbol('{name}')" if misread and name.isidentifier() else quoted(name)


@cache
def _sympy_words() -> frozenset[str]:
    """The names to which SymPy's parser gives a meaning of its own.

    Its `__all__` is read from the source, since importing SymPy takes longer than most commands do.
    """
    spec = find_spec("sympy")
    assert spec and spec.origin
    source = Path(spec.origin).read_text("utf-8")
    lists = re.findall(r"^__all__(?: = \[|\.extend\(\()(.*?)^[])]", source, re.MULTILINE | re.DOTALL)
    exported = re.findall(r"['\"](\w+)['\"]", "".join(lists))
    functions = (name for name, value in vars(builtins).items() if isbuiltin(value))
    return frozenset((*exported, *keyword.kwlist, *functions))


class _ShortText(_Text):
    minus = " − "
    sign = "−"
    pi = "π"

    def form(self, operator: Operator) -> Form:
        if operator.precedence == Precedence.CALL:
            return infix_form(operator, f"{operator.label}({slots(operator.arity)})")
        template = operator.text
        for plain, typographic in _TYPOGRAPHY:
            template = template.replace(plain, typographic)
        return infix_form(operator, template)
