import random

import numpy as np
import pytest
import sympy

from srcore.expressions.latex import latex
from srcore.expressions.operators import OPERATORS, Operator
from srcore.expressions.printing import quoted, short_number, short_text, sympy_text, text
from srcore.expressions.tokens import from_tokens
from srcore.expressions.tree import Call, Literal, Variable, evaluate, nodes

NAMES = ("a", "b", "c")
a, b, c = [0], [1], [2]


def random_tree(rng, height):
    if height == 0 or rng.random() < 0.15:
        return Variable(rng.randrange(3)) if rng.random() < 0.6 else Literal(rng.uniform(-3, 3))
    operator = rng.choice(OPERATORS + OPERATORS[:4] * 3)
    return Call(operator, tuple(random_tree(rng, height - 1) for _ in range(operator.arity)))


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([a, -2.0, b, "mul", "add"], "a - 2*b"),
        ([a, -2.0, b, "mul", "sub"], "a + 2*b"),
        ([a, b, c, "add", "sub"], "a - (b + c)"),
        ([a, b, c, "sub", "add"], "a + b - c"),
        ([a, b, c, "mul", "div"], "a/(b*c)"),
        ([365.25, a, a, "sqrt", "mul", "mul"], "365.25*a*sqrt(a)"),
        ([a, "neg", "square"], "(-a)**2"),
        ([a, "square", "neg"], "-a**2"),
        ([a, "square", "cube"], "(a**2)**3"),
        ([a, -0.5, "pow"], "a**(-0.5)"),
        ([a, b, "mul", "inverse"], "1/(a*b)"),
        ([a, 1.7e23, "mul"], "1.7e23*a"),
        ([0.1 + 0.2], "0.30000000000000004"),
    ],
)
def test_text_has_only_the_signs_and_brackets_it_needs(tokens, expected):
    assert text(from_tokens(tokens), NAMES) == expected


def test_sympy_reads_the_text_of_random_trees_and_gets_the_same_numbers():
    rng, checked = random.Random(1), 0
    x = np.array([[0.37], [1.9], [0.81]])
    values = {name: sympy.Float(x[column, 0]) for column, name in enumerate(NAMES)}
    for _ in range(400):
        tree = random_tree(rng, 4)
        if all(1e-6 < abs(evaluate(node, x)[0]) < 1e4 for node in nodes(tree)):
            value = float(sympy.parse_expr(text(tree, NAMES), values))
            assert value == pytest.approx(evaluate(tree, x)[0], rel=1e-7), text(tree, NAMES)
            checked += 1
    assert checked > 150


def test_names_that_are_not_identifiers_are_quoted():
    names = ["Größe", "sin", "Post Hour", "2020", "a`b"]
    assert [quoted(name) for name in names] == ["Größe", "sin", "`Post Hour`", "`2020`", "`a``b`"]


def test_short_text_rounds_and_reads_like_print():
    tree = from_tokens([0.00213456, a, "square", "mul", b, "abs", "div", -1234567.8, "add"])
    assert short_text(tree, NAMES) == "0.002135·a²/abs(b) − 1.235e6"
    assert short_text(tree, NAMES, digits=8) == "0.00213456·a²/abs(b) − 1234567.8"
    assert [short_number(value, 3) for value in (-0.000012345, 12345.6, 2.0)] == ["−1.23e-5", "12300", "2"]


def test_latex_sets_fractions_powers_and_roots():
    tree = from_tokens([-2.5e-7, a, b, "add", "square", "mul", c, "sqrt", "div"])
    assert latex(tree, NAMES) == r"-\frac{2.5 \times 10^{-7} \cdot \left(a + b\right)^{2}}{\sqrt{c}}"
    assert latex(from_tokens([a, "inverse", "cube"]), NAMES) == r"\left(\frac{1}{a}\right)^{3}"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gamma", r"\text{gamma}"),
        ("a_b^c", r"\text{a\_b\textasciicircum{}c}"),
        ("$x$ %{y}", r"\text{\$x\$ \%\{y\}}"),
        ("\\input\n\nx", r"\text{\textbackslash{}input x}"),
    ],
)
def test_a_name_stays_text_in_latex(name, expected):
    assert latex(Variable(0), [name]) == expected


def test_a_new_operator_prints_from_its_row_in_the_table():
    hypot = Operator("hypot", 2, None, None, "Hypot({0}, {1})", "hypot")
    tree = Call(hypot, (Variable(0), Literal(-2.0)))
    assert text(tree, NAMES) == "Hypot(a, -2)"
    assert short_text(tree, NAMES) == "hypot(a, −2)"
    assert latex(tree, NAMES) == r"\operatorname{hypot}\left(a, -2\right)"


def test_every_name_that_sympy_has_is_written_as_a_symbol():
    names = [*sympy.__all__, "speed", "x"]
    plain = [name for name in names if sympy_text(Variable(0), [name]) == name]
    assert plain == ["speed", "x"]
