import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.tree import columns_used, evaluate
from srcore.fitting.cma import least_by_cma
from srcore.problem.settings import OwnLossSettings, Settings
from srcore.selection.picks import choose
from tests.made_up import CLASS_LOSSES, tree_error
from tests.searching import classes_of, dataset_of, rounds_of, rounds_under

NUMBERS = dataset_of(lambda a, b, c: np.exp(a) * b, noise=0.3)
CLASSES = classes_of(lambda a, b, c: 4 * (a * b - 4), rows=400)


@pytest.mark.parametrize("loss", ["huber", "quantile", "worst", "log", "accuracy", "f1", "auc"])
def test_the_front_shows_each_formulas_own_error_and_no_guess_lies_below_it(loss):
    dataset, settings = CLASSES if loss in CLASS_LOSSES else NUMBERS, {"loss": loss, "huber_threshold": 0.3}
    rounds = rounds_of(dataset, 900, **settings)
    front = rounds[-1].front
    for model in front:
        expected = tree_error(model.tree, dataset, ~dataset.held_out, Settings(**settings))
        assert model.train_error == pytest.approx(expected, rel=1e-9)
    assert front[-1].train_error < 0.4 * front[0].train_error
    guesses = np.concatenate([round.batches[0].guesses for round in rounds])
    assert len(guesses) == 900
    assert (Origin.POLISHING in guesses["origin"]) == (loss in ("worst", "accuracy", "f1", "auc"))
    for model in front:
        simpler = guesses[guesses["complexity"] <= model.complexity]
        assert np.nanmin(simpler["log_error"]) == pytest.approx(np.log10(model.train_error), abs=1e-4)


def test_the_log_odds_of_the_law_are_recommended():
    front = rounds_of(CLASSES, 5000, loss="log")[-1].front
    chosen = choose(front, CLASSES, Settings(loss="log")).recommended
    assert columns_used(chosen.tree) == [0, 1]
    assert chosen.size <= 7 < front[-1].size


def test_polishing_finds_the_line_of_least_worst_error():
    x = np.linspace(0, 1, 101)

    def worst(line):
        return np.abs(line[0] * x + line[1] - x**2).max()

    jacobian, best = np.array([x, np.ones(101)]) / 0.01, np.array([1, -0.125])
    assert worst(least_by_cma(worst, np.array([1.01, -0.167]), jacobian, 320, 1)) < 0.1251
    assert least_by_cma(worst, best, jacobian, 320, 1) is best


def test_a_users_function_judges_the_front():
    def overshoot(observed, predicted):
        return np.mean(np.where(predicted > observed, 20, 1) * np.abs(predicted - observed))

    model = rounds_under(NUMBERS, OwnLossSettings(guesses=900, workers=1, seed=1, function=overshoot))[
        -1
    ].front[-1]
    assert model.train_error == pytest.approx(overshoot(NUMBERS.y, evaluate(model.tree, NUMBERS.x)))


def test_what_a_users_function_gets_wrong_reaches_the_user():
    def negative_when_close(observed, predicted):
        return np.abs(predicted - observed).mean() - 3

    with pytest.raises(UserError, match="never be negative"):
        rounds_under(NUMBERS, OwnLossSettings(guesses=900, workers=1, seed=1, function=negative_when_close))
