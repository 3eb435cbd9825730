"""Estimators that 0.3.1 fitted to made-up rows, and what they predicted. Never make the pickle again."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_estimators_pickled_by_a_release_predict_the_same_and_go_on():
    estimators, said = pickle.loads((Path(__file__).parent / "fitted-by-0.3.1.pickle").read_bytes())
    rows = pd.DataFrame({"a": [1.5, 2.5], "b": [2.0, 2.5]})
    for name, estimator in pickle.loads(pickle.dumps(estimators)).items():
        use = estimator.transform if name == "transformer" else estimator.predict
        np.testing.assert_allclose(use(rows.assign(kind="u") if name == "loaded" else rows), said[name])
        assert len(estimator.front_) > 1
    more = pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (40, 2)), columns=["a", "b"])
    regressor = estimators["regressor"].fit(more, np.pi * more.a * more.b)
    assert regressor.guesses_ == 1200 and str(regressor.sympy()) == "pi*a*b"
