from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from srcore.expressions.parsing import parse
from srcore.expressions.tree import Parameter, with_constants
from srcore.selection.noise import (
    growing_noise,
    is_noise_relative,
    length_of_residuals,
    residuals_once_refitted,
    sample_of,
)
from tests.searching import NAMES, dataset_of

CLEAN = dataset_of(lambda a, b, c: b * np.exp(a))


def noisy(spread, seed, unit=1.0):
    return replace(CLEAN, y=unit * (CLEAN.y + spread * np.random.default_rng(seed).standard_normal(200)))


def test_the_length_of_misses_is_their_normal_likelihood_less_a_constant():
    misses = np.random.default_rng(0).laplace(size=50)
    plain = -norm.logpdf(misses, scale=np.sqrt(np.mean(misses**2))).sum()
    assert length_of_residuals(misses) == pytest.approx(plain - 50 * norm.entropy())
    assert length_of_residuals(np.append(misses, np.nan)) == np.inf


@pytest.mark.parametrize("seed", range(10))
def test_even_noise_is_left_as_it_is(seed):
    assert growing_noise(CLEAN.y, noisy(0.3, seed)) is None
    assert not is_noise_relative(CLEAN.y, noisy(0.3, seed))


@pytest.mark.parametrize("unit", [1e-200, -1.0, 1e200])
def test_noise_in_per_cent_is_evened_out_in_any_unit(unit):
    dataset = noisy(0.02 * CLEAN.y, 0, unit)
    evened = growing_noise(unit * CLEAN.y, dataset) * CLEAN.y
    assert evened.max() < 1.5 * evened.min()
    assert is_noise_relative(unit * CLEAN.y, dataset)


def test_weights_that_already_even_the_noise_out_are_not_applied_twice():
    dataset = replace(noisy(0.02 * CLEAN.y, 0), weights=CLEAN.y**-2)
    assert growing_noise(CLEAN.y, dataset) is None and not is_noise_relative(CLEAN.y, dataset)


def test_one_step_refits_a_linear_formula_as_weighted_least_squares_would():
    a, scale = CLEAN.x[0], 1 / CLEAN.y
    plain = (CLEAN.y - np.polyval(np.polyfit(a, CLEAN.y, 1, w=scale), a)) * scale
    np.testing.assert_allclose(
        residuals_once_refitted(with_constants(parse("1.3*a + 0.7", NAMES), Parameter), CLEAN, scale), plain
    )
    np.testing.assert_allclose(residuals_once_refitted(parse("2*a", NAMES), CLEAN, scale), 1 - 2 * a * scale)


def test_a_large_table_is_sampled_in_whole_rows():
    sample = sample_of(dataset_of(lambda a, b, c: a * b, rows=30_000))
    assert len(set(sample.row_numbers)) == 20_000 and (sample.y == sample.x[0] * sample.x[1]).all()


def test_growth_too_slight_to_matter_is_ignored_however_many_rows_show_it():
    clean = dataset_of(lambda a, b, c: 3 + a, rows=20_000)
    dataset = replace(clean, y=clean.y * np.random.default_rng(0).normal(1, 0.02, 20_000))
    assert growing_noise(clean.y, dataset) is None and not is_noise_relative(clean.y, dataset)
