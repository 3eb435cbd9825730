import json

import numpy as np
import pytest
from paretoscope.cli import main

from srcore import ParetoGPRegressor
from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate


@pytest.fixture
def command(capsys):
    def run(*arguments):
        status, (out, err) = main([*map(str, arguments), "--json"]), capsys.readouterr()
        return json.loads(out) if status == 0 else err

    return run


@pytest.fixture
def table(tmp_path):
    def write(law, noise=0.1):
        random = np.random.default_rng(0)
        a, b = random.uniform(1, 3, (2, 60))
        rows = np.column_stack([a, b, law(a, b) + noise * random.standard_normal(60)])
        np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="a,b,y", comments="")
        return tmp_path / "t.csv", "--guesses", 6000, "--workers", 1, "--seed", 1, "--loss", "squared"

    return write


def curves(run, a):
    return np.array([evaluate(parse(m["formula"], "ab"), np.array([a, a * 0 + 2])) for m in run["front"]])


@pytest.mark.parametrize("scale", [(), ("--log-target",)])
def test_every_model_on_the_front_obeys_over_a_domain_wider_than_the_rows(command, table, scale):
    rules = "--increasing", "a", "--concave", "a", "--bounds", "-1..30", "--domain", "a=0.1..12"
    run = command("search", *table(lambda a, b: 3 * a * b / (1 + a)), *rules, *scale)
    values = curves(run, np.linspace(0.1, 12, 2000))
    assert len(values) > 4 and values.min() >= -1 and values.max() <= 30
    assert np.diff(values).min() > -1e-10 and np.diff(values, 2).max() < 1e-10
    assert run["front"][-1]["train_error"] < 0.13
    assert run["verdict"]["trusted"] and "broken" not in run["verdict"]["rules"].values()
    assert not any("contradict" in each for each in run["verdict"]["warnings"])


def test_a_point_and_a_limit_steer_the_fit(command, table):
    run = command(
        "search", *table(lambda a, b: 5 * a / (1 + a)), "--through", "a=0:0", "--through", "a=inf:5"
    )
    assert curves(run, np.array([0, 1e12])) == pytest.approx(
        np.tile([0, 5], (len(run["front"]), 1)), abs=1e-3
    )
    assert run["front"][-1]["train_error"] < 0.11


def test_a_rule_that_the_rows_contradict_is_named_with_its_rows_and_its_cost(command, table):
    run = command("search", *table(lambda a, b: b + 3 * (a - 1.8) ** 2), "--increasing", "a,b")
    warning = run["verdict"]["warnings"][0]
    assert warning.startswith("The data contradict the rule 'rises with a' in ") and "rows" in warning
    assert "raises the RMSE from 0.0" in warning or "raises the RMSE from 0.1" in warning


def test_a_rule_on_resuming_sets_models_aside_and_dropping_it_brings_them_back(command, table):
    first = command("search", *table(lambda a, b: b + 3 * (a - 1.8) ** 2))
    ruled = command("resume", first["id"], "--increasing", "a", "--guesses", 2000)
    assert np.diff(curves(ruled, np.linspace(1.1, 2.9, 500))).min() > -1e-10
    assert "Rule added: rises with a." in ruled["marks"][-1]["text"]
    free = command("resume", first["id"], "--increasing", "", "--guesses", 1)
    assert free["front"][-1]["train_error"] <= first["front"][-1]["train_error"] * (1 + 1e-9)


def test_a_run_says_so_if_nothing_obeys(command, table):
    rules = "--through", "a=1,b=1:9", "--through", "a=2,b=2:0", "--increasing", "a,b"
    run = command("search", *table(lambda a, b: a * b), *rules)
    assert not run["front"] and "No formula obeys all the rules yet" in run["message"]


def test_a_rule_on_an_input_that_another_is_derived_from_is_refused(command, table):
    refusal = command("search", *table(lambda a, b: a * b), "--derive", "r=a/b", "--increasing", "a")
    assert "cannot move 'a' alone, since 'r'" in refusal


def test_an_estimator_takes_rules_among_its_settings():
    x = np.linspace(1, 3, 40)[:, None]
    told = {"bounds": (0, None), "domain": {"x0": (0, 10)}, "decreasing": ["x0"]}
    model = ParetoGPRegressor(guesses=3000, random_state=1, settings=told).fit(x, 3.2 - x[:, 0])
    predicted = model.predict(np.linspace(0, 10, 500)[:, None])
    assert predicted.min() >= 0 and np.diff(predicted).max() <= 1e-12 and model.score(x, 3.2 - x[:, 0]) > 0.9


def test_rows_left_out_stop_counting_and_come_back_even_from_a_pack(command, table, tmp_path, capsys):
    first = command("search", *table(lambda a, b: a * b + 9 * (np.arange(60) < 3)))
    assert "Row 99 is not among" in command("resume", first["id"], "--without-rows", "99")
    cleaned = command("resume", first["id"], "--without-rows", "2,3..4", "--guesses", 2000)
    assert cleaned["rows"]["train"] == 57 and cleaned["verdict"]["expected_error"] < 0.15
    assert main(["pack", first["id"], "--output", str(tmp_path / "p.paretoscope")]) == 0
    assert main(["delete", first["id"]]) == 0
    assert main(["unpack", str(tmp_path / "p.paretoscope")]) == 0
    capsys.readouterr()
    whole = command("resume", first["id"], "--without-rows", "", "--guesses", 1)
    assert (
        whole["rows"]["train"] == 60 and whole["front"][0]["train_error"] == first["front"][0]["train_error"]
    )


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        (("--through", "a=0:0"), lambda p, q, r: abs(p) < 1e-8),
        (("--bounds", "0..", "--domain", "a=0..3"), lambda p, q, r: 0 <= p < 0.05),
        (("--concave", "a"), lambda p, q, r: -0.02 < r <= 0),
        (("--increasing", "a", "--domain", "a=-9..3"), lambda p, q, r: 0 <= q - 18 * r < 0.2),
    ],
)
def test_a_typed_formula_is_fitted_under_the_rules(command, table, rule, holds):
    file = table(lambda a, b: -1 + a + 0.4 * a**2, noise=0.01)[0]
    found = command("fit", file, "--target", "y", "--formula", "p + q*a + r*a**2", *rule)
    assert holds(*(found["constants"][name]["value"] for name in "pqr")) and found["train_error"] < 0.25
    assert any("A rule holds the constants back" in each for each in found["notes"])
    assert "No constants were found" in command("fit", file, "--target", "y", "--formula", "a**2 - 1", *rule)
