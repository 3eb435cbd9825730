from dataclasses import replace

import numpy as np

from srcore.problem.settings import Settings
from srcore.selection.remarks import remarks
from tests.searching import dataset_of
from tests.selection.test_picks import scored


def said(formula, dataset, **settings):
    return " ".join(remarks(scored(formula, dataset), dataset, Settings(**settings)))


def test_a_constant_is_explained_unless_it_is_exact():
    assert "beats a constant" in said("2", dataset_of(lambda a, b, c: 2 + 0 * a, noise=1))
    assert not said("2", dataset_of(lambda a, b, c: 2 + 0 * a))


def test_a_pole_among_the_rows_is_named():
    assert "where a − 2 is zero" in said("b/(a - 2)", dataset_of(lambda a, b, c: b / (a - 2)))
    assert not said("b/(a - 2)", dataset_of(lambda a, b, c: b / (a - 2), low=2.5))


def test_relative_error_is_suggested_only_where_it_suits_and_is_not_in_use():
    dataset = dataset_of(lambda a, b, c: b * np.exp(a), noise=0.1)
    assert not said("b*exp(a)", dataset)
    dataset = replace(dataset, y=dataset.y * np.random.default_rng(1).normal(1, 0.05, 200))
    assert "--loss relative" in said("b*exp(a)", dataset)
    assert not said("b*exp(a)", dataset, loss="relative")
    rounded = [float(f"{value:.4g}") for value in dataset.x[1] * np.exp(dataset.x[0])]
    assert not said("b*exp(a)", replace(dataset, y=np.array(rounded)))
    dataset.y[0] = 0
    assert not said("b*exp(a)", dataset)
