import numpy as np
import pytest

from srcore.diagnostics.baselines import constant_error, linear_error
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.objective import Objective

X = np.random.default_rng(0).uniform(1, 2, (2, 200))


def dataset(x, y, weights=1.0, held_out=False):
    names = tuple(f"x{position}" for position in range(len(x)))
    return Dataset(names, "y", x, y, np.full(len(y), weights), np.full(len(y), held_out), np.arange(len(y)))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e23])
def test_the_linear_error_is_that_of_least_squares_at_any_scale(scale):
    y = X[0] * X[1]
    residual = np.linalg.lstsq(np.vstack([X, np.ones(200)]).T, y)[1][0]
    awkward = np.vstack([X[0] * 1e12, X[1] * 1e-20, X[1], np.ones(200)])
    data = dataset(awkward, y * scale)
    assert linear_error(data, Objective()) / scale == pytest.approx(np.sqrt(residual / 200))
    assert constant_error(data, Objective()) / scale == pytest.approx(y.std())


def test_held_out_and_weightless_rows_do_not_sway_the_fit():
    shifted = np.arange(200) % 2 == 0
    y = 3 * X[0] + 50 * shifted
    assert linear_error(dataset(X, y, held_out=shifted), Objective()) < 1e-12
    assert linear_error(dataset(X, y, weights=np.where(shifted, 1e-12, 1)), Objective()) < 1e-4


def test_the_fit_follows_the_loss():
    y = 3 * X[0] + 200 * (np.arange(200) == 5)
    assert linear_error(dataset(X, y), Objective(loss=Loss.ABSOLUTE)) == pytest.approx(1, rel=1e-3)
    assert linear_error(dataset(X, np.exp(X[0])), Objective(log_target=True)) < 1e-12


def test_there_is_no_linear_error_with_as_many_constants_as_rows():
    assert linear_error(dataset(X[:, :3], X[0, :3] ** 2), Objective()) is None
