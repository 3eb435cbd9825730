import io

import numpy as np
import pandas as pd
import pytest

from srcore.errors import UserError
from srcore.problem.preparation import prepare
from srcore.problem.settings import Settings
from srcore.runs.systems import create_any
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe, Split
from srcore.workbench.editing import typed
from srcore.workbench.prediction import predict, predict_each

IN_TIME = {"time": "day", "series": "tank"}


@pytest.fixture
def frame():
    """Two series whose rows alternate. In each, y = 0.5*(y before) + (u before)."""
    tanks = []
    for seed, tank in enumerate(("east", "west")):
        u, y = np.random.default_rng(seed).uniform(0, 1, 30), [seed + 1.0]
        for driver in u[:-1]:
            y.append(0.5 * y[-1] + driver)
        tanks.append(
            pd.DataFrame({"day": pd.date_range("2024-01-01", periods=30), "tank": tank, "u": u, "y": y})
        )
    return pd.concat(tanks).sort_values("day", kind="stable").reset_index(drop=True)


@pytest.fixture
def saved(tmp_path):
    def save(frame):
        frame.to_csv(tmp_path / "series.csv", index=False)
        return tmp_path / "series.csv"

    return save


def created(file, **recipe):
    return create_any(read_table(file), Recipe(**IN_TIME, **recipe), Settings(), file.name)


def test_earlier_values_stay_within_their_series_and_the_ends_are_held_out(frame, saved):
    derived = Derived("d", "diff(u, 2)"), Derived("c", "cumsum(u)")
    recipe = Recipe("y", ("u", "d", "c"), derived=derived, lags=2, **IN_TIME)
    data, _ = prepare(read_table(saved(frame)), recipe, 0)
    tanks = frame.groupby("tank")
    wanted = {"u": frame.u, "d": tanks.u.diff(2), "c": tanks.u.cumsum()}
    wanted |= {f"{name}_lag{steps}": tanks[name].shift(steps) for steps in (1, 2) for name in "yu"}
    assert data.inputs == tuple(wanted)
    np.testing.assert_allclose(data.x.T, pd.DataFrame(wanted)[4:])
    assert np.flatnonzero(data.held_out).min() >= len(data.y) - 12 and data.held_out.sum() == 11
    whole, _ = prepare(read_table(saved(frame)), Recipe("y", split=Split.GROUPS, lags=1, **IN_TIME), 0)
    assert frame.tank[2:][whole.held_out].nunique() == 1 and whole.held_out.sum() == 29


@pytest.mark.parametrize("formula, leaks", [("diff(y)", 1), ("cumsum(2*y)", 1), ("lag(diff(y), 1)", 0)])
def test_the_present_target_never_becomes_an_input(frame, saved, formula, leaks):
    recipe = Recipe("y", derived=(Derived("a", formula), Derived("b", "a + u")), **IN_TIME)
    inputs = prepare(read_table(saved(frame)), recipe, 0)[0].inputs
    assert {"a", "b"}.intersection(inputs) == (set() if leaks else {"a", "b"})


@pytest.mark.parametrize(
    "rows, recipe, cause",
    [
        (slice(None), {"time": "day"}, "repeated.*rows 2 and 3.*--series"),
        (slice(None, None, -1), IN_TIME, "not sorted.*2024-01-30 to 2024-01-29"),
        (slice(None), {"time": "tank"}, "numbers or dates"),
        (slice(6), IN_TIME | {"lags": 3}, "3 points"),
        (slice(None), {"derived": (Derived("next", "lag(y, -1)"),)}, "Later rows"),
    ],
)
def test_faults_of_a_series_are_named(frame, saved, rows, recipe, cause):
    with pytest.raises(UserError, match=cause):
        prepare(read_table(saved(frame[rows])), Recipe("y", **recipe), 0)


