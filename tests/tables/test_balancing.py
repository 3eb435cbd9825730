from dataclasses import replace

import numpy as np
import pytest

from srcore.problem.balancing import balanced, balancing_weights
from srcore.problem.rows import effective_rows
from tests.made_up import dataset

RANDOM = np.random.default_rng(0)
SPARSE = np.arange(1000) < 60
X = np.where(SPARSE, RANDOM.uniform(0, 10, 1000), RANDOM.normal(2, 0.1, 1000))
Y = X**2 + RANDOM.normal(0, 0.1, 1000)


@pytest.mark.parametrize("scale", [1e-30, 1, 1e300])
def test_a_sparse_region_is_heard_over_a_crowd(scale):
    weights = balancing_weights(dataset(Y, x=X * scale, same=np.ones(1000)))
    assert weights.mean() == pytest.approx(1) and weights.max() <= 1000**0.5 / 2
    assert np.average(X > 5, weights=weights) == pytest.approx(0.5, abs=0.15) and (X > 5).mean() < 0.05


@pytest.mark.parametrize("inputs", [1, 3, 20])
def test_even_rows_stay_about_even(inputs):
    x = np.random.default_rng(1).uniform(size=(inputs, 1000))
    assert (
        effective_rows(balancing_weights(dataset(x[0], **{f"x{n}": each for n, each in enumerate(x)}))) > 850
    )


def test_an_outlier_gains_no_weight():
    x, y, (wild, far) = X.copy(), Y.copy(), np.flatnonzero(X > 6)[:2]
    y[wild], x[far] = 900, 1e6
    assert balancing_weights(dataset(Y, x=X))[[wild, far]].min() > 5
    assert balancing_weights(dataset(y, x=x))[[wild, far]].max() <= 1


def test_validation_rows_do_not_steer_and_a_column_of_weights_is_kept():
    held_out = np.arange(1000) % 5 == 0
    data = dataset(Y, held_out=held_out, x=X)
    weights = balancing_weights(data)
    moved = dataset(np.where(held_out, -5, Y), held_out=held_out, x=np.where(held_out, 30, X))
    assert np.array_equal(balancing_weights(moved)[~held_out], weights[~held_out])
    assert np.array_equal(balanced(replace(data, weights=X + 1)).weights, weights * (X + 1))
