import numpy as np
import pytest
from scipy.optimize import curve_fit

from srcore.expressions.parsing import parse
from srcore.expressions.tree import Parameter, with_constants
from srcore.fitting.residuals import FitProblem
from srcore.fitting.solving import refined
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty, uncertainty_at
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from tests import made_up

X = np.linspace(0, 4, 60)


def test_weighted_covariance_matches_curve_fit(curve):
    sigma = 0.05 + 0.05 * X
    y = 3 * np.exp(-0.7 * X) + sigma * np.random.default_rng(0).standard_normal(len(X))
    (a, b), covariance = curve_fit(lambda x, a, b: a * np.exp(b * x), X, y, [3, -1], sigma)
    found = uncertainty(made_up.template(f"{a}*exp({b}*x)", ["x"]), curve(X, y, sigma**-2), Settings())
    assert found.root @ found.root.T == pytest.approx(covariance, rel=1e-3)
    assert found.stderr == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-3)


@pytest.mark.parametrize("loss", [Loss.SQUARED, Loss.ABSOLUTE])
def test_intervals_cover_the_truth_about_as_often_as_they_say(curve, loss):
    random, truth, template = np.random.default_rng(1), np.array([2.0, 9.0]), Template.typed("a*x + b", ["x"])
    covered = []
    for _ in range(40):
        y = (2 * X + 9) + 0.2 * random.standard_normal(len(X))
        problem = FitProblem.of(template, curve(X, y), Settings(loss=loss).objective)
        found = uncertainty_at(problem, refined(problem, truth))
        covered += [*(abs(found.values - truth) < found.margins(0.8))]
    assert 0.65 < np.mean(covered) < 0.93


def test_constants_that_stand_in_for_each_other_are_unbounded_until_one_is_fixed(curve):
    tree, dataset = (
        with_constants(parse("2*(1.5*x) + 1", ["x"]), Parameter),
        curve(X, 3 * X + 1 + np.sin(9 * X)),
    )
    assert np.isinf(uncertainty(Template.of(tree, 1), dataset, Settings()).stderr).tolist() == [
        True,
        True,
        False,
    ]
    assert np.isfinite(uncertainty(Template.of(tree, 1, held=[0]), dataset, Settings()).stderr).tolist() == [
        True,
        True,
    ]


def test_without_a_spare_row_the_errors_are_unknown(curve):
    assert np.isnan(
        uncertainty(made_up.template("2*x + 1", ["x"]), curve([0, 1], [1, 3]), Settings()).stderr
    ).all()
