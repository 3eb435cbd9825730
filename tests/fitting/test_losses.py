from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import expit
from scipy.stats import t

from srcore.diagnostics.baselines import linear_error
from srcore.diagnostics.comparison import boosted_scores
from srcore.diagnostics.prediction_band import band_of
from srcore.expressions.tree import evaluate
from srcore.fitting.residuals import FitProblem
from srcore.fitting.solving import fit, refined
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty_at
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from tests.made_up import CLASS_LOSSES, dataset, tree_error

LINE, CURVE = (Template.typed(text, ["x"]) for text in ("a + b*x", "a*exp(b*x) - 2"))
NEW = [Loss.HUBER, Loss.QUANTILE, Loss.WORST, *CLASS_LOSSES]


def table(loss, seed, rows=150, weighted=True):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 2, rows)
    noisy = random.random(rows) < expit(2 * x - 2) if loss in CLASS_LOSSES else x + random.standard_t(5, rows)
    data = dataset(noisy.astype(float), random.uniform(0.1, 2, rows) ** 2 if weighted else 1.0, x=x)
    return data, Settings(loss=loss, huber_threshold=0.8, quantile=0.8)


def error_of(template, data, settings):
    return lambda values: tree_error(template.filled(values), data, ~data.held_out, settings)


@pytest.mark.parametrize("loss", NEW)
def test_a_refit_improves_a_poor_start_and_never_worsens_a_good_one(loss):
    data, settings = table(loss, 0)
    problem, error = FitProblem.of(CURVE, data, settings.objective), error_of(CURVE, data, settings)
    start = np.array([3, -0.5])
    once = refined(problem, start)
    assert error(refined(problem, once)) <= error(once) < error(start)


@pytest.mark.parametrize("loss", NEW[:4])
def test_a_fit_reaches_the_least_error_and_the_baseline_nears_it(loss):
    data, settings = table(loss, 1)
    error = error_of(LINE, data, settings)
    least = minimize(error, [0, 1], method="Nelder-Mead", tol=1e-9).fun
    if loss == Loss.WORST:
        sides = np.block([[s * np.ones((150, 1)), s * data.x.T, -np.ones((150, 1))] for s in (1, -1)])
        least = linprog([0, 0, 1], sides, np.r_[data.y, -data.y], bounds=(None, None)).fun
    assert error(fit(LINE, data, settings, {}).values) == pytest.approx(least, rel=1e-6)
    assert linear_error(data, settings.objective) == pytest.approx(least, rel=0.02)


@pytest.mark.parametrize(
    ("loss", "balanced"),
    [(Loss.HUBER, False), (Loss.LOG, True), (Loss.SQUARED, True)],
)
def test_standard_errors_match_the_scatter_of_repeated_fits(loss, balanced):
    derivatives, stderrs = [], []
    for seed in range(30):
        data, settings = table(loss, seed, 300, balanced)
        problem = FitProblem.of(LINE, data, settings.objective)
        values = refined(problem, np.array([0.0, 1]))
        derivatives.append(values[1])
        stderrs.append(uncertainty_at(problem, values, balanced).stderr[1])
    assert np.mean(stderrs) == pytest.approx(np.std(derivatives, ddof=1), rel=0.3)


def test_the_standard_error_of_a_quantile_is_the_textbooks():
    data, settings = table(Loss.QUANTILE, 0, 20_000, weighted=False)
    corner = t.ppf(0.8, 5)
    found = uncertainty_at(FitProblem.of(LINE, data, settings.objective), np.array([corner, 1])).stderr[1]
    assert found == pytest.approx(0.4 / t.pdf(corner, 5) / data.x.std() / 20_000**0.5, rel=0.15)


def nine_decades(seed, floor=0.0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 2, 300)
    clean = np.exp(10 * x)
    data = dataset(clean + 0.1 * (clean + floor) * random.normal(size=300), x=x)
    return data, Settings(loss=Loss.PROPORTIONAL, noise_floor=floor)


@pytest.mark.parametrize("floor", [0.0, 300.0])
def test_a_proportional_fit_has_the_least_error_and_honest_standard_errors(floor):
    template, (data, settings) = Template.typed("a*exp(b*x)", ["x"]), nine_decades(0, floor)
    error = error_of(template, data, settings)
    least = minimize(error, [1, 10], method="Nelder-Mead", tol=1e-9).fun
    assert error(fit(template, data, settings, {}).values) == pytest.approx(least, rel=1e-6)
    rates, stderrs = [], []
    for seed in range(30):
        problem = FitProblem.of(template, nine_decades(seed, floor)[0], settings.objective)
        values = refined(problem, np.array([1.0, 10]))
        rates.append(values[1])
        stderrs.append(uncertainty_at(problem, values).stderr[1])
    assert np.mean(stderrs) == pytest.approx(np.std(rates, ddof=1), rel=0.3)


def test_the_band_and_the_trees_follow_proportional_noise_through_every_decade():
    data, settings = nine_decades(0)
    data, tree = replace(data, held_out=np.arange(300) % 4 == 0), Template.typed("exp(10*x)", ["x"]).tree
    predicted = evaluate(tree, data.x)
    _, high = band_of(tree, data, settings).around(predicted)
    assert high / predicted == pytest.approx(1.165, abs=0.06)
    assert boosted_scores(data, settings).validation_error < 0.25


@pytest.mark.parametrize("loss", [Loss.SQUARED, Loss.PROPORTIONAL])
def test_the_place_of_a_step_is_fitted_although_it_has_no_gradient(loss):
    x, random = np.arange(1250.0, 1500), np.random.default_rng(0)
    data = dataset(5 + 2 * (x > 1317) + x / 1000 + random.normal(0, 0.1, 250), x=x)
    template, settings = Template.typed("a + b*step(x - c) + d*x", ["x"]), Settings(loss=loss)
    problem = FitProblem.of(template, data, settings.objective)
    for values in (fit(template, data, settings, {}).values, refined(problem, np.array([5, 1, 1380, 0.001]))):
        assert 1317 <= values[2] < 1318 and values[1] == pytest.approx(2, abs=0.1)
    assert np.isfinite(uncertainty_at(problem, values).stderr).tolist() == [True, True, False, True]
    assert np.isnan(uncertainty_at(problem, values).stderr[2])
