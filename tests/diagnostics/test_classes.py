import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from srcore.diagnostics.baselines import constant_error, linear_fit
from srcore.diagnostics.classes import class_fit, outcomes_of
from srcore.diagnostics.residuals import residuals_of
from srcore.problem.cutting import best_cut
from srcore.problem.losses import Loss
from srcore.problem.objective import Objective
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula

RANDOM = np.random.default_rng(0)
LOG_ODDS = RANDOM.normal(-1, 2, 3000).round(2)
Y = (RANDOM.random(3000) < expit(LOG_ODDS)).astype(float)
WEIGHTS = RANDOM.uniform(0.2, 3, 3000)


@pytest.mark.parametrize("threshold", [0, 0.2, 0.5, 1])
def test_the_scores_are_those_of_scikit_learn(threshold):
    outcomes, called = outcomes_of(LOG_ODDS, Y, WEIGHTS), expit(LOG_ODDS) > threshold
    matrix = metrics.confusion_matrix(Y, called, sample_weight=WEIGHTS / WEIGHTS.mean())
    confusion = outcomes.confusion(threshold)
    assert list(vars(confusion).values()) == pytest.approx(matrix.ravel(), abs=1e-9)
    assert confusion.f1 == pytest.approx(metrics.f1_score(Y, called, sample_weight=WEIGHTS))
    assert outcomes.auc == pytest.approx(metrics.roc_auc_score(Y, LOG_ODDS, sample_weight=WEIGHTS))


def test_calibration_tells_true_probabilities_from_overconfident_ones():
    def bins_that_hold(log_odds):
        bins = outcomes_of(log_odds, Y, WEIGHTS).calibration
        return ((bins.low <= bins.predicted) & (bins.predicted <= bins.high)).sum()

    assert bins_that_hold(LOG_ODDS) >= 8 and bins_that_hold(4 * LOG_ODDS) <= 5


def test_rows_of_one_class_or_without_a_value_have_no_auc():
    data = dataset(np.array([0.0, 1, 0, 1]), held_out=[False, False, True, True], x=[1, 2, 3, 4])
    fit = class_fit(np.array([-1, 1, 0, np.nan]), data)
    assert (fit.train.auc, fit.validation.auc, fit.validation.undefined) == (1, None, 1)


def test_the_baselines_are_logistic_regression_and_the_best_constant():
    x = np.array([LOG_ODDS * 1e-20, WEIGHTS + 1e6])[:, :300]
    data, standard = dataset(Y[:300], a=x[0], b=x[1]), (x.T - x.mean(axis=1)) / x.std(axis=1)
    expected = LogisticRegression(tol=1e-9).fit(standard, data.y).decision_function(standard)
    assert linear_fit(x, data, Objective(loss=Loss.LOG)) == pytest.approx(expected, abs=1e-4)
    assert constant_error(data, Objective(loss=Loss.F1)) == pytest.approx(
        1 - metrics.f1_score(data.y, data.y >= 0)
    )


def test_the_worst_rows_are_the_most_confident_mistakes():
    data = dataset(np.array([1.0, 0, 0, 1]), x=[80, 50, 60, -1])
    residuals = residuals_of(formula("x", data), data, Settings(loss=Loss.LOG))
    assert residuals.worst.tolist() == [2, 1, 3, 0] and residuals.values[3] == pytest.approx(expit(1))


@pytest.mark.parametrize("loss", [Loss.ACCURACY, Loss.F1])
def test_no_cut_beats_the_best(loss):
    log_odds, y, weights, objective = (
        LOG_ODDS[:300].round(1) + 3,
        Y[:300],
        WEIGHTS[:300],
        Objective(loss=loss),
    )
    least = min(objective.error(log_odds - cut, y, weights) for cut in [log_odds.min() - 1, *log_odds])
    assert least < objective.error(log_odds, y, weights)
    assert objective.error(log_odds - best_cut(log_odds, y, weights, loss), y, weights) == pytest.approx(
        least
    )
