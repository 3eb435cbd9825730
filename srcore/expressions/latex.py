"""Formulas as LaTeX, for the amsmath package."""

import re
from collections.abc import Sequence

from srcore.expressions.layout import slots
from srcore.expressions.tree import Tree
from srcore.expressions.typesetting import Typeset

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def latex(tree: Tree, names: Sequence[str], digits: int | None = None) -> str:
    """The formula, without dollar signs. Constants keep all their digits by default."""
    return _Latex(names, digits).write(tree)


def latex_name(name: str) -> str:
    """A column's name, which stays text whatever it holds. `T_in` has a subscript."""
    if len(name) == 1 and name.isascii() and name.isalpha():
        return name
    if parts := re.fullmatch(r"([A-Za-z])_([A-Za-z0-9]+)", name):
        return f"{parts[1]}_{{{parts[2] if parts[2].isdecimal() else latex_name(parts[2])}}}"
    return r"\text{" + escaped(name) + "}"


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


class _Latex(Typeset):
    brackets = r"\left({0}\right)"
    product = r"{0} \cdot {1}"
    fraction = r"\frac{{{0}}}{{{1}}}"
    power = "{0}^{{{1}}}"
    times = r" \times "
    pi = r"\pi"
    shapes = {"sqrt": r"\sqrt{{{0}}}", "cbrt": r"\sqrt[3]{{{0}}}", "abs": r"\left|{0}\right|"}

    def numeral(self, digits: str) -> str:
        return digits

    def name(self, name: str) -> str:
        return latex_name(name)

    def function(self, label: str, arity: int) -> str:
        return r"\operatorname{{" + label + "}}" + self.brackets.format(slots(arity))
