import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.prices import price
from srcore.expressions.printing import text
from srcore.expressions.tree import Parameter, Variable, call, evaluate, substituted, with_constants
from srcore.fitting.residuals import FitProblem
from srcore.fitting.solving import refined
from srcore.fitting.template import Template
from srcore.kernels.algebra.scales import centre_arguments, write_with_scales
from srcore.kernels.translation import read_program
from srcore.problem.objective import Objective
from tests.searching import NAMES, dataset_of, island_of, program_of

DATASET = dataset_of(lambda a, b, c: a, rows=60)


def price_of(formula):
    return price(parse(formula, NAMES))


@pytest.mark.parametrize(
    ("bare", "scaled"),
    [
        ("a*b", "2.5*a*b"),
        ("a + b", "2.5*a + 0.3*b"),
        ("exp(a)", "2.5*exp(0.3*a)"),
        ("log(a)", "2.5*log(a) + 7"),
        ("1/(1 + a)", "2.5/(0.3 + a)"),
        ("a**1.3 - 4", "2.5*a**1.3 - 4"),
    ],
)
def test_going_without_a_scale_saves_nothing(bare, scaled):
    assert price_of(bare) == price_of(scaled)


@pytest.mark.parametrize(
    "rising",
    [
        ("2*a", "2*a**2", "2*a**1.3", "2*a**9"),
        ("2*a**1.3*b**0.6", "2*a**1.3*(b + 3)**0.6"),
        ("2*exp(3*a)", "2*sin(3*a)"),
        ("2*sqrt(a + 3)", "2*max(a, 3) + 4", "2*sqrt((a + 3)**2) + 4"),
        ("2*log(a + 3)*sqrt(b + 3)", "2*log(sqrt(b + 3)*(a + 3) + 3)"),
    ],
)
def test_plainer_forms_are_cheaper(rising):
    prices = list(map(price_of, rising))
    assert prices == sorted(set(prices))


@pytest.mark.parametrize(
    "formula", ["a + b*c", "exp(-a*b) + c", "b*log(a)", "sqrt(a + b)/c", "max(a, b) - 1"]
)
def test_with_its_scales_a_formula_can_follow_any_change_of_units(formula):
    island, tree = island_of(DATASET), parse(formula, NAMES)
    assert write_with_scales(island.state, program_of(tree), island.state["piece"])
    whole = read_program(island.state["piece"])
    np.testing.assert_allclose(evaluate(whole, DATASET.x), evaluate(tree, DATASET.x), atol=1e-4)

    factors = {at: call("mul", Parameter(each), Variable(at)) for at, each in enumerate((1.2, 0.8, 1.5))}
    changed = dataset_of(lambda *x: 1.7 * evaluate(substituted(tree, factors), np.array(x)), rows=60)
    template = Template.of(with_constants(whole, Parameter), len(NAMES))
    problem = FitProblem.of(template, changed, Objective())
    assert problem.cost(refined(problem, template.values)) < 1e-15


@pytest.mark.parametrize(
    ("formula", "centred"),
    [
        ("sin(2*a - 4000)", "sin(2*(a - 2000))"),
        ("b*exp(100 - 2*a)", "b*exp(-2*(a - 50))"),
        ("cos(2*a + 100) + c", "cos(2*(a + 50)) + c"),
        ("sin(2*a + 1)", "sin(2*a + 1)"),
        ("2*a - 4000", "2*a - 4000"),
    ],
)
def test_an_argument_far_from_zero_is_written_about_its_centre(formula, centred):
    program = program_of(parse(formula, NAMES))
    centre_arguments(program)
    assert text(read_program(program), NAMES) == centred
