import functools
import json
from xml.etree import ElementTree

import pytest
import sympy

from srcore.exports.formats import FORMATS
from srcore.expressions.operators import OPERATORS
from srcore.expressions.outputs import median
from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, Literal, Parameter, Variable, call, size
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.features import Elapsed, Formula, Indicator, Number
from srcore.tables.table import Kind, Spelling
from tests.exports.running import execute, program


@pytest.fixture
def odd_subject(subject_for, odd_names):
    terms = [Call(each, (Variable(0), Parameter(-1.25e-30))[: each.arity]) for each in OPERATORS]
    terms += map(Variable, range(len(odd_names)))
    return subject_for(functools.reduce(functools.partial(call, "add"), terms), odd_names, target='%\n"}')


def test_latex_compiles_whatever_the_names(odd_subject, tmp_path):
    equation = FORMATS["latex"].write(odd_subject)
    assert "stands for '温度'." in equation and r"\text{Größe}" in equation
    frame = "\\documentclass{article}\\usepackage{amsmath}\\begin{document}\\[\n%s\\]\n%s\\end{document}"
    (tmp_path / "formula.tex").write_text(
        frame % (equation, FORMATS["paper"].write(odd_subject)), encoding="utf-8"
    )
    execute(tmp_path, program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "formula.tex")


def test_dot_draws_names_as_written(odd_subject, odd_names, tmp_path):
    (tmp_path / "tree.dot").write_text(FORMATS["dot"].write(odd_subject), encoding="utf-8")
    drawing = ElementTree.fromstring(execute(tmp_path, program("dot"), "-Tsvg", "tree.dot"))
    labels = [label.text for label in drawing.iterfind(".//{*}text")]
    assert set(filter(str.isprintable, odd_names)) | {"two lines", "-1.25e-30"} <= set(labels)


def test_text_and_json_keep_every_digit_and_name(subject_for):
    names = ["unused", 'two\n"lines"']
    tree = call("mul", Literal(0.1 + 0.2), call("sqrt", Variable(1)))
    subject = subject_for(tree, names)
    document = json.loads(FORMATS["json"].write(subject))
    assert parse(FORMATS["text"].write(subject), names) == parse(document["formula"], names) == tree
    assert document["tree"] == {
        "operator": "mul",
        "operands": [
            {"constant": 0.1 + 0.2, "fitted": False},
            {"operator": "sqrt", "operands": [{"input": names[1]}]},
        ],
    }
    assert [each["name"] for each in document["inputs"]] == names[1:]


@pytest.mark.parametrize("format", ["text", "latex", "dot", "json"])
def test_formats_that_do_not_compute_say_how_inputs_are_made(format, subject_for):
    ratio = Formula(call("div", Variable(0), Variable(1)), (Number("share"), Elapsed("day", 86400, "days")))
    kinds = {"site": Spelling(Kind.CATEGORY), "day": Spelling(Kind.DATE)}
    features = (Indicator("site", "b", ("a", "b")), Elapsed("day", 0, "years"), ratio)
    encoding = Encoding(features, kinds | {"share": Spelling(Kind.NUMBER, unit="fraction")})
    written = FORMATS[format].write(subject_for("p*q*r", ["p", "q", "r"], encoding))
    assert "1 where column 'site' is 'b', 0 where it is 'a', and otherwise without a value" in written
    assert "column 'day' in years since 1970-01-01 UTC (a year is 365.25 days)" in written
    assert (
        "'u1/u2', where u1 is [column 'share' as a fraction (12% is 0.12)] and u2 is [column 'day' in days"
        in written
    )


def test_documents_give_the_probability_of_an_ensemble(subject_for):
    tree = median([parse(each, ["a"]) for each in ("a", "2*a", "a + 1")])
    subject = subject_for(tree, ["a"], classes=Classes("sound", "failed"))
    formula, purpose = FORMATS["text"].write(subject).splitlines()
    assert formula == "1/(1 + exp(-median(a, 2*a, a + 1)))" and "probability that 'y' is 'failed'" in purpose
    assert FORMATS["latex"].write(subject).startswith(r"\text{P(y = failed)} = \frac{1}{1 + ")
    assert r"{median}\left(a, 2 \cdot a, a + 1\right)" in FORMATS["latex"].write(subject)
    assert FORMATS["dot"].write(subject).count("->") == size(tree) + 5
    document = json.loads(FORMATS["json"].write(subject))
    assert (document["formula"], document["classes"]["positive"]) == (formula, "failed")


def test_sympy_and_edit_read_every_plain_name_as_its_column(subject_for):
    names = [
        "E",
        "I",
        "N",
        "S",
        "O",
        "Q",
        "pi",
        "gamma",
        "lambda",
        "None",
        "sin",
        "sum",
        "Symbol",
        "N·m",
        "µ",
    ]
    for name in [*names, "load"]:
        tree = call("mul", Variable(0), call("sin", Variable(1)))
        subject = subject_for(tree, [name, "x"])
        for formula in FORMATS["text"].write(subject), json.loads(FORMATS["json"].write(subject))["formula"]:
            assert sympy.sympify(formula) == sympy.Symbol(name) * sympy.sin(sympy.Symbol("x"))
            assert parse(formula, [name, "x"]) == tree
    assert formula == "load*sin(x)"
