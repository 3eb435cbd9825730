import numpy as np
import pytest

from srcore.expressions.operators import OPERATORS
from srcore.expressions.tree import evaluate
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template


@pytest.mark.parametrize("operator", OPERATORS, ids=repr)
def test_derivatives_match_differences(operator):
    operands = ", ".join(["a*x + b", "b/x"][: operator.arity])
    template = Template.typed(f"a*{operator.name}({operands})", ["x"])
    x, at = np.linspace(0.2, 0.9, 9)[None], np.array([0.6, 0.3])
    values, jacobian = values_and_jacobian(template, x, at)
    assert values == pytest.approx(evaluate(template.filled(at), x))
    for row, step in zip(jacobian, 1e-6 * np.eye(2), strict=True):
        above, below = (evaluate(template.filled(at + sign * step), x) for sign in (1, -1))
        assert row == pytest.approx((above - below) / 2e-6, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize(
    ("formula", "linear"),
    [
        ("a + b*exp(c*x)", "ab"),
        ("a*b*x", "a"),
        ("(a + b*x)/(1 + c*x)", "ab"),
        ("a/b*exp(x/a)", ""),
        ("-a", "a"),
    ],
)
def test_linear_constants_are_recognised(formula, linear):
    template = Template.typed(formula, ["x"])
    assert "".join(template.names[number] for number in template.linear()) == linear
