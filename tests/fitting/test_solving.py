import numpy as np
import pytest
from scipy.optimize import linprog

from srcore.errors import UserError
from srcore.expressions.tree import evaluate
from srcore.fitting.solving import fit
from srcore.fitting.template import Template
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings

X = np.linspace(1, 10, 120)
NOISE = np.random.default_rng(0).standard_normal(len(X))


def fitted(formula, dataset, start=None, **settings):
    return fit(Template.typed(formula, ["x"]), dataset, Settings(**settings), start or {})


@pytest.mark.parametrize(
    ("formula", "truth", "unit"),
    [
        ("a*exp(-x/b) + c", [3e-20, 2e9, 1e-21], 1e9),
        ("a*sin(b*x + c) + d*x", [2, 7300, 1, 400], 1e-3),
        ("a/(1 + ((x - b)/c)^2) + d/(1 + ((x - e)/f)^2)", [5, 300, 30, 2, 750, 60], 100),
        ("a*x + b", [2e-200, 3e-200], 1),
        ("a*log(x - b)", [2, 0.9], 1),
        ("a*x^b/(c^b + x^b)", [1e6, 3.5, 4e-6], 1e-6),
    ],
)
def test_constants_need_no_start_on_any_scale(curve, formula, truth, unit):
    y = evaluate(Template.typed(formula, ["x"]).filled(truth), unit * X[None])
    found = fitted(formula, curve(unit * X, y))
    assert evaluate(found.tree, unit * X[None]) == pytest.approx(y, rel=0, abs=1e-8 * np.ptp(y))


def test_a_start_decides_between_equal_fits(curve):
    dataset, formula = curve(X, 2 * np.exp(-X) + 5 * np.exp(-0.1 * X)), "a*exp(-b*x) + c*exp(-d*x)"
    assert fitted(formula, dataset, {"b": 3, "d": 0.2}).values == pytest.approx([2, 1, 5, 0.1])
    assert fitted(formula, dataset, {"b": 0.2, "d": 3}).values == pytest.approx([5, 0.1, 2, 1])


def test_a_start_that_leads_astray_is_left_and_that_is_told(curve):
    found = fitted("sin(a*x)", curve(X, np.sin(3 * X)), {"a": 0.4})
    assert found.left_start and found.values == pytest.approx([3])


@pytest.mark.parametrize(("step", "rate"), [(1, 0.7), (3600, 2e-5), (0.01, 190)])
def test_of_the_waves_that_fit_evenly_spaced_rows_the_slowest_is_given(curve, step, rate):
    x = step * np.arange(len(X))
    found = fitted("a*sin(b*x + c)", curve(x, np.sin(rate * x + 1) + 0.1 * NOISE))
    assert abs(found.values[1]) == pytest.approx(rate, rel=0.02)


def test_a_large_table_is_fitted_on_all_its_rows(curve):
    x = np.linspace(0, 5, 20_000)
    y = 2 * x**1.5 + np.random.default_rng(0).standard_normal(len(x))
    a, b = fitted("a*x^b", curve(x, y)).values
    assert a == pytest.approx(x**b @ y / np.sum(x ** (2 * b)), rel=1e-7) and b == pytest.approx(1.5, abs=0.02)


def test_weights_reach_the_fit(curve):
    shifted = np.arange(len(X)) % 2 == 1
    dataset = curve(X, 3 * X + 50 * shifted, np.where(shifted, 1e-6, 1))
    assert fitted("a*x + b", dataset).values == pytest.approx([3, 0], abs=1e-3)


@pytest.mark.parametrize("loss", [Loss.ABSOLUTE, Loss.RELATIVE])
def test_absolute_errors_reach_the_minimum_of_a_linear_program(curve, loss):
    y, weights = 20 + 3 * X + NOISE**3 / 2, 1 + X
    costs, ones = weights / (y if loss == Loss.RELATIVE else 1), np.eye(len(X))
    equations = np.column_stack([X, np.ones(len(X)), ones, -ones])
    best = linprog([0, 0, *costs, *costs], A_eq=equations, b_eq=y)
    a, b = fitted("a*x + b", curve(X, y, weights), loss=loss).values
    assert costs @ np.abs(a * X + b - y) == pytest.approx(best.fun, rel=1e-5)


@pytest.mark.parametrize("formula", ["a*x^b", "exp(log(a) + b*log(x))"])
def test_a_fit_of_the_logarithm_is_a_line_through_the_logarithms(curve, formula):
    y = 4 * X**3 * np.exp(0.2 * NOISE)
    slope, intercept = np.polyfit(np.log(X), np.log(y), 1)
    assert fitted(formula, curve(X, y), log_target=True).values == pytest.approx([np.exp(intercept), slope])


def test_a_formula_that_no_constants_mend_names_the_row(curve):
    with pytest.raises(UserError, match="undefined in 1 row, from row 3"):
        fitted("a/x + b", curve([1, 0, 2], [1, 2, 3]))
