import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import expit
from scipy.stats import t

from srcore.diagnostics.baselines import linear_error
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
