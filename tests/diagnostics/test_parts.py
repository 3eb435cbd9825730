import numpy as np
import pytest

from srcore.diagnostics.parts import worths
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula

A, B, NOISE = np.random.default_rng(0).normal(0, 1, (3, 400))
DATA = dataset(3 * A + 5 + NOISE / 10, weights=1 + (B > 0), held_out=np.arange(400) < 100, a=A, b=B)


def rmse(predicted):
    return np.sqrt(np.average((predicted - DATA.y)[100:] ** 2, weights=DATA.weights[100:]))


def test_a_part_is_worth_the_error_without_it():
    found = worths(formula("(3*a + 5) + 0.001*sin(b)", DATA), DATA, Settings(), 1e-12)
    small, mean = 0.001 * np.sin(B), np.average(A[100:], weights=DATA.weights[100:])
    assert found[0, 0, 1].error == pytest.approx(rmse(3 * mean + 5 + small))
    assert found[0, 1].error == pytest.approx(rmse(3 * A + small))
    assert found[0, 0, 0].error == pytest.approx(rmse(A + 5 + small))
    assert found[(1,)].growth == pytest.approx(1, abs=0.01)
    assert found[(1,)].share < 0.01 < 0.99 < found[0, 0].share <= found[()].share == 1


def test_the_parts_of_a_formula_that_fails_have_no_worth():
    assert worths(formula("sqrt(a)", DATA), DATA, Settings(), 1e-12) == {}
