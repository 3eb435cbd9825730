import pickle

import numpy as np
import pytest
import sympy

from srcore import BoostedGPClassifier, BoostedGPRegressor
from tests.estimators.checking import quick_checks


@pytest.mark.parametrize("kind", [BoostedGPRegressor, BoostedGPClassifier])
def test_passes_the_checks_that_depend_on_the_engine(kind):
    checks = quick_checks(kind(guesses=1200))
    chosen = [name for name in checks if name.endswith(("s_train", "1sample", "1feature", "idempotent"))]
    assert len(chosen) == 4
    for name in chosen:
        checks[name]()


def test_a_sum_predicts_as_its_formula_and_pickles(table, noisy):
    model = pickle.loads(pickle.dumps(BoostedGPRegressor(guesses=4000, random_state=0).fit(table, noisy)))
    assert len(model.front_) > 3
    assert model.predict(table) == pytest.approx(
        sympy.lambdify(list(table), model.sympy())(*table.to_numpy().T)
    )
    assert model.score(table, noisy) > 0.95
    assert "+" in model.latex() or "-" in model.latex()


def test_a_lower_learning_rate_takes_smaller_steps(table, noisy):
    slow, fast = (
        BoostedGPRegressor(guesses=600, learning_rate=rate, random_state=0).fit(table, noisy).predict(table)
        for rate in (0.1, 0.8)
    )
    assert fast.std() == pytest.approx(8 * slow.std())


def test_three_classes_have_a_sum_each(table):
    labels = np.array(["low", "middle", "high"])[np.digitize(table.a * table.b, [3, 5])]
    model = BoostedGPClassifier(guesses=9000, random_state=0).fit(table, labels)
    assert set(model.front_["class"]) == set(labels)
    assert model.predict_proba(table).sum(axis=1) == pytest.approx(1)
    assert model.score(table, labels) > 0.85


@pytest.mark.parametrize("loss", ["squared", "absolute"])
@pytest.mark.parametrize("scale", [1e-200, 1e160])
def test_a_target_in_extreme_units_is_fitted_as_well(table, noisy, loss, scale):
    fitted = BoostedGPRegressor(guesses=5000, loss=loss, random_state=0).fit(table, noisy * scale)
    assert fitted.score(table, noisy * scale) > 0.9
