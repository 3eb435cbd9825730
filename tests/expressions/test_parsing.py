import math
import random

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.operators import OPERATORS
from srcore.expressions.parsing import DEEPEST_FORMULA, LONGEST_FORMULA, FormulaError, parse
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Call, Literal, Variable, call, evaluate

AWKWARD_NAMES = [
    *(
        "N",
        "E",
        "pi",
        "lambda",
        "sin",
        "exec",
        "e5",
        "Post Hour",
        "yield %",
        "T [°C]",
        "a/b",
        "Größe",
        "温度",
    ),
    *("2020", "<b>x</b>", "a_b^c", "=1+1", "a`b", "two\nlines", "N·m", "m²", "लंबाई"),
]


def value(formula, **columns):
    return evaluate(parse(formula, list(columns)), np.array([[float(v)] for v in columns.values()]))[0]


def random_tree(rng, columns, depth):
    if depth == 0 or rng.random() < 0.15:
        if rng.random() < 0.6:
            return Variable(rng.randrange(columns))
        return Literal(rng.choice([1, 2, 3, -1, -2, 0.5, 1.7e23, -1e-30, rng.uniform(-3, 3)]))
    operator = rng.choice(OPERATORS)
    return Call(operator, tuple(random_tree(rng, columns, depth - 1) for _ in range(operator.arity)))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2*x", 7),
        ("10 - x - 2", 5),
        ("36/x/2", 6),
        ("-x^2", -9),
        ("-2**2", -4),
        ("2^x^2", 512),
        ("x**-1", 1 / 3),
        ("2*-x", -6),
        ("1.5e2 + .5 + 2.", 152.5),
        ("2·x² − 6÷x", 16),
        ("√(x + 1)", 2),
        ("cos(pi)", -1),
        ("ln(exp(x)) + log10(1000)", 6),
        ("Max(1, x, 2) + min(x, 0)", 3),
        ("real_root(-8, 3) + Abs(-x)", 1),
    ],
)
def test_ordinary_notation_has_its_ordinary_meaning(formula, expected):
    assert value(formula, x=3) == pytest.approx(expected)


@pytest.mark.parametrize("operator", OPERATORS, ids=repr)
def test_every_operator_can_be_called_by_name(operator):
    formula = f"{operator.name}({', '.join('ab'[: operator.arity])})"
    assert parse(formula, ["a", "b"]) == Call(operator, (Variable(0), Variable(1))[: operator.arity])


def test_columns_win_over_pi_and_do_not_hide_functions():
    assert value("pi + sin(sin)", pi=10, sin=2) == pytest.approx(10 + math.sin(2))


def test_what_is_printed_reads_back_with_the_same_values():
    rng = random.Random(1)
    x = np.random.default_rng(1).uniform(-1, 2, (len(AWKWARD_NAMES), 20))
    for _ in range(500):
        tree = random_tree(rng, len(AWKWARD_NAMES), 4)
        printed = text(tree, AWKWARD_NAMES)
        again = evaluate(parse(printed, AWKWARD_NAMES), x)
        np.testing.assert_allclose(again, evaluate(tree, x), rtol=1e-9, atol=1e-12, err_msg=printed)


def test_the_short_form_on_screen_reads_back():
    tree = call("sub", call("mul", Literal(2.5), call("square", Variable(0))), call("sqrt", Variable(1)))
    assert value(short_text(tree, ["a", "b"]), a=2, b=9) == 7


@pytest.mark.parametrize(
    ("formula", "position", "says"),
    [
        ("x + * 2", 4, "should come here"),
        ("x +", 3, "value is missing"),
        ("(x + 1", 6, "closing bracket"),
        ("x + 1)", 5, "closes nothing"),
        ("2 x", 2, "operator such as"),
        ("1,5*x", 1, "not 1,5"),
        ("x + `speed", 4, "never closed"),
        ("x + Sped", 4, "Did you mean `speed`"),
        ("x + foo(x)", 4, "no function called 'foo'"),
        ("x(2)", 0, "column, not a function"),
        ("sin(x, x)", 0, "takes one value"),
        ("real_root(x, 5)", 0, "cube root"),
        ("Heaviside(x, 0.5)", 0, "Or write step"),
        ("x*1e999", 2, "too large"),
        ("__import__('os')", 11, "no meaning"),
    ],
)
def test_errors_point_at_the_place(formula, position, says):
    with pytest.raises(FormulaError, match=says) as raised:
        parse(formula, ["x", "speed"])
    assert raised.value.position == position
    assert f"{formula[:position]}▸{formula[position:]}" in str(raised.value)


def test_other_names_can_be_given_a_meaning():
    starts = {"a": 2.0, "b": 5.0}
    tree = parse("a*x + b", ["x"], lambda name: Literal(starts[name]))
    assert tree == call("add", call("mul", Literal(2), Variable(0)), Literal(5))


@pytest.mark.parametrize(
    "formula",
    ["x" + " " * LONGEST_FORMULA, "-" * 5000 + "x", "x" + "+x" * 3000, f"max({'x,' * 3000}x)"],
    ids=["long", "signs", "sum", "max"],
)
def test_a_formula_past_a_limit_is_refused(formula):
    with pytest.raises(UserError, match="up to"):
        parse(formula, ["x"])


def test_a_formula_at_the_depth_limit_evaluates():
    assert value("+".join("x" * DEEPEST_FORMULA), x=1) == DEEPEST_FORMULA
