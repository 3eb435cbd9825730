import numpy as np
import pytest

from srcore.diagnostics.similar import Filter, similar
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula, model

X, NOISE, Z = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 300))
DATA = dataset(2 * X + 1 + NOISE / 5, x=X, z=Z)
CANDIDATES = {
    "same form": "1.01 - x/-0.49",
    "same values": "x + x + 1",
    "sine": "2.05*sin(x) + 1",
    "sine again": "1 + sin(x)*2.15",
    "with z": "2*x + 1 + 0.05*z",
    "on the front": "2.1*tanh(x) + 1",
    "poor": "exp(z)",
    "fails": "sqrt(x)",
}


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        (Filter(), ["sine", "with z"]),
        (Filter(with_inputs=frozenset([1])), ["with z"]),
        (Filter(without_inputs=frozenset([1])), ["sine"]),
        (Filter(with_operators=frozenset(["sin"])), ["sine"]),
        (Filter(without_operators=frozenset(["sin"])), ["with z"]),
        (Filter(largest=6), ["sine"]),
    ],
)
def test_only_good_models_of_other_forms_are_listed_and_the_nearest_first(wanted, found):
    candidates = [(name, formula(text, DATA)) for name, text in CANDIDATES.items()]
    front = [model("m2", "2.15*tanh(x) + 1", DATA)]
    assert similar(model("m1", "2*x + 1", DATA), candidates, front, DATA, Settings(), 1e-12, wanted) == found
