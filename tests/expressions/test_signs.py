import numpy as np
import pytest

from srcore.expressions.signs import upright
from srcore.expressions.tree import evaluate, size
from srcore.fitting.forms import filling, form_for
from srcore.problem.settings import Settings
from tests.searching import NAMES, dataset_of


@pytest.mark.parametrize(
    ("form", "parts", "turned"),
    [
        ("g(a)*f(b) + k", "g = -1; f = 2*b - exp(b)", "fg"),
        ("f(b)/g(a)", "g = -a; f = sin(3*b) + 0.5*b", "fg"),
        ("k*(f(a) - f(b))", "k = -2; f = 3/u", "fk"),
        ("g(a)*f(b)", "g = -1; f = exp(b)", ""),
        ("g(a) + f(b)", "g = -1; f = 2*b", ""),
        ("k*f(b - k)", "k = -1; f = 2*u", ""),
        ("q*f(b)", "q = -1; f = 2*b", ""),
    ],
)
def test_two_signs_turn_only_if_nothing_else_changes(form, parts, turned):
    dataset = dataset_of(lambda a, b, c: a)
    form = form_for(dataset, Settings(form=form, limit=("q=..0",) * ("q" in form)))
    before = filling(parts, form, NAMES)
    after = upright(form, before, dataset.x)
    assert {name for name in before if before[name] != after[name]} == set(turned)
    old, new = form.filled(before), form.filled(after)
    assert size(new) <= size(old) and np.array_equal(evaluate(old, dataset.x), evaluate(new, dataset.x))
