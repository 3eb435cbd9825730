from dataclasses import replace

import numpy as np
import pytest
import sympy

from srcore.expressions.operators import OPERATORS, operator_named
from srcore.expressions.symbolic import to_sympy
from srcore.expressions.tree import Call, Variable, evaluate


@pytest.mark.parametrize("point", [(0.3, 0.8), (-0.6, 2.0)])
def test_every_operator_has_its_value(point):
    for operator in OPERATORS:
        tree = Call(operator, (Variable(0), Variable(1))[: operator.arity])
        (expected,) = evaluate(tree, np.array(point)[:, None])
        if not np.isnan(expected):
            expression = to_sympy(tree, ["E", "two words"])
            at = {sympy.Symbol("E"): point[0], sympy.Symbol("two words"): point[1]}
            assert float(expression.subs(at)) == pytest.approx(expected)


def test_a_new_operator_needs_no_entry_where_sympy_has_its_name():
    sinh = replace(operator_named("sin"), name="sinh", value=lambda m, a, b: m.sinh(a))
    assert to_sympy(Call(sinh, (Variable(0),)), ["x"]) == sympy.sinh(sympy.Symbol("x"))
