from datetime import datetime

import pytest

from srcore.exports.sheet import Sheet
from srcore.exports.subject import Subject
from srcore.expressions.origins import Origin
from srcore.expressions.parsing import parse
from srcore.expressions.tree import size
from srcore.problem.model import Model, Scores
from srcore.problem.symbols import symbols_for
from srcore.tables.encoding import Encoding
from srcore.tables.features import Number
from srcore.tables.table import Kind, Spelling


@pytest.fixture
def subject_for():
    """A tree, or a formula's text, over columns of numbers or over the inputs of an encoding."""

    def make(tree, names, encoding=None, columns=None, target="y", classes=None):
        tree = parse(tree, names) if isinstance(tree, str) else tree
        model = Model("m1", tree, Scores(size(tree), size(tree), 0.5, None), next(iter(Origin)), 0.0)
        encoding = encoding or Encoding(
            tuple(map(Number, names)), dict.fromkeys(names, Spelling(Kind.NUMBER)), classes
        )
        ranges = dict.fromkeys(range(len(names)), (0.0, 1.0))
        sheet = Sheet.in_order(columns or names)
        return Subject(
            "calm-otter",
            model,
            "RMSE",
            target,
            names,
            encoding,
            ranges,
            sheet,
            symbols_for(names, target),
            None,
        )

    return make


@pytest.fixture
def odd_names():
    return [
        *("N", "E", "I", "S", "pi", "gamma", "lambda", "sin", "exec", "exp", "np", "c", "end", "double"),
        *("NAN", "M_PI", "y0", "predict", "prediction", "min_of", "sqrt_of", "select", "TRUE", "None", "_x"),
        *("Post Hour", "Post_Hour", "yield %", "T [°C]", "a/b", "Größe", "温度", "湿度", "2020", "µ"),
        *("x2", "x1", "x10", "<b>x</b>", "$x$", "%{y}", "a_b^c", "=1+1", "{0}", "&amp;", "\\N", "long" * 80),
        *('say "hi"', "it's", "two\nlines", "cr\rlf", "tab\there", "*/ boom /*", "back\\", "what??/", "a`b"),
        *('"); DROP TABLE data; --', "coding: utf-7", "}\\end{document}", "\u2028\u202e", "if", "α", "ΔT"),
    ]  # fmt: skip


@pytest.fixture
def raw_columns():
    """Of every kind that a search can use, with an unused one first."""
    sites = ["north", "North", 'it\'s "far"', "back\\", "zwei\nZeilen", "温度??/", "=1+1"]
    return {
        "unused": [float(row * row % 5) for row in range(14)],
        "site": [sites[row % 7] for row in range(14)],
        "gear": [3 + row % 3 for row in range(14)],
        "open": [row % 2 == 0 for row in range(14)],
        "start": [datetime(2019, 1 + row % 12, 2 + row, row, 30, row) for row in range(14)],
        "end": [datetime(2020 + row, 3, 1 + row) for row in range(14)],
        "mass": [1.5 + row * 7 % 11 for row in range(14)],
        "y": [float(row * 5 % 13) for row in range(14)],
    }
