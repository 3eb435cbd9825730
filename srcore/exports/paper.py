"""LaTeX for a paper: the equation, its legend, and its parameters with their standard errors."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from srcore.diagnostics.digits import digits_needed
from srcore.exports.documents import latex_names, pdflatex_sets, with_greek
from srcore.exports.subject import Evidence, Subject
from srcore.expressions.latex import escaped, latex, latex_name
from srcore.expressions.tree import GroupParameter, Parameter, Tree, nodes
from srcore.fitting.template import Template

_DIGITS_OF_AN_ERROR = 2
_MOST_DIGITS = 10
"""For the sake of a standard error, which on exact data is only rounding noise."""


def as_paper(subject: Subject) -> str:
    """The median of an ensemble has no parameters of its own, and keeps every digit."""
    (*names, left), comments = latex_names(subject)
    evidence, template = subject.evidence, _shared(subject.tree, len(names))
    digits = digits_needed(evidence.tree, evidence.dataset, evidence.settings) if evidence else None
    sides, table = [latex(subject.output(subject.tree), names, digits)], []
    if evidence and digits and template.parameters:
        parameters = _parameter_names(template, [*names, left])
        sides.insert(0, latex(subject.output(template.tree), [*names, *parameters]))
        table = _table(evidence, parameters, digits)
    if evidence and digits and subject.groups:
        table += _table_of_groups(evidence, digits)
    legend = ",\n".join(_legend(subject, [*names, left]))
    lines = [
        r"\begin{align}",
        f"  {latex_name(left)} &= " + " \\\\\n  &= ".join(sides) + r" \notag" * (len(sides) > 1),
        r"\end{align}",
        *([f"where {legend}."] if legend else []),
        *table,
    ]
    heading = ["It needs the package amsmath.", *subject.heading(), *comments]
    return "".join(f"% {line}\n" for line in heading) + with_greek("\n".join(lines)) + "\n"


def _shared(tree: Tree, inputs: int) -> Template:
    own = [place for place, node in enumerate(nodes(tree)) if isinstance(node, GroupParameter)]
    return Template.of(tree, inputs, held=own)


def _parameter_names(template: Template, taken: Sequence[str]) -> list[str]:
    free = (name for name in map("c_{}".format, count(1)) if name not in (*taken, *template.names))
    return [name if pdflatex_sets(name) and name not in taken else next(free) for name in template.names]


def _legend(subject: Subject, names: Sequence[str]) -> Iterator[str]:
    """What pdfLaTeX cannot set is left to the comments."""
    for position in (*([] if subject.classes else [-1]), *subject.features):
        name, symbol = names[position], subject.symbols.all[position]
        is_told = symbol.label in (name, name.replace("_", " "))
        if pdflatex_sets(symbol.title) and (symbol.unit or not is_told):
            yield f"${latex_name(name)}$ is {_prose(f'in {symbol.unit}' if is_told else symbol.title)}"


def _table(evidence: Evidence, names: Sequence[str], digits: int) -> list[str]:
    from srcore.diagnostics.constants import (  # SciPy is slow to load, and no other format needs it
        Doubt,
        estimates,
    )

    dataset = evidence.dataset
    found = estimates(
        Template.of(evidence.tree, len(dataset.inputs)), dataset, evidence.settings, evidence.balanced
    )
    found = [each for each in found if each.doubt is not Doubt.OWN]
    rows = (
        rf"    ${latex_name(name)}$ & {_number(each.value, _digits(each.value, each.stderr, digits))} & "
        + (_number(each.stderr, _DIGITS_OF_AN_ERROR) if math.isfinite(each.stderr) else "not determined")
        + r" \\"
        for name, each in zip(names, found, strict=True)
    )
    caption = (
        f"Parameters fitted to {(~dataset.held_out).sum():,} rows. "
        "The standard errors take the form of the equation as given."
    )
    return _tabular(caption, ["Parameter", "Value", "Standard error"], rows)


def _table_of_groups(evidence: Evidence, digits: int) -> list[str]:
    from srcore.diagnostics.groups import group_table

    def cell(value: float, stderr: float) -> str:
        error = rf" $\pm$ {_number(stderr, _DIGITS_OF_AN_ERROR)}" if math.isfinite(stderr) else ""
        return _number(value, _digits(value, stderr, digits)) + error

    def name(text: str, otherwise: str) -> str:
        return f"{{{escaped(text)}}}" if pdflatex_sets(text) else otherwise

    table = group_table(evidence.tree, evidence.dataset, evidence.settings, evidence.balanced)
    rows = (
        "    "
        + " & ".join([name(label, f"group {at + 1}"), *map(cell, table.values[:, at], table.stderr[:, at])])
        + r" \\"
        for at, label in enumerate(table.labels)
    )
    headings = [
        name(evidence.dataset.inputs[-1], "Group"),
        *(f"${latex_name(each)}$" for each in table.names),
    ]
    return _tabular("Each group's own parameters, with their standard errors.", headings, rows)


def _tabular(caption: str, headings: Sequence[str], rows: Iterable[str]) -> list[str]:
    return [
        r"\begin{table}[h]",
        r"  \centering",
        rf"  \caption{{{caption}}}",
        rf"  \begin{{tabular}}{{l{'r' * (len(headings) - 1)}}}",
        r"    \hline",
        rf"    {' & '.join(headings)} \\",
        r"    \hline",
        *rows,
        r"    \hline",
        r"  \end{tabular}",
        r"\end{table}",
    ]


def _digits(value: float, stderr: float, needed: int) -> int:
    """As many as the fit needs, and enough to reach the last digit of the standard error."""
    if not (value and 0 < stderr < math.inf):
        return needed
    reach = math.floor(math.log10(abs(value))) - math.floor(math.log10(stderr)) + _DIGITS_OF_AN_ERROR
    return max(needed, min(reach, _MOST_DIGITS))


def _number(value: float, digits: int) -> str:
    return f"${latex(Parameter(value), (), digits)}$"


def _prose(text: str) -> str:
    """A unit's powers are raised."""
    return re.sub(r"\\textasciicircum\{\}(-?\d+)", r"$^{\1}$", escaped(text))
