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


def members(texts, count, data=DATA):
    models = [model(text, text, data) for text in texts]
    return {
        texts[each] for each in choose_members(models, data, Objective(), factors_of(data), count).positions
    }


def test_members_are_accurate_and_unlike_each_other():
    twins = ["a", "2*a - a", "a + 0.001", "a + 0.002"]
    unlike = {"a + 0.05*sin(9*a)", "a + 0.05*cos(9*a)"}
    chosen = members([*twins, *unlike, "a*a", "log(a - 2)"], 3)
    assert unlike < chosen < {*twins, *unlike}
    assert len(members([*twins, *unlike, "a*a"], 7)) == 5
    with pytest.raises(UserError, match="only 2"):
        members(["a", "2*a - a", "a + 1", "log(a - 2)"], 3)


def test_suggestions_go_where_members_disagree_and_keep_to_what_can_be_set():
    trees = [
        formula(text, DATA) for text in ("a + n + 0*on", "a + n + exp(-9*(a - 5)^2)", "a + n + 0*sqrt(7 - a)")
    ]
    questions = questions_of(DATA, Encoding(tuple(map(Number, DATA.inputs)), {}))
    found = suggest(trees, DATA, Objective(), questions, {"0": (4, 8), "1": [1]}, 6)
    a, on, n = found.settings
    assert abs(a - 5).max() < 0.35 and set(on) == {1} and set(n) <= set(range(9)) and len(set(n)) >= 4
    assert found.predicted == pytest.approx(a + n) and "25%" in found.notes[0]


def test_members_are_safe_unless_the_rows_show_the_pole():
    safe = ["a", "a + 0.001", "a + 0.002"]
    unsafe = ["a + 1e-4/(a - 2)", "a + 1e-4/(a - 3.2)", "a + 0.01*sqrt(a - 0.99)"]
    assert members([*safe, *unsafe], 7) == set(safe)
    poles = ["1/(a - 2)", "1.001/(a - 2)", "1/(a - 2) + 0.01"]
    assert members([*safe, *poles], 3, dataset(DATA.y - A + 1 / (A - 2), a=A)) == set(poles)


def suggested(*texts):
    questions = questions_of(DATA, Encoding(tuple(map(Number, DATA.inputs)), {}))
    return suggest([formula(text, DATA) for text in texts], DATA, Objective(), questions, {}, 10).settings


def test_one_wild_member_does_not_outvote_the_disagreement_of_the_others():
    bumps = [f"a + {height}*exp(-9*(a - 1.5)^2) + 0*n" for height in (-0.2, 0, 0.1, 0.2)]
    a, n = suggested(*bumps, "a + exp(9*(a - 2.6))")
    assert (abs(a - 1.5) < 0.4).all() and len(set(n)) >= 7


def test_no_suggestion_sits_on_a_pole_even_one_that_members_share():
    a, n = suggested(*(f"a + {weight}/(a - n/4 - 1.003)" for weight in (0.001, 0.002, 0.004, 0.005)))
    assert abs(a - n / 4 - 1.003).min() > 0.05 and np.ptp(a) > 1
