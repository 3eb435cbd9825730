import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Constant
from srcore.problem.settings import Settings
from srcore.search.search import Search
from srcore.search.typed_seeds import seed_trees
from tests.searching import dataset_of, rounds_of

DATA = dataset_of(lambda a, b, c: 3 * np.exp(-((a - 2.2) ** 2) / 0.1) + c + 5)
LAW = "p*exp(-(a - m)^2/w) + c + d"


@pytest.mark.parametrize("log_target", [False, True])
def test_a_seed_is_tried_on_every_island_after_the_constant(log_target):
    first = rounds_of(
        DATA, 60, workers=2, seed_formulas=(f"{LAW}\n\n a*b",), log_target=log_target, max_nesting=2
    )[0]
    assert [np.count_nonzero(batch.guesses["origin"] == Origin.TYPED) for batch in first.batches] == [2, 2]
    assert log_target or isinstance(first.models[0].tree, Constant)
    assert first.front[-1].origin == Origin.TYPED and first.front[-1].train_error < 1e-6


@pytest.mark.parametrize(
    ("formula", "settings", "message"),
    [
        ("tan(a) + abs(b)", {}, "abs, tan among the operators"),
        ("a^b", {}, "pow among the operators"),
        ("sin(cos(a))", {}, "a nesting of 2"),
        ("a*b + c", {"max_size": 4}, "a largest size of 5"),
        ("a*b + c", {"max_height": 2}, "a largest height of 3"),
        ("log(a - 2)", {}, "undefined in"),
        ("a +", {}, "A value is missing"),
    ],
)
def test_a_barred_seed_is_refused_with_what_it_needs(formula, settings, message):
    with pytest.raises(UserError, match=f"Cannot start from the formula .*{message}"):
        seed_trees(DATA, Settings(seed_formulas=(formula,), **settings))


def test_a_seed_that_only_the_kernels_bar_is_refused_too():
    settings = Settings(seed_formulas=("a^3",), operators=("add", "mul"), max_size=3, workers=1, seed=1)
    assert seed_trees(DATA, settings)
    with pytest.raises(UserError, match="As the search writes it"):
        Search(DATA, settings)
