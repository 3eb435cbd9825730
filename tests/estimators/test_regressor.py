import _thread
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from srcore import ParetoGPRegressor, load_run


def quick(**parameters):
    return ParetoGPRegressor(**{"guesses": 1500, "random_state": 0} | parameters)


def test_finds_a_law_and_stores_nothing(table, home):
    model = quick().fit(table, 3 * table.a / table.b)
    a, b = sympy.symbols("a b")
    assert sympy.nsimplify(model.sympy(), tolerance=1e-9) == 3 * a / b
    assert r"\frac" in model.latex()
    assert not home.exists()


def test_every_model_predicts_as_its_formula_and_has_the_error_listed(table, noisy):
    model = quick(validation=0).fit(table, noisy)
    assert len(model.front_) > 3
    for row in model.front_.itertuples():
        predicted = model.set_params(model=row.id).predict(table)
        assert model.formula() == row.formula
        assert predicted == pytest.approx(sympy.lambdify(list(table), model.sympy())(*table.to_numpy().T))
        assert np.sqrt(np.mean((predicted - noisy) ** 2)) == pytest.approx(row.train_error)
    for pick in ("elbow", "recommended"):
        assert [model.formula(pick)] == list(model.front_.formula[model.front_.pick.str.contains(pick)])
    with pytest.raises(ValueError, match="no model 'm999'"):
        model.predict(table, model="m999")


def test_names_stay_text(table):
    names = ["<img src=x>", "__import__('os')", "$E_1$"]
    model = quick().fit(table.set_axis(names, axis=1), (table.a * table.b * table.c).rename("<b>"))
    assert {symbol.name for symbol in model.sympy().free_symbols} == set(names)
    assert r"\$E\_1\$" in model.latex()
    page = model._repr_mimebundle_()["text/html"]
    assert "&lt;img src=x&gt;" in page and "<img" not in page and "<b>" not in page


def test_weights_decide_which_rows_count(table):
    y = np.where(table.c < 2, table.a, np.random.default_rng(0).uniform(5, 15, len(table)))
    model = quick().fit(table, y, sample_weight=np.where(table.c < 2, 0.7, 1e-9))
    heavy = table[table.c < 2]
    assert model.predict(heavy) == pytest.approx(heavy.a, rel=1e-3)


@pytest.mark.parametrize("limit", [{}, {"guesses": None, "seconds": 0.05}])
def test_a_seeded_fit_repeats_in_any_order_of_rows(table, noisy, limit):
    forwards, backwards = (quick(**limit).fit(table[::step], noisy[::step]) for step in (1, -1))
    assert forwards.front_.equals(backwards.front_)


def test_repeated_rows_count_as_evidence():
    x = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (30, 1))
    y = 2.5 * x[:, 0] - 1.5 * x[:, 1] + 0.7
    assert quick().fit(x, y).predict(x) == pytest.approx(y)


def test_a_warm_start_goes_on_after_pickling_and_scores_again_on_other_rows(table, noisy):
    model = quick(warm_start=True, validation=0).fit(table, noisy)
    first = model.front_
    model = pickle.loads(pickle.dumps(model)).fit(table, noisy)
    assert model.guesses_ == 3000
    for row in first.itertuples():
        assert model.front_.train_error[model.front_.complexity <= row.complexity].min() <= row.train_error
    best = model.front_.train_error.min()
    last = model.set_params(guesses=1).fit(table, noisy + 0.01).front_.iloc[-1]
    misses = model.predict(table, model=last.id) - noisy - 0.01
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(last.train_error)
    assert last.train_error < best + 0.01


def test_own_loss_judges_the_front(table, noisy):
    weights = np.linspace(0.5, 2, len(table))
    model = quick(loss=mean_absolute_error, guesses=300, validation=0).fit(table, noisy, weights)
    for row in model.front_.itertuples():
        predicted = model.predict(table, model=row.id)
        assert mean_absolute_error(noisy, predicted, sample_weight=weights) == pytest.approx(row.train_error)
    with pytest.raises(ValueError, match="must take an argument sample_weight"):
        quick(loss=lambda y, predicted: 0).fit(table, noisy, weights)


