import numpy as np
import pytest

from srcore.diagnostics.residuals import residuals_of, row_errors, trend
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula, model, tree_error

X = np.linspace(1, 2, 5000)
PLAIN = Loss.SQUARED, Loss.ABSOLUTE, Loss.RELATIVE


@pytest.mark.parametrize("log_target, loss", [(False, loss) for loss in PLAIN] + [(True, Loss.SQUARED)])
def test_residuals_add_up_to_the_runs_error(log_target, loss):
    data, settings = dataset(X**2, weights=X, x=X), Settings(loss=loss, log_target=log_target)
    tree, power = formula("1.5*x", data), 2 if loss == Loss.SQUARED else 1
    values = residuals_of(tree, data, settings).values
    assert values[0] < 0 < values[-1]
    total = np.average(np.abs(values) ** power, weights=X) ** (1 / power)
    assert total == pytest.approx(tree_error(tree, data, ~data.held_out, settings))


def test_the_worst_rows_are_those_that_fail_and_then_those_that_weigh_most():
    y, weights = X.copy(), np.ones_like(X)
    y[[10, 20, 30]] += 5, -7, 50
    weights[30] = 1e-6
    data = dataset(y, weights, x=X)
    found = residuals_of(formula("x + 0/(x - 2)", data), data, Settings())
    assert found.worst[:4].tolist() == [4999, 20, 10, 30]
    assert {10, 20} <= set(found.shown) and 4999 not in found.shown and len(found.shown) < 1300


def test_the_trend_follows_the_residuals_and_keeps_equal_values_together():
    along, means = trend(X, 3 * X, X)
    assert len(along) > 10 and means == pytest.approx(3 * along)
    assert trend(X.round(), X.round(), X)[0].tolist() == [1, 2]


def test_a_row_that_nothing_explains_comes_first_under_every_model():
    y = X**2
    y[1234] += 9
    data = dataset(y, x=X)
    errors = row_errors([model("m1", "2", data), model("m2", "x*x", data)], data, Settings())
    assert errors.row_numbers[0] == data.row_numbers[1234]
    assert errors.sizes[:, 0] == pytest.approx([y[1234] - 2, 9])
    assert errors.sizes[1, 1:].max() < 1e-12
    assert errors.rank_edges[[0, 1, -1]].tolist() == [1, 2, 5001]
