import numpy as np
import pytest

from srcore.diagnostics.comparison import boosted_scores, constant_scores, linear_scores
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from tests.made_up import dataset

X = np.random.default_rng(0).uniform(-1, 1, 600)
HELD_OUT = np.arange(600) < 150


def test_the_mean_and_the_line_are_fitted_on_training_rows_and_scored_on_both():
    y = np.exp(X) + HELD_OUT
    data = dataset(y, held_out=HELD_OUT, x=X)
    for scores, degree in ((constant_scores, 0), (linear_scores, 1)):
        squares = (np.polyval(np.polyfit(X[150:], y[150:], degree), X) - y) ** 2
        found = scores(data, Settings())
        assert [found.train_error, found.validation_error] == pytest.approx(
            np.sqrt([squares[150:].mean(), squares[:150].mean()])
        )
        assert found.r2 == pytest.approx(1 - squares[:150].mean() / y[:150].var())


@pytest.mark.parametrize("settings", [Settings(), Settings(loss=Loss.RELATIVE), Settings(log_target=True)])
def test_the_trees_learn_a_bend_at_any_scale_and_heed_weights(settings):
    ignored = np.arange(600) % 3 == 0
    data = dataset((1 + X**2 + ignored) * 1e-30, np.where(ignored, 1e-6, 1), HELD_OUT, x=X)
    assert (
        boosted_scores(data, settings).validation_error < linear_scores(data, settings).validation_error / 5
    )


def test_the_trees_never_see_the_held_out_rows():
    found = boosted_scores(dataset(X + 10 * HELD_OUT, held_out=HELD_OUT, x=X), Settings())
    assert found.train_error < 0.05 and found.validation_error == pytest.approx(10, abs=0.05)


def test_too_few_rows_give_no_fit():
    data = dataset(X[:2], x=X[:2])
    assert linear_scores(data, Settings()) is boosted_scores(data, Settings()) is None
