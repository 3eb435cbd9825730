import numpy as np
import pandas as pd
import pytest
import sympy

from srcore.dynamics.portrait import fixed_points, portrait
from srcore.expressions.printing import sympy_text
from tests.dynamics.series import chosen, exact, frame, predators, study, trees


def terms(study, solution):
    formulas = (sympy.sympify(sympy_text(tree, study.names.inputs)) for tree in solution.trees)
    return [
        {str(term): float(weight) for term, weight in each.as_coefficients_dict().items()}
        for each in formulas
    ]


def test_noisy_predators_with_gaps_give_their_law_and_forecast_the_held_out_end():
    table = frame(predators, [5, 1], np.linspace(0, 25, 120), relative=0.05)
    table.loc[::7, "x"] = table.loc[40:50, "y"] = np.nan
    solution = chosen(rows := study(table, validation=0.2))
    assert terms(rows, solution) == [
        pytest.approx({"x": 1.1, "x*y": -0.4}, rel=0.05),
        pytest.approx({"x*y": 0.25, "y": -0.7}, rel=0.05),
    ]
    assert solution.verdict.trusted and solution.validation.explained > 0.95
    assert solution.start == pytest.approx([5, 1], rel=0.05)


def test_positions_alone_give_an_equation_of_the_second_order():
    time = np.sort(np.random.default_rng(0).uniform(0, 15, 150))
    table = frame(lambda _, y: [y[1], -4 * np.sin(y[0]) - 0.2 * y[1]], [2.2, 0], time, noise=0.02, names="x")
    rows = study(table, "x")
    assert rows.names.states == ("x", "x_rate")
    assert terms(rows, chosen(rows)) == [pytest.approx({"sin(x)": -4, "x_rate": -0.2}, rel=0.05)]


def test_a_driver_is_used_and_an_idle_one_is_not_and_a_whole_series_is_held_out():
    time, parts = np.arange(60.0), []
    for seed in range(4):
        random = np.random.default_rng(seed)
        u = np.repeat(random.uniform(0, 5, 6), 10)
        part = frame(
            lambda t, y, u=u: [0.3 * u[int(t)] - 0.2 * y[0]], [seed], time, 0.03, seed=seed, max_step=0.5
        )
        parts.append(part.assign(u=u, idle=random.normal(size=60), run=f"r{seed}"))
    rows = study(pd.concat(parts), "x", series="run", group="run")
    solution = chosen(rows)
    assert terms(rows, solution) == [pytest.approx({"u": 0.3, "x": -0.2}, rel=0.03)]
    assert rows.observations.held_out.sum() == 60 and solution.validation.errors[0] < 0.05


def test_a_form_that_only_the_search_has_is_taken_refitted_and_pruned():
    rows = study(
        frame(lambda _, y: [2 / (1 + np.exp(3 * y[0] - 4)) - y[0]], [-2], np.linspace(0, 5, 80)), "x"
    )
    solution = chosen(rows, [trees("x", "2.1/(1.1 + 0.02*exp(2.9*x)) - 0.98*x + 0.001*x*x")])
    (found,) = terms(rows, solution)
    assert len(found) == 2 and found["x"] == -1 and solution.training.errors[0] < 1e-5


def test_a_random_walk_is_not_trusted():
    x = np.random.default_rng(3).normal(size=150).cumsum()
    x -= np.linspace(0, x[-1], 150)
    verdict = chosen(study(pd.DataFrame({"t": np.arange(150.0), "x": x}), "x", order=1)).verdict
    assert not verdict.trusted and "does not follow" in verdict.reasons[0]


def test_a_law_that_changes_in_the_held_out_rows_is_not_trusted():
    table = frame(lambda t, y: [-0.3 * y[0] + 3 * (t > 8)], [5], np.linspace(0, 10, 100), 0.02)
    verdict = chosen(study(table, "x", validation=0.2)).verdict
    assert not verdict.trusted and "held-out" in verdict.reasons[1]


def test_fixed_points_have_their_kind_and_period():
    rates, path = (
        trees("xy", "1.1*x - 0.4*x*y", "0.25*x*y - 0.7*y"),
        exact(predators, [5, 1], np.arange(20.0)),
    )
    saddle, centre = fixed_points(rates, path, np.zeros(0))
    assert (saddle.kind, saddle.states, centre.kind) == ("saddle", (0, 0), "centre")
    assert (*centre.states, centre.period) == pytest.approx((2.8, 2.75, 2 * np.pi / np.sqrt(0.77)))
    arrows = portrait(rates, path, np.zeros(0), (0, 1))
    assert arrows.rates == pytest.approx(np.array(predators(0, arrows.points)))
    kinds = [
        each.kind for each in fixed_points(trees("xu", "u*x - x*x*x"), np.array([[-2.0, 2]]), np.ones(1))
    ]
    assert kinds == ["stable point", "unstable point", "stable point"]