def test_ctrl_c_keeps_the_front(table, noisy):
    calls = iter(range(10**9))

    def loss(y, predicted):
        if next(calls) == 30:
            _thread.interrupt_main()
        return np.abs(y - predicted).mean()

    with pytest.warns(UserWarning, match="interrupted"):
        model = quick(loss=loss, guesses=10**9).fit(table, noisy)
    assert model.score(table, noisy) > 0.3


def test_undefined_rows_are_nan_with_a_warning(table):
    model = quick().fit(table, np.sqrt(table.a))
    with pytest.warns(RuntimeWarning, match="no value on 80 of 80 rows"):
        assert np.isnan(model.predict(-table)).all()


def test_works_in_a_grid_search(table, noisy):
    grid = {"paretogpregressor__max_size": np.array([5, 25])}
    search = GridSearchCV(make_pipeline(StandardScaler(), quick()), grid, cv=2).fit(table, noisy)
    assert search.best_params_ == {"paretogpregressor__max_size": 25}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"loss": "mse"}, "loss must be one of auto, squared"),
        ({"loss": "log"}, "is a function or one of: auto, squared"),
        ({"operators": ["+", "sinh"]}, "no operator called 'sinh'"),
        ({"guesses": 2.5}, "whole number"),
        ({"seconds": -1}, "Seconds must be from"),
        ({"model": "best"}, "model must be"),
        ({"settings": {"depth": 3}}, "cannot hold 'depth'"),
        ({"settings": {"seed": 3}}, "Give random_state as a parameter"),
        ({"loss": mean_absolute_error, "run_name": "mine"}, "cannot store your own loss"),
    ],
)
def test_a_mistake_is_named(table, noisy, parameters, message):
    with pytest.raises(ValueError, match=message):
        quick(**parameters).fit(table, noisy)


def test_a_pickle_predicts_without_the_kernels_or_dash(table):
    script = """
import pickle, sys, srcore
assert "numpy" not in sys.modules
predicted = pickle.load(sys.stdin.buffer).predict([[2, 3, 1]])
print(predicted[0], {"llvmlite", "dash", "plotly"} & set(sys.modules))
"""
    model = pickle.dumps(quick(warm_start=True).fit(table.to_numpy(), table.a * table.b))
    done = subprocess.run([sys.executable, "-c", script], input=model, capture_output=True, check=True)
    assert done.stdout.split() == [b"6.0", b"set()"]


def test_columns_of_text_or_dates_are_named(table, noisy):
    mixed = table.assign(site="north", when=np.datetime64("2024-01-01"), code="7")
    with pytest.raises(ValueError, match="unlike 'site' and 'when'. Encode"):
        ParetoGPRegressor(guesses=10).fit(mixed, noisy)


def test_rows_far_from_the_training_rows_are_told_apart(table):
    rows = table[table.a + table.b < 4]
    model = ParetoGPRegressor(guesses=2000, random_state=0).fit(rows, rows.a + rows.b)
    new = pd.DataFrame({"a": [1.6, 2.8], "b": [1.6, 2.8], "c": 100.0})
    assert model.far_from_training_rows(new).tolist() == [False, True]


@pytest.mark.parametrize("run_name", [None, "both"])
def test_each_column_of_y_gets_a_front_and_a_stored_parent_agrees(run_name):
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (60, 2)), columns=["a", "b"])
    y = pd.DataFrame({"P": X.a * X.b, "Q": X.a - X.b})
    own = {"for_target": ["Q:bounds=..0"]}
    model = ParetoGPRegressor(guesses=4000, random_state=0, run_name=run_name, settings=own).fit(X, y)
    predicted = model.predict(X)
    np.testing.assert_allclose(predicted[:, 0], y.P)
    assert predicted[:, 1].max() <= 1e-9 < y.Q.max()
    assert list(model.formula()) == list(model.front_.target.unique()) == ["P", "Q"]
    if run_name:
        np.testing.assert_allclose(load_run("both").predict(X), predicted)
        assert model.set_params(warm_start=True).fit(X, y).run_ids_ == load_run("both").run_ids_
