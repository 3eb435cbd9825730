import functools

import numpy as np
import pytest

from srcore.expressions.printing import text
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import Literal, Variable, call, evaluate, height, total


def test_a_sum_of_any_depth_is_evaluated_printed_and_stored():
    terms = [call("mul", Literal(float(k)), Variable(0)) for k in range(2, 1502)]
    chain, pairs = functools.reduce(functools.partial(call, "add"), terms), total(terms)
    assert (height(chain), height(pairs)) == (1501, 13)
    for tree in (chain, pairs):
        assert text(from_tokens(to_tokens(tree)), ["a"]) == " + ".join(f"{k}*a" for k in range(2, 1502))
        assert evaluate(tree, np.array([[0.5]])) == pytest.approx(sum(range(2, 1502)) / 2)
