"""The exports that show a formula and do not run it: text, LaTeX, DOT and JSON."""

import json
import re
from collections.abc import Sequence
from itertools import count
from typing import Any

from srcore.exports.identifiers import greek_name
from srcore.exports.subject import Subject
from srcore.expressions import latex, printing
from srcore.expressions.tree import Call, Constant, GroupParameter, Literal, Parameter, Tree, Variable, fold
from srcore.tables.features import feature_to_json

JSON_FORMAT = 1
_GREEK = {letter: rf"$\{greek_name(letter)}$" for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"}
_PDFLATEX_SETS = re.compile(rf"[\t\n\r -~°±²³µ·À-ÏÑ-Ýß-ïñ-ýÿ€{''.join(_GREEK)}]+")
_NODE_STYLES = {
    Call: 'fillcolor="#2b3445", fontcolor=white',
    Variable: 'fillcolor="#dfe8fd"',
    Parameter: "fillcolor=white",
    GroupParameter: "fillcolor=white",
    Literal: "fillcolor=white",
}


def as_text(subject: Subject) -> str:
    formula = printing.sympy_text(subject.output(subject.tree), subject.inputs)
    purpose = [subject.purpose()] if subject.classes else []
    return "\n# ".join([formula, *purpose, *subject.made_inputs()]) + "\n"


def as_equations(subjects: Sequence[Subject]) -> str:
    sides = (each.output_name if each.classes else printing.quoted(each.target) for each in subjects)
    return "".join(f"{left} = {as_text(each)}" for left, each in zip(sides, subjects, strict=True))


def as_gathered_latex(subjects: Sequence[Subject]) -> str:
    return "\\begin{gathered}\n" + "\\\\\n".join(map(as_latex, subjects)) + "\\end{gathered}\n"


def as_latex(subject: Subject) -> str:
    """For math mode."""
    names, comments = latex_names(subject)
    equation = f"{latex.latex_name(names[-1])} = {latex.latex(subject.output(subject.tree), names)}\n"
    return "".join(f"% {line}\n" for line in comments) + with_greek(equation)


def latex_names(subject: Subject) -> tuple[list[str], list[str]]:
    """The inputs' and the output's symbols, and comments. One that pdfLaTeX cannot set has a stand-in."""
    symbols, classes, comments = subject.symbols, subject.classes, subject.made_inputs()
    left = f"P({symbols.target.name} = {classes.positive})" if classes else symbols.target.name
    names, columns = [*symbols.names, left], [*subject.inputs, subject.output_name]
    stand_ins = (each for each in map("x{}".format, count(1)) if each not in (*names, *columns))
    for position in (*subject.features, -1):
        if not pdflatex_sets(names[position]):
            names[position] = "y" if position == -1 and "y" not in names else next(stand_ins)
        if names[position] != columns[position]:
            comments.append(f"{names[position]} stands for {columns[position]!r}.")
    return names, comments


def pdflatex_sets(text: str) -> bool:
    return bool(_PDFLATEX_SETS.fullmatch(text))


def with_greek(source: str) -> str:
    return source.translate(str.maketrans(_GREEK))


def as_dot(subject: Subject) -> str:
    numbers, lines = count(1), []

    def draw(tree: Tree, operands: list[int]) -> int:
        own = next(numbers)
        label = tree.operator.label if isinstance(tree, Call) else printing.text(tree, subject.inputs)
        label = subject.inputs[tree.column] if isinstance(tree, Variable) else label
        lines.append(f"  n{own} [label={_dot_string(label)}, {_NODE_STYLES[type(tree)]}];")
        lines.extend(f"  n{own} -> n{operand};" for operand in operands)
        return own

    root = fold(subject.output(subject.tree), draw)
    source = [
        *(f"// {line}" for line in (*subject.heading(), *subject.made_inputs())),
        "digraph formula {",
        "  ordering=out;",
        '  node [shape=box, style=filled, color="#c3cad6", fontname="Helvetica", height=0.35, width=0.4];',
        '  edge [arrowhead=none, color="#5d6879"];',
        f'  n0 [label={_dot_string(subject.output_name)}, shape=plaintext, style=""];',
        *lines,
        f"  n0 -> n{root};",
        "}\n",
    ]
    return "\n".join(source)


def _dot_string(text: str) -> str:
    """Graphviz reads escapes such as `\\N`, and HTML's entities, in a label."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return '"' + re.sub(r'["\\]', r"\\\g<0>", printable.replace("&", "&amp;")) + '"'


def as_json(subject: Subject) -> str:
    return json.dumps(_document(subject), indent=2) + "\n"


def as_json_of_several(subjects: Sequence[Subject]) -> str:
    members = list(map(_document, subjects))
    equations = {each["target"]: each["formula"] for each in members}
    return json.dumps({"format": JSON_FORMAT, "equations": equations, "members": members}, indent=2) + "\n"


def _document(subject: Subject) -> dict[str, Any]:
    model, tree, classes = subject.model, subject.output(subject.tree), subject.classes
    return {
        "format": JSON_FORMAT,
        "run": subject.run_id,
        "id": model.id,
        "target": subject.target,
        "classes": classes and {"negative": classes.negative, "positive": classes.positive},
        "formula": printing.sympy_text(tree, subject.inputs),
        "size": model.size,
        "complexity": model.complexity,
        "error": subject.error_name,
        **model.finite_errors,
        "inputs": [
            {
                "name": subject.inputs[position],
                "meaning": subject.making(feature),
                "source": feature_to_json(feature),
                **dict(zip(("min", "max"), subject.ranges.get(position, (None, None)), strict=True)),
            }
            for position, feature in subject.features.items()
        ],
        "tree": _nested(tree, subject),
        **_groups(subject),
    }


def _groups(subject: Subject) -> dict[str, Any]:
    if not (groups := subject.groups):
        return {}
    return {
        "per": groups.column,
        "groups": printing.formulas_by_group(subject.tree, subject.inputs, groups.known),
        "group_values": printing.values_by_group(subject.tree, groups.known),
    }


def _nested(tree: Tree, subject: Subject) -> dict[str, Any]:
    match tree:
        case GroupParameter():
            return {"group_parameter": tree.name}
        case Parameter(value, name):
            return {"constant": value, "fitted": True} | ({"name": name} if name else {})
        case Constant(value):
            return {"constant": value, "fitted": False}
        case Variable(column):
            return {"input": subject.inputs[column]}
        case Call(operator, operands):
            return {"operator": operator.name, "operands": [_nested(each, subject) for each in operands]}
