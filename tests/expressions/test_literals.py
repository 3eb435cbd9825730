import json
import math

import pytest
import sympy

from srcore.expressions.latex import latex
from srcore.expressions.layout import exact_form
from srcore.expressions.literals import SIMPLE_NUMBERS, code_length
from srcore.expressions.printing import short_text, text
from srcore.expressions.symbolic import to_sympy
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import Literal, Parameter, Variable, call, total

X = Variable(0)


def test_kinds_names_and_bounds_survive_json():
    tree = total([Literal(1.2345678901), Parameter(2.0), Parameter(0.5, "k", (0, math.inf)), X])
    assert from_tokens(json.loads(json.dumps(to_tokens(tree)))) == tree


def test_a_number_stored_without_its_kind_is_a_literal_if_it_is_simple():
    assert from_tokens([0.1, math.pi, "add", 1 / 3, "add"]) == call(
        "add", call("add", Literal(0.1), Literal(math.pi)), Literal(1 / 3)
    )
    assert from_tokens([3.17291234567]) == Parameter(3.17291234567)


def test_every_simple_number_is_written_as_what_it_is():
    for simple in SIMPLE_NUMBERS:
        assert float(to_sympy(Literal(-simple.value), [])) == pytest.approx(-simple.value, rel=1e-14)
        assert exact_form(Parameter(simple.value)) is None


def test_people_read_pi_and_thirds_and_programs_get_digits():
    tree = call("mul", Literal(2 * math.pi), call("pow", X, Literal(-1 / 3)))
    assert short_text(tree, ["x"]) == "2·π·x^(−1/3)"
    assert latex(tree, ["x"]) == r"2 \cdot \pi \cdot x^{-\frac{1}{3}}"
    assert to_sympy(tree, ["x"]) == 2 * sympy.pi / sympy.cbrt(sympy.Symbol("x"))
    assert text(tree, ["x"]) == "6.283185307179586*x**(-0.3333333333333333)"
    assert short_text(call("div", X, Literal(2 * math.pi)), ["x"]) == "x/(2·π)"
    assert short_text(tree, ["π"]).startswith("6.283·π")


def test_simpler_literals_are_shorter():
    lengths = [*map(code_length, (0.5, 1, 2, math.pi * 2 / 3, 9.81, 1.2345678901))]
    assert lengths == sorted(set(lengths))
