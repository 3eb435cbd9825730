import numpy as np
import pandas as pd
import pytest

from srcore.dynamics.refitting import refit
from srcore.dynamics.rules import Rules
from srcore.dynamics.simulation import GLANCE, PATIENCE, Forcing, simulate
from srcore.dynamics.solving import solve
from tests.dynamics.series import frame, study, trees

TIME = np.linspace(0, 50, 501)


def run(formula, effort):
    return simulate(trees("x", formula), np.array([4.0]), TIME, np.ones(1), Forcing(), effort)


@pytest.mark.parametrize("effort", [GLANCE, PATIENCE])
def test_a_tank_runs_dry_and_stays_so(effort):
    found = run("-0.4*sqrt(x)", effort)
    assert not found.trouble and found.states.min() == 0
    assert found.states[0] == pytest.approx((2 - 0.2 * TIME).clip(min=0) ** 2, abs=1e-4)


@pytest.mark.parametrize(("formula", "end"), [("-0.4*sqrt(x - 1)", 8.66), ("-0.9 - sqrt(x)/1000", 4.44)])
def test_the_rows_go_on_until_the_rate_has_no_value(formula, end):
    found = run(formula, PATIENCE)
    assert found.trouble == "has no value"
    assert [TIME[np.isfinite(found.states[0])][-1], found.reached] == pytest.approx([end, end], abs=0.2)


def solved(rows, *formulas):
    fit = refit(trees(rows.names.inputs, *formulas), rows.short_track)
    return solve(rows, fit, [Rules()] * len(formulas), thorough=True)


def test_the_noise_of_a_long_records_driver_does_not_stall_the_simulation():
    time, (jitter, noise) = np.arange(30_000) / 500, np.random.default_rng(0).normal(0, 0.02, (2, 30_000))
    table = pd.DataFrame({"t": time, "u": np.sin(time) + np.cos(time) + jitter, "x": np.sin(time) + noise})
    solution = solved(study(table, "x"), "0.9*u - 1.1*x")
    assert solution.verdict.trusted and solution.validation.errors[0] < 0.02


@pytest.mark.parametrize(("later", "trusted"), [(28, True), (31, False)])
def test_a_forecast_that_only_chaos_defeats_is_not_held_against_the_law(later, trusted):
    def lorenz(t, y):
        rho = later if t > 6 else 28
        return [10 * (y[1] - y[0]), rho * y[0] - y[1] - y[0] * y[2], y[0] * y[1] - 8 / 3 * y[2]]

    rows = study(frame(lorenz, [1, 5, 20], np.linspace(0, 12, 400), noise=0.3), "xyz", validation=0.5)
    solution = solved(rows, "9*(y - x)", "27*x - y - x*z", "x*y - 3*z")
    assert solution.training.explained > 0.99 and solution.validation.explained < 0.8
    assert solution.verdict.trusted == trusted
