import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from srcore import ParetoGPTransformer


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
