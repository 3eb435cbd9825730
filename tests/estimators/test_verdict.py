import pickle

import pytest
from sklearn.metrics import mean_absolute_error

from srcore import ParetoGPRegressor


def test_a_fit_keeps_the_verdicts_on_its_picks(table, noisy):
    model = pickle.loads(pickle.dumps(ParetoGPRegressor(guesses=1500, random_state=0).fit(table, noisy)))
    assert model.verdict().trusted and model.verdict("accurate").expected_error < noisy.std()
    with pytest.raises(ValueError, match="no verdict on"):
        model.verdict(model.front_.id[0])


def test_an_own_loss_is_set_against_a_constant(table, noisy):
    model = ParetoGPRegressor(guesses=300, random_state=0, loss=mean_absolute_error).fit(table, noisy)
    assert model.verdict().trusted and model.verdict().reasons[0].startswith("Your loss is")
