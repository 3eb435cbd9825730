from dataclasses import replace

import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from srcore.search.factoring import Factoring, exponents_in
from srcore.search.training import TrainingProblem
from tests.searching import NAMES, dataset_of


def fits(dataset, guide):
    factoring = Factoring(TrainingProblem.of(dataset, Settings(loss=Loss.SQUARED)))
    return [[*factoring.fits(parse(guide, NAMES))] for _ in range(3)]


def test_only_an_input_that_multiplies_the_whole_is_a_factor():
    x = dataset_of(lambda a, b, c: a).x
    assert exponents_in(parse("3*(b + 1)/sqrt(a)", NAMES), x) == {0: -0.5, 2: 0}


@pytest.mark.parametrize(
    "law", ["-a**2/sqrt(b**2 + 0.7*c**2)", "a**2/(0.3 + b/c + 2*c)", "a**2*sqrt(4.5 + b*cos(c))"]
)
def test_a_rough_guide_leads_to_the_law_and_is_followed_only_twice(law):
    dataset = dataset_of(lambda *x: evaluate(parse(law, NAMES), np.array(x)))
    first, second, third = fits(dataset, "a**2*(b + c)")
    assert min(np.abs(evaluate(tree, dataset.x) - dataset.y).max() for tree in first + second) < 1e-6
    assert not third


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(12))
def test_awkward_columns_do_no_harm(seed):
    random, dataset = np.random.default_rng(seed), dataset_of(lambda a, b, c: a * b + c, rows=5 + 9 * seed)
    changes = [np.zeros_like, np.round, lambda u: u - 2, lambda u: u * 1e-120, lambda u: u * 1e120]
    *x, y = (changes[random.integers(len(changes))](each) for each in (*dataset.x, dataset.y))
    y[0] = y[0] or 1
    assert not fits(replace(dataset, x=np.array(x), y=y), "a*b + log(c)")[-1]
