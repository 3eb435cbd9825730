"""Writing a tree as code. Unlike text for people, it keeps the tree's own order of operations."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from srcore.errors import UserError
from srcore.exports.subject import Holds, Subject
from srcore.expressions.layout import Form, Notation, Piece, Term, infix_form, slots
from srcore.expressions.operators import OPERATORS, Operator, Precedence
from srcore.expressions.tree import Call, Literal, Tree, Variable, call, nodes, substituted
from srcore.tables.features import SECONDS_IN, Elapsed, Feature, Formula, Indicator, Lagged, Lookup, Number

Atom = Number | Indicator | Lookup
"""What a language reads in its own way. A date's number is its seconds since 1970."""


@dataclass(frozen=True)
class Language:
    name: str
    """Its field in the operator table's `Code`."""
    function: Callable[[str], str] = str
    power: str = "{0}^{1}"
    times: str = " * "
    over: str = " / "
    comma: str = ", "
    whole: str = ""
    """What follows a whole number to keep it from being an integer."""
    exponent: str = ""
    """What follows a number with a point, where that alone would make it a decimal of fixed precision."""
    has_helpers: bool = True
    """Whether an operator that repeats an operand can be a function of its own."""
    minds_overflow: bool = False
    """Whether an overflow is an error or a warning."""
    longest: float = math.inf

    def template(self, operator: Operator) -> str:
        if own := getattr(operator.code, self.name):
            return re.sub(r"\d\.\d+", rf"\g<0>{self.exponent}", own)
        if operator.precedence == Precedence.CALL:
            return self.function(operator.name) + self.operands(operator)
        if operator.precedence == Precedence.POWER:
            return self.power.format(*operator.text.split("**"))
        return operator.text.replace("*", self.times).replace("/", self.over)

    def operands(self, operator: Operator) -> str:
        return f"({slots(operator.arity, self.comma)})"

    def helper(self, operator: Operator) -> str | None:
        """The name of the function that stands for an operator, if it needs one."""
        repeats = any(self.template(operator).count(slot) > 1 for slot in ("{0}", "{1}"))
        return f"{operator.name}_of" if repeats and self.has_helpers else None

    def helpers(self, trees: Iterable[Tree]) -> list[tuple[str, str, str]]:
        """The name, the operands (`a` or `ab`) and the body of each function that an operator needs."""
        used = {node.operator for tree in trees for node in nodes(tree) if isinstance(node, Call)}
        return [
            (name, "ab"[: operator.arity], self.template(operator).format("a", "b"))
            for operator in OPERATORS
            if operator in used and (name := self.helper(operator))
        ]

    @cached_property
    def operator_words(self) -> set[str]:
        code = " ".join(f"{self.template(each)} {self.helper(each) or ''}" for each in OPERATORS)
        return set(re.findall(r"[A-Za-z]\w*", code))

    def write(self, tree: Tree, names: Sequence[str]) -> str:
        """Each of the names is code that holds together as a call does."""
        return _Code(self, names).write(tree)

    def checked(self, code: str) -> str:
        if len(code) > self.longest:
            raise UserError(
                f"In this format the formula would have more than {self.longest:,} characters, which is its "
                "limit. Choose a simpler model or another format."
            )
        return code


class _Code(Notation):
    def __init__(self, language: Language, names: Sequence[str]) -> None:
        super().__init__(names)
        self.language = language
        if " " not in language.times:
            self.plus, self.minus = "+", "-"

    def number(self, mantissa: str, exponent: int | None) -> Piece:
        if exponent is not None:
            return Piece((Term(f"{mantissa}e{exponent}"),))
        point = "" if "." in mantissa else self.language.whole
        return Piece((Term(mantissa + point + self.language.exponent),))

    def name(self, name: str) -> str:
        return name

    def form(self, operator: Operator) -> Form:
        template = self.language.template(operator)
        if helper := self.language.helper(operator):
            return Form(helper + self.language.operands(operator), Precedence.CALL)
        if template.endswith(")"):
            return Form(template, Precedence.CALL)
        form = infix_form(operator, template)
        return replace(form, needs=(form.needs[0], max(form.needs[1], form.precedence + 1)))

    def _applied(self, operator: Operator, operands: list[Piece]) -> Piece:
        if operator.name == "add" and len(operands[1].terms) > 1:
            operands = [operands[0], Piece((Term(self._operand(operands[1], Precedence.CALL)),))]
        piece = super()._applied(operator, operands)
        # A repeated operand can double the length at each level.
        self.language.checked(piece.terms[-1].text)
        return piece


def spelt_out(feature: Feature, atoms: dict[Atom, int]) -> Tree:
    """A feature as a tree whose variables are positions in `atoms`, which grows as needed."""
    match feature:
        case Elapsed(column, origin, unit):
            seconds = call("sub", spelt_out(Number(column), atoms), Literal(origin))
            return seconds if unit == "seconds" else call("div", seconds, Literal(SECONDS_IN[unit]))
        case Formula(tree, parts):
            return substituted(
                tree, {position: spelt_out(part, atoms) for position, part in enumerate(parts)}
            )
        case Lagged(column):
            feature = Number(column)
    return Variable(atoms.setdefault(feature, len(atoms)))


def in_one_piece(subject: Subject, language: Language) -> tuple[Tree, list[Atom]]:
    """What a model gives, with its inputs spelt out, and the atoms that its variables stand for."""
    atoms: dict[Atom, int] = {}
    tree, features, _ = subject.looked_up
    inputs = {position: spelt_out(feature, atoms) for position, feature in features.items()}
    return substituted(subject.output(tree, language.minds_overflow), inputs), list(atoms)


def literal(label: str, holds: Holds, string: Callable[[str], str]) -> str:
    """A category's label, as code to compare the column with. Only text is read as text."""
    match holds:
        case Holds.TEXT:
            return string(label)
        case Holds.BOOLEAN:
            return "1" if label == "true" else "0"
        case Holds.DATE:
            return repr(int(np.datetime64(label, "ms").astype(np.int64)) / 1000)
    return repr(float(label))


def entries(lookup: Lookup, holds: Holds, string: Callable[[str], str], language: Language) -> dict[str, str]:
    """The code for each label, and for its value."""
    pairs = zip(lookup.known, lookup.values, strict=True)
    return {literal(label, holds, string): language.write(Literal(value), ()) for label, value in pairs}
