import numpy as np
import pytest

from srcore.diagnostics.prediction_band import band_of
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula


def draw(random, rows):
    """Noise that grows with the target."""
    x = random.uniform(1, 10, rows)
    return x, 3 * x * np.exp(random.normal(0, 0.1, rows))


def covered(band, x, y):
    low, high = band.around(3 * x)
    return (low <= y) & (y <= high)


@pytest.mark.parametrize("settings", [Settings(), Settings(log_target=True), Settings(loss=Loss.RELATIVE)])
def test_nine_new_rows_in_ten_are_covered_at_both_ends_of_the_range(settings):
    random = np.random.default_rng(0)
    x, y = draw(random, 4000)
    data = dataset(y, held_out=np.arange(4000) % 2 == 0, x=x)
    band = band_of(formula("3*x", data), data, settings)
    x, y = draw(random, 20_000)
    inside = covered(band, x, y)
    assert [band.checked, inside[x < 4].mean(), inside[x > 7].mean()] == pytest.approx([0.9] * 3, abs=0.03)


@pytest.mark.parametrize(("held_out", "checked"), [(25, True), (5, False), (0, False)])
def test_small_tables_are_covered_on_average_and_say_whether_that_was_checked(held_out, checked):
    random, shares = np.random.default_rng(1), []
    for _ in range(100):
        x, y = draw(random, 40)
        data = dataset(y, held_out=np.arange(40) < held_out, x=x)
        band = band_of(formula("3*x", data), data, Settings(log_target=True))
        assert (band.checked is not None) == checked
        shares.append(covered(band, *draw(random, 500)).mean())
    assert 0.88 < np.mean(shares) < 0.95


def test_the_width_comes_from_the_held_out_rows_that_weigh():
    x = np.linspace(1, 2, 400)
    held_out, ignored = np.arange(400) % 2 == 0, np.arange(400) % 4 == 0
    data = dataset(3 * x + held_out + 50 * ignored, np.where(ignored, 1e-6, 1), held_out, x=x)
    assert np.ravel(band_of(formula("3*x", data), data, Settings()).around(np.array([5.0]))) == pytest.approx(
        [4, 6]
    )


def test_drift_shows_in_the_check():
    x = np.linspace(1, 2, 400)
    data = dataset(x + np.maximum(x - 1.5, 0), held_out=x > 1.5, x=x)
    assert band_of(formula("x", data), data, Settings()).checked == pytest.approx(0.5, abs=0.02)


def test_a_constant_for_every_row_leaves_no_interval():
    data = dataset(np.array([1.0, 3.0]), x=[0, 1])
    assert band_of(formula("2*x + 1", data), data, Settings()).width == np.inf


def test_the_interval_of_a_quantile_lies_where_the_rows_do():
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 4000)
    data = dataset(x + random.normal(size=4000), held_out=np.arange(4000) % 2 == 0, x=x)
    band = band_of(formula("x + 2.33", data), data, Settings(loss=Loss.QUANTILE, quantile=0.99))
    assert np.ravel(band.around(np.array([2.83]))) == pytest.approx([0.5 - 1.645, 0.5 + 1.645], abs=0.3)