def test_a_slip_in_a_label_and_the_gap_that_it_leaves_are_told(frame, saved):
    frame.loc[8, "tank"] = "east."
    notes = " ".join(prepare(read_table(saved(frame)), Recipe("y", lags=1, **IN_TIME), 0)[0].notes)
    assert "3 series of up to 30 points: the shortest is 'east.', with 1" in notes and "uneven" in notes


def test_a_search_finds_the_recurrence_and_works_on_another_file(cli, frame, saved):
    options = "--time=day", "--series=tank", "--lags=1", "--guesses=3000", "--workers=1", "--seed=1"
    id = cli("search", saved(frame), *options, "--json").json()["id"]
    assert cli("resume", id, "--guesses=100").code == 0
    other = frame[20:].assign(tank=frame.tank + " 2")
    predicted = pd.read_csv(io.StringIO(cli("predict", id, saved(other)).out)).prediction
    np.testing.assert_allclose(predicted, [np.nan, np.nan, *other.y[2:]])
    assert cli("score", id, saved(other), "--json").json()["rows"] == 38
    code = cli("export", id, "--format=python").out
    assert "y_lag1: the value of 'y' 1 row earlier in the same series of 'tank', in order of 'day'" in code
    exec(code, names := {})
    assert names["predict"](y_lag1=4, u_lag1=1) == pytest.approx(3)


@pytest.mark.parametrize(
    "recipe, formula",
    [
        ({"lags": 1}, "0.5*y_lag1 + u_lag1"),
        ({"derived": (Derived("a", "diff(cumsum(lag(y/2 + u)))"),)}, "a"),
        ({"derived": (Derived("a", "lag(y/2 + u)"),)}, "a"),
        ({"derived": (Derived("a", "lag(y/2 - u)"), Derived("d", "diff(y)")), "target": "d"}, "-a"),
    ],
)
def test_a_forecast_feeds_itself_where_the_target_is_blank_or_on_request(frame, saved, recipe, formula):
    run = created(saved(frame), **{"target": "y"} | recipe)
    id = typed(run, formula).id
    truth = predict(run, saved(frame), model_id=id).values
    blank = predict(run, saved(frame.assign(y=frame.y[:10])), model_id=id)
    np.testing.assert_allclose(blank.values, truth)
    assert any("stand in" in note and "50 rows" in note for note in blank.notes)
    wrong = saved(frame.assign(y=frame.y.where(frame.index < 2 * (1 + np.isnan(truth[2])), 99)))
    np.testing.assert_allclose(predict(run, wrong, model_id=id, free=True).values, truth)
    assert abs(predict(run, wrong, model_id=id).values[-1]) > 40


def test_a_file_may_give_a_lagged_input_itself(frame, saved):
    run = created(saved(frame), target="y", lags=1)
    other = frame.assign(u_lag1=frame.groupby("tank").u.shift(), y=frame.y[:2]).drop(columns="u")
    forecast = predict(run, saved(other), model_id=typed(run, "0.5*y_lag1 + u_lag1").id)
    np.testing.assert_allclose(forecast.values[2:], frame.y[2:])


def test_several_targets_feed_each_other(frame, saved):
    system = created(saved(frame), targets=("u", "y"), lags=1)
    ids = [typed(run, each).id for run, each in zip(system.members, ("y_lag1", "-u_lag1"), strict=True)]
    u, y = predict_each(system, saved(frame), model_id=",".join(ids), free=True)
    np.testing.assert_allclose([u.values[8], y.values[8]], [frame.u[0], frame.y[0]])


def test_lags_have_the_units_of_their_columns(frame, saved):
    recipe = Recipe(targets=("y",), derived=(Derived("a", "u*diff(u, 2)"),), lags=2, **IN_TIME)
    system = create_any(read_table(saved(frame)), recipe, Settings(unit=("u=s", "y=m")), "series.csv")
    assert {"y_lag2=m", "u_lag1=s", "a=s^2"} <= set(system.members[0].about.settings.unit)
