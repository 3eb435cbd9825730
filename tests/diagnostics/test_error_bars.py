from dataclasses import replace

import numpy as np
import pytest

from srcore.diagnostics.error_bars import chi_squared
from srcore.expressions.tree import Parameter, Variable, call
from tests.made_up import dataset, formula

X = np.linspace(1, 5, 100)
BARS = X / 10
NOISE = np.random.default_rng(0).normal(size=100)
DATA = replace(dataset(2 * X + BARS * NOISE, held_out=np.arange(100) < 20, x=X), sigma=BARS)
LINE = call("mul", Parameter(2.0), Variable(0))


def test_it_sums_over_the_training_rows_and_each_parameter_costs_one():
    found = chi_squared(LINE, DATA)
    assert (found.value, found.freedom) == (pytest.approx(np.sum(NOISE[20:] ** 2)), 79)
    assert found.validation == pytest.approx(np.mean(NOISE[:20] ** 2))
    assert chi_squared(LINE, replace(DATA, sigma=None)) is None


@pytest.mark.parametrize(("factor", "words"), [(1, "agrees"), (0.5, "too small"), (2, "too large")])
def test_the_sentence_says_whether_the_scatter_fits_the_bars(factor, words):
    assert words in chi_squared(LINE, replace(DATA, sigma=factor * BARS)).sentence


def test_a_formula_without_a_value_or_a_row_to_spare_never_agrees():
    assert "infinite" in chi_squared(formula("log(x - 3)", DATA), DATA).sentence
    assert "says nothing" in chi_squared(LINE, DATA, parameters=80).sentence
