import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, QuantileRegressor

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.kernels.evolution.confirmation import score_in_full
from srcore.problem.losses import probability
from srcore.problem.settings import Settings
from tests.made_up import CLASS_LOSSES
from tests.searching import NAMES, classes_of, dataset_of, fitted, island_of, program_of

NUMBERS = dataset_of(lambda a, b, c: a * b, rows=700, noise=0.5)
CLASSES = classes_of(lambda a, b, c: 2 * (a - b), rows=700)
NUMBERS.y[:] = np.abs(NUMBERS.y)
NUMBERS.weights[:] = CLASSES.weights[:] = np.linspace(0.2, 1, 700)


def plain_huber(y, predicted, sample_weight):
    misses = np.abs(y - predicted)
    return np.average(np.where(misses < 0.4, misses**2, 0.8 * misses - 0.16), weights=sample_weight) ** 0.5


def plain_proportional(y, predicted, sample_weight):
    shares = (y - predicted) / (0.1 + (abs(y) + abs(predicted)) / 2)
    return np.average(shares**2, weights=sample_weight) ** 0.5


def plain_robust(y, predicted, sample_weight):
    return np.average(0.09 * np.log(1 + (y - predicted) ** 2 / 0.09), weights=sample_weight) ** 0.5


TWINS = {
    "robust": plain_robust,
    "proportional": plain_proportional,
    "squared": metrics.root_mean_squared_error,
    "absolute": metrics.mean_absolute_error,
    "relative": metrics.mean_absolute_percentage_error,
    "huber": plain_huber,
    "quantile": lambda y, predicted, **weights: metrics.mean_pinball_loss(y, predicted, alpha=0.9, **weights),
    "worst": lambda y, predicted, **weights: metrics.max_error(y, predicted),
    "log": lambda y, odds, **weights: metrics.log_loss(y, probability(odds), **weights),
    "accuracy": lambda y, odds, **weights: 1 - metrics.accuracy_score(y, odds > 0, **weights),
    "f1": lambda y, odds, **weights: 1 - metrics.f1_score(y, odds > 0, **weights),
    "auc": lambda y, odds, **weights: 1 - metrics.roc_auc_score(y, odds, **weights),
}


@pytest.mark.parametrize("loss", TWINS)
def test_the_full_score_matches_numpy_and_scikit_learn(loss):
    dataset, tree = CLASSES if loss in CLASS_LOSSES else NUMBERS, parse("max(a*c/1.3 - b, -0.5)", NAMES)
    island, predicted = (
        island_of(dataset, loss=loss, huber_threshold=0.4, outlier_scale=0.3, noise_floor=0.1),
        evaluate(tree, dataset.x),
    )
    expected = TWINS[loss](dataset.y, predicted, sample_weight=dataset.weights)
    data = island.judge.data if island.judge else island.data
    assert score_in_full(island.state, program_of(tree), data) * island.problem.unit == pytest.approx(
        expected
    )
    settings = Settings(loss=loss, huber_threshold=0.4, outlier_scale=0.3, noise_floor=0.1)
    assert settings.objective.error(predicted, dataset.y, dataset.weights) == pytest.approx(expected)


@pytest.mark.parametrize("double", [False, True])
def test_log_loss_fits_as_logistic_regression_does(double):
    plain = LogisticRegression(C=1e9, tol=1e-9).fit(CLASSES.x.T, CLASSES.y, sample_weight=CLASSES.weights)
    odds = fitted(CLASSES, "2*a + 2*b + 2*c + 2", double, loss="log")
    np.testing.assert_allclose(odds, plain.decision_function(CLASSES.x.T), atol=0.05)


def test_a_quantile_fits_as_quantile_regression_does():
    x = NUMBERS.x[:2].T
    plain = QuantileRegressor(quantile=0.9, alpha=0).fit(x, NUMBERS.y, sample_weight=NUMBERS.weights)
    ours = fitted(NUMBERS, "2*a + 2*b + 2", True, loss="quantile")
    losses = [
        TWINS["quantile"](NUMBERS.y, each, sample_weight=NUMBERS.weights) for each in (ours, plain.predict(x))
    ]
    assert losses[0] < 1.003 * losses[1]


@pytest.mark.parametrize("double", [False, True])
def test_a_proportional_loss_fits_as_a_general_minimiser_does(double):
    a, b, _ = NUMBERS.x

    def error(predicted):
        return plain_proportional(NUMBERS.y, predicted, NUMBERS.weights)

    plain = minimize(lambda k: error(k[0] * a * b ** k[1] + k[2]), [1, 1, 0], method="Nelder-Mead")
    ours = fitted(NUMBERS, "2*a*b**0.7 + 2", double, loss="proportional", noise_floor=0.1)
    assert error(ours) == pytest.approx(plain.fun, rel=1e-3)


@pytest.mark.parametrize("loss", ["absolute", "huber", "robust"])
def test_robust_losses_ignore_outliers(loss):
    dataset = dataset_of(lambda a, b, c: 3 * np.exp(0.5 * a) + 1)
    clean = dataset.y.copy()
    dataset.y[:10] += 100
    np.testing.assert_allclose(fitted(dataset, "2*exp(0.3*a) + 2", True, loss=loss), clean, atol=0.1)
