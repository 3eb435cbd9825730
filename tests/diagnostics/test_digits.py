import numpy as np

from srcore.diagnostics.digits import digits_needed
from srcore.expressions.tokens import from_tokens
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings


def digits_of_line(offset):
    x = np.linspace(0, 1, 50)
    y = offset + 2.123456 * x + np.random.default_rng(0).normal(0, 0.01, 50)
    dataset = Dataset(("x",), "y", x[None], y, np.ones(50), np.zeros(50, bool), np.arange(1, 51))
    return digits_needed(from_tokens([2.123456, [0], "mul", offset, "add"]), dataset, Settings())


def test_four_digits_serve_an_ordinary_formula():
    assert digits_of_line(1.234567) == 4


def test_a_large_offset_keeps_the_digits_that_the_fit_hangs_on():
    assert 9 <= digits_of_line(1234567.891234) <= 10
