import numpy as np
import pytest

from srcore.problem.dataset import Dataset


@pytest.fixture
def curve():
    """A dataset of one input, x, with nothing held out."""

    def make(x, y, weights=None):
        weights, rows = np.ones(len(x)) if weights is None else weights, np.arange(len(x))
        return Dataset(("x",), "y", np.array([x], float), np.array(y, float), weights, rows < 0, rows + 2)

    return make
