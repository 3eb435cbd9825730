import io

import numpy as np
import pandas as pd
import pytest
import sympy

from srcore import ParetoGPDynamics
from tests.dynamics.series import exact, frame, predators

QUICK = ("--guesses", 1500, "--workers", 1, "--seed", 0)


@pytest.fixture(autouse=True)
def few_fits(monkeypatch):
    monkeypatch.setattr("srcore.runs.reviewing.COUNTED_FITS", 12)


def saved(table, folder):
    table.to_csv(path := folder / "series.csv", index=False)
    return path


def test_the_equations_shown_are_those_simulated_scored_exported_and_packed(cli, tmp_path):
    file = saved(frame(predators, [5, 1], np.linspace(0, 20, 80), relative=0.02), tmp_path)
    found = cli("search", file, "--time", "t", "--rates", "x,y", *QUICK, "--json").json()
    run, equations = found["id"], found["equations"]
    assert found["verdict"]["trusted"] and "simulation" in found["verdict"]["reasons"][0]
    assert found["guesses_plotted"] == found["guesses"] > 0

    rows = pd.read_csv(io.StringIO(cli("simulate", run, "--start", "x=2,y=4", "--until", 30).out))
    assert list(rows) == ["t", "x", "y"] and (rows.t.iloc[0], rows.t.iloc[-1]) == (0, 30)
    shown = sympy.lambdify(["t", ["x", "y"]], [sympy.sympify(each) for each in equations.values()])
    assert rows[["x", "y"]].T.to_numpy() == pytest.approx(exact(shown, [2, 4], rows.t.to_numpy()), rel=1e-5)
    assert rows.x.to_numpy() == pytest.approx(exact(predators, [2, 4], rows.t.to_numpy())[0], rel=0.15)

    assert cli("export", run).out == "".join(f"d{name}/dt = {each}\n" for name, each in equations.items())
    assert "dx/dt = " in cli("show", run).out
    other = saved(frame(predators, [2, 4], np.linspace(0, 10, 40), noise=0.01), tmp_path)
    assert cli("score", run, other, "--json").json()["r2"] > 0.99
    assert cli("report", run, "--with-rows", "--output", tmp_path / "report.html").code == 0
    report = (tmp_path / "report.html").read_text("utf-8")
    assert f"dx/dt = {equations['x']}" in report
    assert "<td>saddle" in report, equations
    cli("pack", run, "--output", tmp_path / "run.paretoscope")
    cli("delete", run)
    assert cli("unpack", tmp_path / "run.paretoscope").code == 0
    assert ParetoGPDynamics.from_run(run).equations_ == equations

    assert f"Name the whole run, {run}." in cli("simulate", f"{run}_1").err
    lines = cli("export", run, "--model", "m1,m1").out.splitlines()
    assert all(sympy.sympify(line.partition("=")[2]).is_number for line in lines)
    for options, cause in {
        ("--start", "z=1"): "'z' is no state",
        ("--start", "x"): "as in x=1",
        ("--until", "-1"): "must end",
        ("--step", "0"): "above 0",
        ("--from", "5"): "Give the start of 'x' and 'y'",
        ("--series", "b"): "one series",
    }.items():
        assert (done := cli("simulate", run, *options)).code == 2 and cause in done.err


def test_dates_drivers_and_rules_carry_through_and_a_blow_up_ends_the_rows(cli, tmp_path):
    table = frame(lambda _, y: [0.02 * y[0] ** 2 - 0.2 * y[0]], [9], np.arange(30.0), 0.001).assign(
        u=[0, 1] * 15
    )
    file = saved(table.assign(t=pd.date_range("2024-03-01", periods=30)), tmp_path)
    found = cli("search", file, "--time", "t", "--rates", "x", *QUICK, "--json").json()
    assert (found["time_unit"], found["drivers"]) == ("days since 2024-03-01", ["u"])
    done = cli("simulate", found["id"], "--start", "x=12", "--until", "2024-04-30")
    assert done.code == 2 and "blows up at 2024-03-09" in done.err
    assert done.out.splitlines()[-1].startswith("2024-03-09,")

    ruled = cli("search", file, "--time", "t", "--rates", "x", "--decreasing", "x", *QUICK, "--json").json()
    rate = sympy.lambdify(["x", "u"], sympy.sympify(ruled["equations"]["x"]))
    assert (np.diff([rate(x, 0) for x in np.linspace(0.3, 9, 50)]) <= 1e-9).all()


def test_rates_are_predicted_from_positions_alone_and_from_dates(cli, tmp_path):
    days = np.arange(60.0)
    table = frame(lambda t, y: [y[1], 0.01 * t - 0.09 * y[0]], [2, 0], days, 0.001, names="x")
    file = saved(table.assign(t=pd.date_range("2024-03-01", periods=60)), tmp_path)
    options = ("--time", "t", "--rates", "x", "--inputs", "t", "--order", 2)
    run = cli("search", file, *options, "--form", "a*x + b*t + x_rate*f(x)", *QUICK, "--json").json()["id"]
    done = cli("predict", run, file)
    assert "lacks 'x_rate'" in done.err
    predicted = pd.read_csv(io.StringIO(done.out)).prediction.to_numpy()
    assert predicted == pytest.approx(0.01 * days - 0.09 * table.x.to_numpy(), abs=0.01)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda rows: rows[::-1], (), "not sorted"),
        (lambda rows: rows.assign(t=rows.t // 2), (), "repeated"),
        (lambda rows: rows[:7], (), "too few points"),
        (lambda rows: rows.assign(y=rows.y.where(rows.t < 3)), (), "'y' has 3 values"),
        (lambda rows: rows.assign(y=2.0), (), "same in every row"),
        (lambda rows: rows.assign(y=list("ab") * 10), (), "must be numbers"),
        (lambda rows: rows, ("--lags", 1), "lags"),
        (lambda rows: rows, ("--strategy", "boosting"), "boosting"),
    ],
)
def test_what_cannot_give_equations_gets_one_message(cli, tmp_path, change, options, cause):
    file = saved(change(frame(predators, [5, 1], np.arange(20.0))), tmp_path)
    done = cli("search", file, "--time", "t", "--rates", "x,y", *options)
    assert done.code == 2 and cause in done.err and done.err.count("\n") == 1


def test_a_form_keeps_its_shape_and_its_limits_on_the_trajectory(cli, tmp_path):
    table = frame(lambda _, y: [0.8 * y[0] * (1 - y[0] / 50)], [2], np.linspace(0, 10, 40), relative=0.01)
    options = ("--time", "t", "--rates", "x", "--form", "r*x*(1 - x*f(x))", "--limit", "r=..0.75")
    found = cli("search", saved(table, tmp_path), *options, *QUICK, "--json").json()
    assert found["equations"]["x"].startswith("0.75*x*(1 - ")
    formulas = {model["id"]: model["formula"] for model in found["front"]}
    assert formulas[found["recommended"]] == found["equations"]["x"]
    assert {found["elbow"], found["accurate"]} <= formulas.keys()
    refused = cli("resume", found["id"], "--form", "f(x)")
    assert refused.code == 2 and "Form cannot be changed" in refused.err
