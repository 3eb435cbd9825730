"""The compiled fit of a composed formula, against SciPy on all its parameters at once."""

import numpy as np
import pytest
from scipy.optimize import least_squares

from srcore.expressions.parsing import parse
from srcore.expressions.tree import GroupParameter, Parameter, evaluate, group_parameters
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.search.islands import Orders
from srcore.search.search import Search


def first_guess(dataset, formula, **settings):
    """The model that the kernels make of one formula, in which a and b are each group's own."""
    own = {name: GroupParameter(1.3, name, column=1) for name in "ab"}
    tree = parse(formula, ["t"], lambda name: own.get(name, Parameter(0.6)))
    island = Search(dataset, Settings(workers=1, seed=1, per="g", **settings)).islands[0]
    island.rounds = 2  # past the direct fits
    _, (found,) = island.advance(Orders(10**9, 1, (), (tree,)))
    return found


def table(count, rows):
    random = np.random.default_rng(0)
    group, t = np.repeat(np.arange(count), rows), random.uniform(0.1, 4, count * rows)
    a, b = random.uniform(1, 3, count), random.uniform(0.5, 2, count)
    y = a[group] * t**0.73 * np.exp(-b[group] * t) + 0.37 + 0.01 * random.standard_normal(len(t))
    rest = np.ones(len(t)), np.zeros(len(t), dtype=bool), np.arange(len(t)) + 1
    dataset = Dataset(("t", "g"), "y", np.array([t, group]), y, *rest, groups=tuple(map(str, range(count))))
    return dataset, np.r_[0.73, 0.37, a, b]


@pytest.mark.parametrize("count", [3, 70])
def test_shared_and_own_parameters_reach_the_least_squares(count):
    dataset, truth = table(count, 14)
    t, number = dataset.x[0], dataset.x[1].astype(int)

    def residuals(values):
        a, b = values[2:].reshape(2, -1)[:, number]
        return a * t ** values[0] * np.exp(-b * t) + values[1] - dataset.y

    best = np.sqrt(np.mean(least_squares(residuals, truth, method="lm").fun ** 2))
    found = first_guess(dataset, "a*t**c*exp(-1*b*t) + d")
    assert found.error == pytest.approx(best, rel=2e-3)
    assert np.sqrt(np.mean((evaluate(found.tree, dataset.x) - dataset.y) ** 2)) == pytest.approx(found.error)


def test_an_own_parameter_takes_in_the_numbers_beside_it():
    dataset, _ = table(5, 14)
    plain = first_guess(dataset, "a*t**c*exp(-1*b*t) + d")
    padded = first_guess(dataset, "c*a*t**c*exp(b/c*t/(-2))/sqrt(a) + d")
    assert len(group_parameters(padded.tree)) == 2
    assert (padded.complexity, padded.error) == pytest.approx((plain.complexity, plain.error), rel=1e-3)
