"""The typeset formula, as HTML for `assets/shared/formula.css`.

MathJax and MathML cannot break a line inside a bracket or a fraction, which long formulas need.
"""

from collections.abc import Sequence
from html import escape

from srcore.expressions.tree import Tree
from srcore.expressions.typesetting import Typeset

# A line breaks only at these. They stand before a sign, so that the sign starts the new line.
_GAP = '<span class="gap"> </span>'
_TIGHT_GAP = '<span class="gap"><wbr></span>'


def formula_html(tree: Tree, names: Sequence[str], target: str, digits: int) -> str:
    """Every name is escaped."""
    notation = _Html(names, digits)
    return _joined([f"{notation.name(target)} =", *notation.terms(tree)])


def rate_html(tree: Tree, names: Sequence[str], rate: str, digits: int) -> str:
    """Likewise, with a left-hand side such as `dx/dt`."""
    notation, (over, _, under) = _Html(names, digits), rate.rpartition("/")
    left = notation.fraction.format(*(f"<var>{escape(each)}</var>" for each in (over, under)))
    return _joined([f"{left} =", *notation.terms(tree)])


def expression_html(tree: Tree, names: Sequence[str], digits: int) -> str:
    """Likewise, with no left-hand side."""
    return _joined(_Html(names, digits).terms(tree))


def _joined(terms: Sequence[str]) -> str:
    return _GAP.join(_span("term", term.removeprefix(_GAP)) for term in terms)


def _span(kind: str, content: str) -> str:
    return f'<span class="{kind}">{content}</span>'


def _fenced(kind: str, opening: str, closing: str) -> str:
    return _span(kind, _span("fence", opening) + "{0}" + _span("fence", closing))


class _Html(Typeset):
    plus = _GAP + "+&nbsp;"
    minus = _GAP + "−&nbsp;"
    sign = "−"
    pi = "π"
    brackets = _fenced("group", "(", ")")
    product = "{0}" + _TIGHT_GAP + _span("dot", "·") + "{1}"
    fraction = _span("fraction", _span("over", "{0}") + _TIGHT_GAP + _span("under", "{1}"))
    power = "{0}<sup>{1}</sup>"
    times = _span("dot", "×")
    shapes = {
        "sqrt": _span("root", "{0}"),
        "cbrt": _span("root cube", "{0}"),
        "abs": _span("bars", "{0}"),
    }

    def numeral(self, digits: str) -> str:
        return digits.replace("-", "−")

    def name(self, name: str) -> str:
        return f'<var class="{"word" if name.isidentifier() else "phrase"}">{escape(name)}</var>'

    def function(self, label: str, arity: int) -> str:
        return label + self.brackets.format("{0}" if arity == 1 else "{0}," + _GAP + "{1}")
