import numpy as np
import pytest

from srcore.expressions.operators import OPERATORS
from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.tree import evaluate
from srcore.kernels.algebra.simplification import simplify
from srcore.kernels.translation import read_program
from tests.searching import EVERY_OPERATOR, NAMES, dataset_of, island_of, program_of, random_trees


def simplified(island, tree):
    program = program_of(tree)
    assert simplify(island.state, program)
    return read_program(program)


@pytest.mark.parametrize(
    ("formula", "short"),
    [
        ("2*(3*a) + 1 + 4", "6*a + 5"),
        ("b*a/b + c - c", "a"),
        ("a*a*b*b", "(a*b)**2"),
        ("exp(a)*exp(b)", "exp(a + b)"),
        ("log(exp(a))", "a"),
        ("exp(0.8*log(a))", "a**0.8"),
        ("4*b/(2*a + 6)", "2*b/(a + 3)"),
        ("b*0.5*a", "a*b/2"),
        ("cos(-2*a)", "cos(2*a)"),
        ("sin(a - 6.283185307179586)", "sin(a)"),
        ("c + cos(a + b + 3.141592653589793)", "c - cos(a + b)"),
        ("sin(a + 3.14)", "sin(a + 3.14)"),
        ("3*b*sin(-2*a) + c", "c - 3*b*sin(2*a)"),
    ],
)
def test_known_forms(formula, short):
    assert text(simplified(island_of(dataset_of(lambda a, b, c: a)), parse(formula, NAMES)), NAMES) == short


@pytest.mark.parametrize("low", [0.5, -2])
@pytest.mark.parametrize("operators", [EVERY_OPERATOR, ("add", "mul", "sqrt", "inverse")])
def test_simplifying_keeps_the_value_wherever_there_is_one(low, operators):
    dataset = dataset_of(lambda a, b, c: a, low=low, high=2, rows=40)
    island = island_of(dataset, operators=operators)
    smooth = [
        operator for operator in OPERATORS if operator.default or operator.name in ("neg", "inverse", "cube")
    ]
    for tree in random_trees(1500, height=5, operators=[*smooth, *OPERATORS[:4]]):
        before, after = evaluate(tree, dataset.x), evaluate(simplified(island, tree), dataset.x)
        steady = np.isclose(before, evaluate(tree, dataset.x * (1 + 1e-12)), rtol=1e-8, atol=0) & (
            abs(before) < 1e6
        )
        if not np.isnan(after).all():
            np.testing.assert_allclose(
                after[steady], before[steady], rtol=1e-7, atol=1e-9, err_msg=text(tree, NAMES)
            )
