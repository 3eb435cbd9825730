import numpy as np
import pytest

from srcore.expressions.printing import text
from srcore.expressions.tree import Literal, Parameter, constants_of
from srcore.kernels.evolution.confirmation import confirm, mark_literals
from srcore.kernels.translation import read_program
from tests.searching import NAMES, dataset_of, fitted, island_of, terms_of


def plain_least_squares(dataset, columns):
    design, roots = np.array([*columns, np.ones_like(dataset.y)]).T, np.sqrt(dataset.weights)
    return design @ np.linalg.lstsq(design * roots[:, None], dataset.y * roots)[0]


@pytest.mark.parametrize("double", [False, True])
def test_weights_match_plain_least_squares(double):
    dataset = dataset_of(lambda a, b, c: a * b - np.exp(c), noise=0.5)
    dataset.weights[:] = np.linspace(0.1, 3, len(dataset.y))
    a, b, c = dataset.x
    expected = plain_least_squares(dataset, [a, a * b, 1 / c])
    np.testing.assert_allclose(
        fitted(dataset, "2*a + 2*a*b + 2/c + 2", double), expected, atol=1e-9 if double else 1e-3
    )


def test_without_fitting_only_the_scale_and_the_offset_move():
    dataset = dataset_of(lambda a, b, c: 3 * a * b + 7, noise=0.5)
    a, b, c = dataset.x
    expected = plain_least_squares(dataset, [a * b - 0.2 * np.exp(0.7 * c)])
    found = fitted(dataset, "5*a*b - exp(0.7*c) + 2", True, fit_constants=False)
    np.testing.assert_allclose(found, expected)


def test_a_term_that_repeats_another_does_no_harm():
    dataset = dataset_of(lambda a, b, c: 3 * a + 1)
    dataset.x[1], dataset.x[2] = dataset.x[0], 5.0
    np.testing.assert_allclose(fitted(dataset, "2*a + 2*b + 2*c + 2", True), dataset.y)


def test_inner_constants_converge():
    dataset = dataset_of(lambda a, b, c: 4.2 * np.exp(-0.7 * a) + 1.5 * b / (b + 0.37))
    np.testing.assert_allclose(fitted(dataset, "2*exp(-0.2*a) + 2*b/(b + 2)", True), dataset.y, rtol=1e-10)


@pytest.mark.parametrize(
    ("law", "start", "tidy"),
    [
        (lambda a, b, c: a * b / 2, "0.4*a*b + 0.1*c + 3", "a*b/2"),
        (lambda a, b, c: 8.314 * a**2 + b, "2*a**2.1 + 2*b + 2", "b + 8.314*a**2"),
        (lambda a, b, c: np.sin(np.pi * a), "2*sin(3.1*a + 0.01) + 2", "sin(3.141592653589793*a)"),
    ],
)
def test_exact_data_give_tidy_constants(law, start, tidy):
    island = island_of(dataset_of(law))
    confirm(island.state, terms_of(island, start), island.data, 0.0)
    assert text(read_program(island.state["model"]), NAMES) == tidy


@pytest.mark.parametrize(
    ("law", "start", "literals"),
    [
        (lambda a, b, c: np.pi * a + 1.2345678912 * b ** (1 / 3), "3*a + 2*b**0.3 + 2", [1 / 3, np.pi]),
        (lambda a, b, c: 0.87654321912 * a / (2 * b + 1.4321987654), "a/(3*b + 1)", []),
        (lambda a, b, c: np.exp(-(a**2) / 2) * 7.7123456789123, "2*exp(-0.4*a**2)", [-0.5]),
    ],
)
def test_a_model_tells_what_snapped_from_what_was_fitted(law, start, literals):
    island = island_of(dataset_of(law, noise=1e-7))
    terms, model = terms_of(island, start), island.state["model"]
    assert confirm(island.state, terms, island.data, 0.0) < 1e-5
    mark_literals(island.state, terms, model)
    constants = constants_of(read_program(model)).values()
    assert sorted(each.value for each in constants if isinstance(each, Literal)) == literals
    assert any(isinstance(each, Parameter) for each in constants)
