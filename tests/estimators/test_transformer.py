import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

from srcore import ParetoGPRegressor, ParetoGPTransformer
from srcore.estimators.features import choose_features
from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from tests.searching import NAMES, dataset_of


@pytest.mark.parametrize("metric", ["pearson", "spearman"])
def test_features_are_their_formulas_and_unlike_each_other(table, noisy, metric):
    transformer = ParetoGPTransformer(3, metric=metric, max_correlation=0.5, guesses=4000, random_state=0)
    features = transformer.set_output(transform="pandas").fit_transform(table, noisy)
    assert list(features) == list(transformer.features_.formula) and features.shape[1] == 3
    for name in features:
        assert features[name].to_numpy() == pytest.approx(table.eval(name).to_numpy())
    assert (features.corr(metric).abs() - np.eye(3)).max(axis=None) <= 0.5
    assert list(features.corrwith(noisy, method=metric)) == pytest.approx(
        list(transformer.features_.correlation)
    )
    before, after = (LinearRegression().fit(x, noisy).score(x, noisy) for x in (table, features))
    assert 1 - after < (1 - before) / 2


def test_an_undefined_feature_is_nan(table):
    transformer = ParetoGPTransformer(1, guesses=1500, random_state=0).fit(table, 2 * np.sqrt(table.a) + 1)
    with pytest.warns(RuntimeWarning, match="no value on 80 of 80 rows"):
        assert np.isnan(transformer.transform(-table)).all()


def test_constant_data_still_gives_a_feature():
    assert ParetoGPTransformer(guesses=50).fit_transform(np.ones((5, 2)), np.ones(5)).shape == (5, 1)


def test_a_linear_model_of_the_features_is_no_worse_than_one_formula_and_stays_tame():
    def law(a, b, c):
        return np.log(a) * b + np.tanh(3 * (c - 2))

    rows, around = dataset_of(law, noise=0.2), dataset_of(law, 2000, low=0.85, high=3.3, seed=1)
    x, options = rows.x.T, {"guesses": 6000, "random_state": 0, "n_jobs": 1}
    formula = ParetoGPRegressor(loss="squared", **options).fit(x, rows.y)
    pipeline = make_pipeline(ParetoGPTransformer(**options), LinearRegression()).fit(x, rows.y)
    assert pipeline.score(x, rows.y) >= formula.score(x, rows.y)
    assert pipeline.score(around.x.T, around.y) > formula.score(around.x.T, around.y) - 0.02


def test_a_part_that_is_wild_just_beyond_the_rows_is_no_feature():
    rows = dataset_of(lambda a, b, c: b + 0.05 / (a - 0.95), noise=0.1)
    wild, tame = parse("1/(a - 0.95)", NAMES), parse("1/a", NAMES)
    features = choose_features(parse("2*b", NAMES), [wild, tame], rows, 2, 0.7, by_rank=False)
    assert [feature.tree for feature in features] == [parse("b", NAMES), tame]


def test_features_in_very_unlike_units_all_reach_a_linear_regression():
    rows = dataset_of(lambda a, b, c: a**2 + b)
    rows.x[0] *= 1e6
    features = choose_features(parse("a**2", NAMES), [], rows, 2, 0.7, by_rank=False)
    x = np.array([evaluate(feature.tree, rows.x) for feature in features]).T
    assert 0.01 < x.std(axis=0).min() < x.std(axis=0).max() < 100
    assert LinearRegression().fit(x, rows.y).score(x, rows.y) == pytest.approx(1)
