import numpy as np
import pytest
import sympy
from sklearn.metrics import log_loss

from srcore import ParetoGPClassifier


def test_the_formula_is_the_log_odds_of_the_second_class(table, noisy):
    y = np.where(noisy > 4, "high", "low")
    model = ParetoGPClassifier(guesses=1500, validation=0, random_state=0).fit(table, y)
    log_odds = sympy.lambdify(list(table), model.sympy())(*table.to_numpy().T)
    assert model.predict_proba(table)[:, 1] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    (listed,) = model.front_.train_error[model.front_.pick.str.contains("recommended")]
    assert log_loss(y, model.predict_proba(table)) == pytest.approx(listed)
    assert model.score(table, y) > 0.75
    assert "log-odds(y = low)" in model._repr_html_()


def test_more_classes_have_a_formula_each(table):
    y = np.array(["p", "q", "r"])[table.to_numpy().argmax(axis=1)]
    model = ParetoGPClassifier(guesses=4500, random_state=0).fit(table, y)
    assert model.score(table, y) > 0.8
    assert list(model.sympy()) == list(model.front_["class"].unique()) == ["p", "q", "r"]
    simplest = model.front_[model.front_["class"] == "q"].iloc[0]
    assert model.formula({"q": simplest.id}) == model.formula() | {"q": simplest.formula}
    with pytest.raises(ValueError, match="Each class has its own ids"):
        model.predict(table, model="m1")


def test_a_class_of_one_row_is_trained_on(table):
    y = np.arange(len(table)) == 7
    model = ParetoGPClassifier(guesses=100, validation=0.9, random_state=0).fit(table, y)
    assert model.predict_proba(table).sum(axis=1) == pytest.approx(1)
