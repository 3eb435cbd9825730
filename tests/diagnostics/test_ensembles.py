import numpy as np
import pytest

from srcore.diagnostics.ensembles import choose_members
from srcore.diagnostics.experiments import suggest
from srcore.diagnostics.factors import factors_of
from srcore.diagnostics.questions import questions_of
from srcore.errors import UserError
from srcore.problem.objective import Objective
from srcore.tables.encoding import Encoding
from srcore.tables.features import Number
from tests.made_up import dataset, formula, model

A = np.linspace(1, 3, 200)
DATA = dataset(
    A + np.random.default_rng(0).normal(0, 0.1, 200), a=A, on=np.arange(200) % 2, n=np.arange(200) % 9
)


def members(texts, count):
    models = [model(text, text, DATA) for text in texts]
    return {
        texts[each] for each in choose_members(models, DATA, Objective(), factors_of(DATA), count).positions
    }


def test_members_are_accurate_and_unlike_each_other():
    twins = ["a", "2*a - a", "a + 0.001", "a + 0.002"]
    unlike = {"a + 0.05*sin(9*a)", "a + 0.05*cos(9*a)"}
    chosen = members([*twins, *unlike, "a*a", "log(a - 2)"], 3)
    assert unlike < chosen < {*twins, *unlike}
    assert len(members([*twins, *unlike, "a*a"], 7)) == 5
    with pytest.raises(UserError, match="only 2"):
        members(["a", "2*a - a", "a*a", "log(a - 2)"], 3)


def test_suggestions_go_where_members_disagree_and_keep_to_what_can_be_set():
    trees = [
        formula(text, DATA) for text in ("a + n + 0*on", "a + n + exp(-9*(a - 5)^2)", "a + n + 0*sqrt(7 - a)")
    ]
    questions = questions_of(DATA, Encoding(tuple(map(Number, DATA.inputs)), {}))
    found = suggest(trees, DATA, Objective(), questions, {"0": (4, 8), "1": [1]}, 6)
    a, on, n = found.settings
    assert abs(a - 5).max() < 0.35 and set(on) == {1} and set(n) <= set(range(9)) and len(set(n)) >= 4
    assert found.predicted == pytest.approx(a + n) and "25%" in found.notes[0]
