import numpy as np
import pytest

from srcore.expressions.operators import OPERATORS, operator_named
from srcore.kernels.interpreter.operator_loops import apply_operator

EDGES = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, 1e-20, 1e3, -1e3, np.inf, -np.inf, np.nan]


def apply(code, a, b):
    out = np.empty_like(a)
    apply_operator(code, len(a), a, b, out)
    return out


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("operator", OPERATORS, ids=repr)
def test_each_operator_matches_numpy(operator, real):
    random = np.random.default_rng(0)
    a = np.concatenate(
        [random.uniform(-30, 30, 3000), random.uniform(-1, 1, 1000), 10 ** random.uniform(-9, 1, 1000)]
    )
    b = np.where(
        random.random(len(a)) < 0.5, random.uniform(-3, 3, len(a)), random.choice([-3, -2, 1, 2, 3], len(a))
    )
    a, b = a.astype(real), b.astype(real)
    with np.errstate(all="ignore"):
        expected = operator.value(np, a.astype(float), b.astype(float))
    eps = np.finfo(real).eps
    tolerance = {
        "rtol": (100 if operator.name == "pow" else 8) * eps,
        "atol": 2 * eps * (operator.name in "sin cos"),
    }
    np.testing.assert_allclose(apply(OPERATORS.index(operator), a, b), expected, **tolerance)


@pytest.mark.parametrize("real", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "sqrt"])
def test_undefined_and_infinite_values_are_not_hidden(name, real):
    operator, a = operator_named(name), np.array(EDGES, dtype=real)
    with np.errstate(all="ignore"):
        expected = operator.value(np, a, a)
    np.testing.assert_allclose(apply(OPERATORS.index(operator), a, a), expected, rtol=1e-5, atol=1e-6)
