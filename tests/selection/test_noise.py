from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate

from srcore.problem.losses import Loss
from srcore.problem.objective import Objective
from srcore.problem.settings import Settings
from srcore.selection.noise import _with_outliers, surprisal, with_noise_model
from tests.searching import dataset_of, rounds_of

DRAWS = np.random.default_rng(5).standard_normal(120)


def table(noisy):
    dataset = dataset_of(lambda a, b, c: b * np.exp(1.5 * a), rows=120)
    return replace(dataset, y=noisy(dataset.y))


EVEN = table(lambda y: y + 2 * DRAWS)
GROWING = table(lambda y: y * (1 + 0.05 * DRAWS))
SPIKED = table(lambda y: y + DRAWS + 60 * (np.arange(120) % 30 == 7))


@pytest.mark.parametrize(
    ("dataset", "loss"),
    [(EVEN, "squared"), (GROWING, "proportional"), (SPIKED, "robust"), (table(lambda y: y), "squared")],
)
def test_the_noise_model_follows_the_data(dataset, loss):
    assert with_noise_model(Settings(), dataset).loss == loss


def test_a_zero_that_the_pilots_did_not_see_still_gets_a_floor():
    first = np.arange(120) == 0
    chosen = with_noise_model(Settings(), replace(GROWING, y=GROWING.y * ~first, held_out=first))
    assert chosen.loss == "proportional" and chosen.noise_floor > 0


def test_the_outlier_scale_is_set_by_the_noise_and_not_by_the_outliers():
    assert 1.5 < with_noise_model(Settings(), SPIKED).outlier_scale < 3.5


@pytest.mark.parametrize("told", [{"loss": "squared"}, {"log_target": True}, {"target_error": 1.0}])
def test_what_the_user_has_said_stands(told):
    assert with_noise_model(Settings(**told), GROWING).loss == Loss.SQUARED


def test_counts_that_are_often_zero_keep_their_mean():
    counts = table(lambda y: 1.0 * np.random.default_rng(1).poisson(y / 50))
    assert with_noise_model(Settings(), counts).loss == Loss.SQUARED


def test_weights_say_what_the_noise_is():
    assert with_noise_model(Settings(), replace(GROWING, weights=GROWING.y**-2)).loss == Loss.SQUARED


def test_validation_rows_play_no_part():
    assert (
        with_noise_model(Settings(), replace(SPIKED, held_out=np.arange(120) % 30 == 7)).loss == Loss.SQUARED
    )


def test_what_a_short_formula_misses_is_not_taken_for_noise():
    smooth = dataset_of(lambda a, b, c: np.exp(2 * a + b) * (2 + np.tanh(9 * np.sin(3 * a * b))), rows=500)
    assert with_noise_model(Settings(), smooth).loss == Loss.SQUARED


def test_the_proportional_likelihood_is_a_density():
    """With many other rows to set its scale, one row's share of it integrates to 1."""
    objective, others = Objective(loss=Loss.PROPORTIONAL, noise_floor=1.0), 10 + np.tile(DRAWS, 20)
    rest = surprisal(np.full(2400, 10.0), others, objective)

    def density(y):
        return np.exp(rest - surprisal(np.full(2401, 10.0), np.r_[others, y], objective))

    assert integrate.quad(density, 3, 20)[0] == pytest.approx(1, abs=0.01)


def test_misses_that_are_mostly_all_but_zero_give_an_outlier_scale_that_can_be_searched_under():
    dataset = dataset_of(lambda a, b, c: np.exp(-400 * (a - 1) ** 2))
    objective = _with_outliers(dataset.y * 1.01, dataset.y)
    assert rounds_of(dataset, guesses=500, **objective.noise_model)[-1].front
