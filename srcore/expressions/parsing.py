"""Reading a typed formula into a tree. Nothing that the user types is ever run as code."""

from __future__ import annotations

import difflib
import functools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from srcore.errors import UserError
from srcore.expressions.operators import OPERATORS, Operator, hole_operator, operator_named
from srcore.expressions.tree import Call, Literal, Tree, Variable, call

if TYPE_CHECKING:
    import lark  # slow to load, and only reading a formula needs it

LONGEST_FORMULA = 10_000
DEEPEST_FORMULA = 150

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
_NAME = r"(?![0-9])[^\s!-\/:-@\[-^`{-~−×÷√⁻⁰¹²³⁴-⁹]+"
_QUOTED = r"`(?:[^`]|``)*`"
_SYMBOL = r"Symbol\('[^']*'\)"
_COMMENT = r"\n\s*#[^\n]*"
_WORDS = re.compile(rf"{_COMMENT}|{_NUMBER}|(?P<name>{_QUOTED}|{_SYMBOL}|(?>{_NAME})(?!\s*\())|{_NAME}")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

_GRAMMAR = rf"""
?start: sum
?sum: product | sum "+" product -> add | sum ("-" | "−") product -> sub
?product: signed | product ("*" | "×") signed -> mul | product ("/" | "÷") signed -> div
?signed: power | "+" signed | ("-" | "−") signed -> neg
?power: raised | raised ("^" | "**") signed -> pow
?raised: atom | raised SUPERSCRIPT -> pow
?atom: NUMBER | NAME | QUOTED | SYMBOL | "(" sum ")" | "√" atom -> sqrt
    | NAME "(" sum ("," sum)* ")" -> function

NUMBER: /{_NUMBER}/
SUPERSCRIPT: /⁻?[⁰¹²³⁴-⁹]+/
NAME: /{_NAME}/
QUOTED: /{_QUOTED}/
SYMBOL.2: /{_SYMBOL}/
COMMENT.2: /\s*{_COMMENT}/
%ignore COMMENT
%ignore /\s+/
"""

_FUNCTIONS = {
    **{operator.name: operator for operator in OPERATORS},
    **{f"arc{name}": operator_named(f"a{name}") for name in ("sin", "cos", "tan")},
    "ln": operator_named("log"),
}
_RESERVED = {*_FUNCTIONS, "real_root", "heaviside", "log10", "log2"}


