import numpy as np
import plotly.graph_objects as go
import pytest
from paretoscope.figures.fit import fit_figure
from paretoscope.figures.theme import LIGHT
from sklearn.metrics import r2_score

from srcore.diagnostics.fit import MOST_ROWS, fit_of
from srcore.expressions.tokens import from_tokens
from srcore.problem.dataset import Dataset

PRODUCT = from_tokens([[0], [1], "mul"])


def dataset(rows):
    a, b, noise, weights = np.random.default_rng(0).uniform(1, 3, (4, rows))
    numbers = np.arange(1, rows + 1)
    return Dataset(("a", "b"), "y", np.array([a, b]), a * b + noise - 2, weights, numbers % 5 == 0, numbers)


def test_predictions_are_drawn_against_observations_with_weighted_scores():
    data = dataset(50)
    fit, rows = fit_of(PRODUCT, data), data.held_out
    validation = go.Figure(fit_figure(fit, LIGHT)).data[2]
    predicted = data.x.prod(axis=0)[rows]
    assert (validation.x, validation.y) == (tuple(data.y[rows]), tuple(predicted))
    assert fit.validation_r2 == pytest.approx(
        r2_score(data.y[rows], predicted, sample_weight=data.weights[rows])
    )


def test_a_formula_of_one_input_is_a_curve_whose_pole_does_not_stretch_the_axis():
    data = dataset(10)
    figure = go.Figure(fit_figure(fit_of(from_tokens([[1], 2.0, "sub", "inverse"]), data), LIGHT))
    curve = figure.data[-1]
    assert curve.y == pytest.approx(1 / (np.array(curve.x) - 2))
    assert figure.layout.xaxis.title.text == "b"
    assert figure.layout.yaxis.range[1] < max(curve.y)


def test_a_large_table_is_sampled_but_its_worst_row_is_drawn():
    data = dataset(100_000)
    data.y[77_776] += 100
    fit = fit_of(PRODUCT, data)
    assert len(fit.observed) <= MOST_ROWS
    assert 77_777 in fit.row_numbers
