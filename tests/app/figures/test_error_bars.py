from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from paretoscope.figures.fit import fit_figure
from paretoscope.figures.residuals import residual_figure
from paretoscope.figures.response import curves_figure
from paretoscope.figures.theme import LIGHT

from srcore.diagnostics.factors import factors_of
from srcore.diagnostics.fit import fit_of
from srcore.diagnostics.residuals import residuals_of
from srcore.diagnostics.response import response_of
from srcore.problem.settings import Settings
from tests.made_up import dataset, formula

A, B = np.random.default_rng(0).uniform(1, 3, (2, 5000))
DATA = replace(dataset(A * B, a=A, b=B), sigma=A * B / 10)


def bars(figure):
    return next(go.Figure(figure).select_traces({"name": "error bars"}))


def test_a_sample_of_rows_have_their_own_bars_along_the_observed_value():
    against = bars(fit_figure(fit_of(formula("a + b", DATA), DATA), LIGHT))
    assert 50 < len(against.x) < 200 and against.error_x.array == pytest.approx(np.array(against.x) / 10)
    line = formula("2*a", DATA)
    curves = curves_figure(response_of(line, DATA, factors_of(DATA)[:1], {}), LIGHT)
    for drawn in map(bars, (fit_figure(fit_of(line, DATA), LIGHT), curves)):
        assert drawn.error_y.array == pytest.approx(np.array(drawn.y) / 10)


def test_residuals_of_a_logarithm_have_relative_bars():
    residuals = residuals_of(formula("2*a", DATA), DATA, Settings(log_target=True))
    assert np.allclose(bars(residual_figure(residuals, DATA, A, "a", (), LIGHT)).error_y.array, 0.1)