class FormulaError(UserError):
    """A fault in a formula. The message shows the place, which `position` counts from 0."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        before, after = text[max(position - 30, 0) : position], text[position : position + 30]
        place = f"at character {position + 1}" if after else "at the end"
        super().__init__(f"{problem} The fault is {place}: {before}▸{after}")
        self.text, self.position = text, position


def parse(
    text: str,
    columns: Sequence[str],
    other_name: Callable[[str], Tree] | None = None,
    functions: Mapping[str, Callable[[list[Tree]], Tree]] | None = None,
    holes: bool = False,
) -> Tree:
    """The tree of a formula, whose variables are positions in `columns`.

    A name is a function where a bracket follows, and otherwise a column, `pi`, or what `other_name` makes
    of it. A column whose name is not one word goes in backticks. `Symbol('E')` is the column `E`.
    `functions` are further ones, which make a tree of their values.
    With `holes`, an unknown function is one.
    """
    if len(text) > LONGEST_FORMULA:
        raise UserError(f"A formula may have up to {LONGEST_FORMULA:,} characters, not {len(text):,}.")
    if not text.strip():
        raise UserError("The formula is empty.")
    from lark import UnexpectedInput

    try:
        syntax = _parser().parse(_with_stars(text, columns))
    except UnexpectedInput as fault:
        raise _syntax_error(fault, text) from None
    positions = {name: position for position, name in enumerate(columns)}
    return _Builder(text, positions, other_name, functions or {}, holes).tree(syntax, depth=1)


def is_reserved(name: str) -> bool:
    """Whether it is a function or a constant."""
    return name.lower() in _RESERVED or name in ("pi", "π")


def is_plain_name(name: str) -> bool:
    """Whether it reads as one word in a formula."""
    return name.isidentifier() and "·" not in name


def renamed(text: str, columns: Sequence[str], texts: Mapping[str, str]) -> str:
    """A typed formula with a text in place of each of some names."""

    def replacement(word: re.Match[str]) -> str:
        return texts.get(_unquoted(word["name"]), word[0]) if word["name"] else word[0]

    return _WORDS.sub(replacement, _with_stars(text, columns))


def place_of(name: str, text: str, called: bool, turn: int = 0) -> int:
    """Where a word stands for that time in a formula, as a function or as a value."""
    words = _WORDS.finditer(text.replace("·", "*"))
    places = [word.start() for word in words if word[0] == name and bool(word["name"]) != called]
    return places[min(turn, len(places) - 1)] if places else 0


def _unquoted(name: str) -> str:
    if name.startswith("`"):
        return name[1:-1].replace("``", "`")
    return name.split("'")[1] if name.startswith("Symbol('") else name


def _with_stars(text: str, columns: Sequence[str]) -> str:
    """The middle dot is a letter in names such as `N·m`, and otherwise multiplies."""
    dotted = sorted((name for name in columns if "·" in name), key=len, reverse=True)
    kept = "|".join([_QUOTED, _SYMBOL, *(rf"(?<!\w){re.escape(name)}(?![^\W²³])" for name in dotted)])
    return re.sub(f"({kept})|·", lambda found: found[1] or "*", text)


@functools.cache
def _parser() -> lark.Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _syntax_error(fault: lark.UnexpectedInput, text: str) -> FormulaError:
    from lark import UnexpectedToken

    quoting = "Put a column's name in backticks if it is not one word, as in `Post Hour`."
    position = fault.pos_in_stream or 0
    if not isinstance(fault, UnexpectedToken):
        if text[position] == "`":
            return FormulaError("This backtick is never closed.", text, position)
        return FormulaError(f"{text[position]!r} has no meaning in a formula. {quoting}", text, position)
    wants_value = "NUMBER" in fault.expected
    if fault.token.type == "$END":
        return FormulaError(
            "A value is missing." if wants_value else "A closing bracket is missing.", text, len(text)
        )
    if wants_value:
        return FormulaError("A number, a name or a bracket should come here.", text, position)
    if fault.token == ")":
        return FormulaError("This bracket closes nothing.", text, position)
    if fault.token == ",":
        return FormulaError("A comma only separates a function's values. Write 1.5, not 1,5.", text, position)
    return FormulaError(f"An operator such as * is missing. {quoting}", text, position)


@dataclass(frozen=True)
class _Builder:
    text: str
    columns: dict[str, int]
    other_name: Callable[[str], Tree] | None
    functions: Mapping[str, Callable[[list[Tree]], Tree]]
    holes: bool

    def tree(self, syntax: lark.Tree | lark.Token, depth: int) -> Tree:
        if depth > DEEPEST_FORMULA:
            raise UserError(f"A formula may be up to {DEEPEST_FORMULA} operations deep. This one is deeper.")
        if isinstance(syntax, str):
            return self.number(syntax) if syntax.type in ("NUMBER", "SUPERSCRIPT") else self.name(syntax)
        if syntax.data == "function":
            name, *values = syntax.children
            name = cast("lark.Token", name)
            # min and max of many values become a chain of that length.
            below = len(values) if is_reserved(name) else 1
            return self.function(name, [self.tree(value, depth + below) for value in values])
        operands = [self.tree(child, depth + 1) for child in syntax.children]
        match syntax.data, operands:
            case "neg", [Literal(value)]:
                return Literal(-value)
            case "pow", [base, Literal(2 | 3 as exponent)]:
                return call("square" if exponent == 2 else "cube", base)
            case "div", [Literal(1), divisor]:
                return call("inverse", divisor)
        return call(str(syntax.data), *operands)

    def number(self, token: lark.Token) -> Tree:
        value = float(token.replace("−", "-").translate(_SUPERSCRIPTS))
        if not math.isfinite(value):
            raise self.error("This number is too large.", token)
        return Literal(value)

    def name(self, token: lark.Token) -> Tree:
        name = _unquoted(str(token))
        if name in self.columns:
            return Variable(self.columns[name])
        if token in ("pi", "π"):
            return Literal(math.pi)
        if self.other_name and token.type == "NAME":
            return self.other_name(name)
        by_lower_case = {column.lower(): column for column in self.columns}
        close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
        hint = f" Did you mean `{by_lower_case[close[0]]}`?" if close else ""
        raise self.error(f"There is no column called {name!r}.{hint}", token)

    def function(self, token: lark.Token, operands: list[Tree]) -> Tree:
        if token.lower() in self.functions:
            return self.functions[token.lower()](operands)
        match token.lower(), operands:
            case "real_root", [value, Literal(3)]:
                return call("cbrt", value)
            case "real_root", _:
                raise self.error("real_root takes a value and 3, for the cube root.", token)
            case "heaviside", [value, Literal(0)]:
                return call("step", value)
            case "heaviside", _:
                raise self.error("Heaviside takes a value and 0, for the step. Or write step(...).", token)
            case "log10" | "log2" as name, [value]:
                return call("div", call("log", value), Literal(math.log(int(name[3:]))))
            case "min" | "max" as name, [_, _, *_]:
                return functools.reduce(lambda left, right: call(name, left, right), operands)
        if self.holes and token.isidentifier() and not (is_reserved(token) or token in self.columns):
            return Call(hole_operator(str(token), len(operands)), tuple(operands))
        operator = self.operator(token)
        if len(operands) != operator.arity:
            wanted = "one value" if operator.arity == 1 else "two values"
            raise self.error(f"{token} takes {wanted}, not {len(operands)}.", token)
        return Call(operator, tuple(operands))

    def operator(self, token: lark.Token) -> Operator:
        if token.lower() in _FUNCTIONS:
            return _FUNCTIONS[token.lower()]
        if token in self.columns:
            raise self.error(f"{token} is a column, not a function. To multiply, write {token}*(...).", token)
        known = ", ".join([*(each.name for each in OPERATORS if each.text[0].isalpha()), *self.functions])
        raise self.error(f"There is no function called {str(token)!r}. Choose from: {known}.", token)

    def error(self, problem: str, token: lark.Token) -> FormulaError:
        return FormulaError(problem, self.text, token.start_pos or 0)
