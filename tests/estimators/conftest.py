import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).uniform(1, 3, (80, 3)), columns=["a", "b", "c"])


@pytest.fixture
def noisy(table):
    noise = np.random.default_rng(1).normal(0, 0.1, len(table))
    return (table.a * table.b + np.sin(3 * table.c) + noise).rename("out")
