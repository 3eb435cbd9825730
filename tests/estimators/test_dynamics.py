import pickle

import numpy as np
import pytest

from srcore import ParetoGPDynamics
from tests.dynamics.series import frame


def test_it_fits_an_array_repeats_pickles_and_simulates_from_a_new_start():
    table = frame(lambda _, y: [0.8 * y[0] * (1 - y[0] / 50)], [2], np.linspace(0, 10, 60), relative=0.01)
    model, again = (
        ParetoGPDynamics(guesses=1000, random_state=0).fit(table[["x"]].to_numpy(), table.t) for _ in "ab"
    )
    assert model.equations_ == again.equations_ and model.verdict_.trusted
    model.simulate()
    rows = pickle.loads(pickle.dumps(model)).simulate({"x0": 80}, times=[0, 1, 5])
    assert rows.x0.to_numpy() == pytest.approx(50 / (1 - 0.375 * np.exp(-0.8 * rows.t.to_numpy())), rel=0.02)
    with pytest.raises(ValueError, match="no state"):
        model.simulate({"x": 1})
