import numpy as np
import pytest

from srcore.expressions.derivatives import derivative
from srcore.expressions.operators import OPERATORS
from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.tree import Call, evaluate, nodes
from tests.made_up import random_formula

NAMES = ("x", "z")


@pytest.mark.parametrize(
    ("formula", "slope"),
    [
        ("3*x + z", "3"),
        ("z", "0"),
        ("x*x", "2*x"),
        ("z/x", "-z/x**2"),
        ("2*exp(4*x)", "8*exp(4*x)"),
        ("x^1.5", "1.5*x**0.5"),
        ("log(3*x)", "1/x"),
    ],
)
def test_derivatives_read_as_a_person_would_write_them(formula, slope):
    assert text(derivative(parse(formula, NAMES), 0), NAMES) == slope


def test_derivatives_of_random_formulas_match_differences():
    random, checked = np.random.default_rng(0), set()
    x = random.uniform(-2, 2, (2, 40))
    for _ in range(600):
        tree = random_formula(random, 4)
        steps = (np.array([[step], [0]]) for step in (1e-5, 1e-6))
        coarse, fine = (
            (evaluate(tree, x + step) - evaluate(tree, x - step)) / (2 * step[0]) for step in steps
        )
        derivatives = evaluate(derivative(tree, 0), x)
        rows = np.isclose(coarse, fine, rtol=1e-5, atol=0) & (np.abs(fine) > 1e-3) & ~np.isnan(derivatives)
        assert derivatives[rows] == pytest.approx(fine[rows], rel=1e-3), tree
        if rows.any():
            checked |= {node.operator for node in nodes(tree) if isinstance(node, Call)}
    assert checked == set(OPERATORS)
