import numpy as np
import pytest

from srcore.diagnostics.factors import factors_of
from srcore.diagnostics.response import response_of, sensitivities, surface_of
from srcore.tables.features import Indicator, Number
from tests.made_up import dataset, formula

A, B = np.random.default_rng(0).uniform(1, 3, (2, 600))
KIND = np.arange(600) % 4
DATA = dataset(2 * A - B**2 + 5 * (KIND == 1), a=A, b=B, red=KIND == 1, blue=KIND == 2)
COLOURS = (Indicator("colour", label, ("green", "red", "blue", "grey")) for label in ("red", "blue"))
FACTORS = factors_of(DATA, [Number("a"), Number("b"), *COLOURS])
LAW = formula("2*a - b^2 + 5*red", DATA)


def test_the_indicators_of_a_category_are_one_factor():
    colour = FACTORS[2]
    assert (colour.name, colour.levels, colour.typical) == ("colour", ("any other", "red", "blue"), 0)
    assert colour.read(DATA.x).tolist() == (KIND % 3).tolist()


def test_factors_along_which_the_target_varies_more_are_more_relevant():
    a, b, colour = FACTORS
    assert a.relevance < min(b.relevance, colour.relevance)


def test_a_curve_moves_one_input_past_the_data_and_holds_the_others():
    response = response_of(LAW, DATA, FACTORS, {"1": 2.0, "2": 1})
    along_a, _, along_colour = response.curves
    assert along_a.x[0] < A.min() and along_a.x[-1] > A.max()
    assert along_a.y == pytest.approx(2 * along_a.x + 1)
    assert response.predicted == pytest.approx(2 * np.median(A) + 1, abs=0.02)
    assert along_colour.y - response.predicted == pytest.approx([-5, 0, -5])
    assert response.rows.x[2][along_a.near].all()


def test_a_surface_runs_over_two_inputs():
    surface = surface_of(LAW, DATA, FACTORS, {"2": 1}, (FACTORS[1], FACTORS[0]))
    assert surface.z == pytest.approx(2 * surface.y[:, None] - surface.x**2 + 5)


def test_sensitivities_of_a_sum_are_the_spreads_of_its_terms():
    a, b, colour = sensitivities(LAW, DATA, FACTORS)
    spreads = [2 * A.std(), (B**2).std(), 5 * (KIND == 1).std()]
    assert [a.size, b.size, colour.size] == pytest.approx(spreads / DATA.y.std(), rel=0.01)
    assert (a.rising, a.falling, b.rising, b.falling, colour.derivative) == (1, 0, 0, 1, None)
