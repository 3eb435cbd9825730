import numpy as np
import pytest
from scipy.optimize import lsq_linear

from srcore.diagnostics.rules import Proof, standings
from srcore.expressions.operators import OPERATORS
from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.kernels import layout
from srcore.kernels.algebra.terms import join_terms
from srcore.kernels.constraints import breach
from srcore.kernels.optimiser.fitting import fit_parameters
from srcore.kernels.optimiser.obeying import obey
from srcore.kernels.translation import read_program
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.settings import Settings
from tests.searching import NAMES, dataset_of, island_of, random_trees, terms_of

ROWS = dataset_of(lambda a, b, c: a + b + c, low=-1, high=3)
AXES = np.linspace(ROWS.x.min(axis=1), ROWS.x.max(axis=1), 25).T
GRID = np.array(np.meshgrid(*AXES, indexing="ij"))


def plain_worst(tree, name):
    """On a grid: by how much a formula breaks a rule in the first input. NaN if it lacks a value."""
    values = evaluate(tree, GRID.reshape(3, -1)).reshape(GRID.shape[1:])
    with np.errstate(all="ignore"):
        sums = {"bounds": values, "increasing": np.diff(values, axis=0), "concave": -np.diff(values, 2, 0)}
        return -sums[name].min() / (1 + np.abs(values).max())


@pytest.mark.parametrize("rule", [{"bounds": "0.."}, {"increasing": ("a",)}, {"concave": ("a",)}])
def test_the_hunt_finds_every_breach_that_a_grid_shows_and_each_of_its_own_is_real(rule):
    domain, seen = ruled_domain(ROWS, Settings(**rule)), set()
    for tree in random_trees(300, operators=[each for each in OPERATORS if each.name != "pow"]):
        found, (standing,) = breach(tree, domain), standings(tree, domain)
        seen.add(standing.proof)
        if found:
            assert not found.weights @ evaluate(tree, found.points) >= 0
            assert ((GRID.min(axis=(1, 2, 3)) <= found.points.T) & (AXES[:, -1] >= found.points.T)).all()
        else:
            assert plain_worst(tree, *rule) < 1e-9
    assert seen == set(Proof)


@pytest.mark.parametrize(
    ("rule", "obeys", "breaks"),
    [
        ({"odd": ("a",)}, "a*exp(-a**2)*b", "a + 1e-6"),
        ({"even": ("a",)}, "cos(a) + b", "(a - 1e-6)**2"),
        ({"symmetric": ("a", "b", "c")}, "a*b*c + a + b + c", "a + b + 1.001*c"),
        ({"through": ("a=0,b=1:2",)}, "2*b + a*c", "2*b + 0.001*c"),
        ({"through": ("a=inf:5",)}, "5*a/(a + 2)", "5 + 1e-9*a"),
        ({"through": ("a=-inf:0",)}, "exp(a)", "exp(-a)"),
        ({"rule": ("decreasing a where a=..0",)}, "a**2", "(a + 0.01)**2"),
        ({"rule": ("35..60 where a=40..50,b=1",)}, "a*b", "a*b + c**3"),
        ({"domain": ("a=-1..10",)}, "sqrt(10 - a)", "1/(a - 7.3)"),
        ({"domain": ("a=0..3", "b=0..3")}, "a*b/(a + b)", "log(a)"),
        ({"domain": ("a=0..3", "b=0..3"), "increasing": ("a", "b")}, "a*b/(a + b)", "b - (a - 2.9999)**2"),
        ({"increasing": ("a",)}, "a + step(a - 1)", "a - 0.1*step(a - 1)"),
        ({"increasing": ("a",)}, "a/(a + 2)", "a + 1e-5/((a - b)**2 + 1e-5)"),
    ],
)
def test_each_kind_of_rule_tells_a_formula_that_obeys_from_one_that_nearly_does(rule, obeys, breaks):
    domain = ruled_domain(ROWS, Settings(**rule))
    assert not breach(parse(obeys, NAMES), domain)
    assert breach(parse(breaks, NAMES), domain)


def fitted_under(dataset, formula, **rules):
    island = island_of(dataset, **rules)
    state, terms = island.state, terms_of(island, formula)
    error = fit_parameters(state, terms, island.data, layout.WORKING, True, 20, 1e-9)
    assert obey(state, terms, island.data, layout.WORKING, True, error) < np.inf
    join_terms(state["rules"], terms, state["child"])
    return read_program(state["child"])


def test_weights_under_rules_are_those_of_bounded_least_squares():
    dataset = dataset_of(lambda a, b, c: a - 0.3 * b + 0.2 * c * a, noise=0.1)
    tree = fitted_under(dataset, "2*a + 2*b + 2*c + 2", increasing=("a", "b"), decreasing=("c",))
    design = np.column_stack([*dataset.x, np.ones(200)])
    best = lsq_linear(design, dataset.y, ([0, 0, -np.inf, -np.inf], [np.inf, np.inf, 0, np.inf])).x
    assert evaluate(tree, dataset.x) == pytest.approx(design @ best, abs=0.05)


def test_an_inner_parameter_moves_to_meet_a_symmetry_and_the_term_survives():
    dataset = dataset_of(lambda a, b, c: 3 * np.tanh(a - 0.05), low=-2, high=2)
    tree = fitted_under(dataset, "2*tanh(a + 0.2) + 0.3", odd=("a",))
    assert evaluate(tree, dataset.x) == pytest.approx(3 * np.tanh(dataset.x[0]), abs=0.05)
    assert evaluate(tree, dataset.x) == pytest.approx(-evaluate(tree, -dataset.x), abs=1e-8)
