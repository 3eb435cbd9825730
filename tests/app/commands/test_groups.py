import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from srcore.exports.formats import FORMATS
from srcore.expressions.limits import MAX_GROUPS
from tests.grouped import HEIGHTS, LABELS, RATES, decays, saved, values_of


def search(cli, frame, tmp_path, *options, guesses=2500):
    file = saved(frame, tmp_path / "table.csv")
    usual = "--per", "subject", "--inputs", "t", "--loss", "squared", "--workers", 1, "--seed", 1, "--json"
    result = cli("search", file, *usual, "--guesses", guesses, *options)
    assert result.code == 0, result.err
    run = result.json()
    return run, next(model for model in run["front"] if model["id"] == run["recommended"])


def test_each_group_gets_its_own_rate_and_the_table_goes_wherever_the_model_does(cli, tmp_path):
    frame = decays(noise=0.01)
    run, model = search(cli, frame, tmp_path)
    assert run["inputs"] == ["t"] and tuple(model["groups"]) == LABELS
    own = np.abs([sorted(each.values(), key=abs) for each in model["group_values"].values()])
    assert own == pytest.approx(np.column_stack([RATES, HEIGHTS]), rel=0.05)
    for each in run["front"]:
        values = [values_of(each["groups"][label], rows) for label, rows in frame.groupby("subject")]
        assert np.sqrt(np.mean((np.concatenate(values) - frame.y) ** 2)) == pytest.approx(each["train_error"])
    assert "has its own" in " ".join(run["verdict"]["reasons"])

    predicted = pd.read_csv(io.StringIO(cli("predict", run["id"], tmp_path / "table.csv").out)).prediction
    assert np.sqrt(np.mean((predicted - frame.y) ** 2)) == pytest.approx(model["train_error"])
    digits = repr(abs(next(iter(model["group_values"]["x"].values()))))[:4]
    for format in (*FORMATS, "csv"):
        assert digits in cli("export", run["id"], "--format", format).out, format
    assert "±" in cli("show", run["id"]).out
    assert cli("report", run["id"], "--output", tmp_path / "report.html").code == 0

    cli("pack", run["id"], "--output", tmp_path / "pack.paretoscope")
    assert cli("delete", run["id"]).code == cli("unpack", tmp_path / "pack.paretoscope").code == 0
    assert cli("show", run["id"], "--json").json()["front"] == run["front"]
    resumed = cli("resume", run["id"], "--guesses", 1500, "--json").json()
    assert resumed["front"][-1]["train_error"] <= run["front"][-1]["train_error"]
    assert "--per" in cli("library", run["id"]).err


def test_a_new_group_is_named_and_can_be_fitted_from_a_few_rows(cli, tmp_path):
    frame = decays()
    tiny = pd.DataFrame({"subject": "tiny", "mass": 1.0, "t": [1.0, 2.0], "y": [5.0, 3.0]})
    run, _ = search(cli, pd.concat([frame[frame.subject != "z"], tiny]), tmp_path)
    assert "'tiny'" in " ".join(run["notes"])
    whole, few = saved(frame, tmp_path / "whole.csv"), saved(frame.tail(3), tmp_path / "few.csv")
    result = cli("predict", run["id"], whole)
    missing = pd.read_csv(io.StringIO(result.out)).prediction.isna()
    assert "'z'" in result.err and (missing == (frame.subject == "z")).all()
    scored = cli("score", run["id"], whole, "--json")
    assert "'z'" in scored.err and scored.json()["rows"] == (frame.subject != "z").sum()
    result = cli("predict", run["id"], whole, "--fit-on", few)
    assert pd.read_csv(io.StringIO(result.out)).prediction.to_numpy() == pytest.approx(frame.y, rel=1e-6)
    assert "Too few rows" in cli("predict", run["id"], whole, "--fit-on", saved(frame.tail(1), few)).err


def test_a_form_shares_what_the_groups_share_and_is_tested_on_whole_groups(cli, tmp_path):
    options = "--form", "h*exp(-k*t)", "--group", "subject", "--decreasing", "t"
    run, model = search(cli, decays(noise=0.01, rates=0.7), tmp_path, *options, guesses=600)
    assert model["parameters"] == {"k": pytest.approx(0.7, rel=0.02)}
    assert [each["h"] for each in model["group_values"].values()] == pytest.approx(HEIGHTS, rel=0.03)
    assert run["rows"]["validation"] == 15 and model["validation_error"] < 0.02


def test_a_fit_agrees_with_fitting_each_group_alone_and_keeps_the_rates_in_order(cli, tmp_path):
    def law(t, a, b, c):
        return a * (np.exp(-b * t) - np.exp(-c * t))

    frame = decays(noise=0.01, rows=20)
    frame.y -= np.repeat(HEIGHTS, 20) * np.exp(-4 * frame.t)
    options = "fit", saved(frame, tmp_path / "table.csv"), "--formula", "y = a*(exp(-b*t) - exp(-c*t))"
    result = cli(*options, "--per", "subject", "--start", "a=2,b=0.5,c=3", "--json")
    found, noise = result.json(), np.sqrt(result.json()["rss"] / (120 - 18))
    for (label, rows), *start in zip(frame.groupby("subject"), HEIGHTS, RATES, strict=True):
        values, spread = curve_fit(law, rows.t, rows.y, [*start, 4], [noise] * 20, absolute_sigma=True)
        own = found["group_constants"][label].values()
        assert [each["value"] for each in own] == pytest.approx(values, rel=1e-3)
        assert [each["stderr"] for each in own] == pytest.approx(np.sqrt(np.diag(spread)), rel=1e-2)
    assert "--shared c" in result.err and "--shared b" not in result.err
    shared = cli(*options, "--per", "subject", "--shared", "c", "--limit", "b=0.4..1", "--json").json()
    assert shared["constants"]["c"]["value"] == pytest.approx(4, rel=0.1)
    assert shared["group_constants"]["v"]["b"]["value"] == 0.4
    assert shared["degrees_of_freedom"] == 120 - 13 and "limit" in json.dumps(shared["notes"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--per", "t"), "two groups"),
        (("--per", "subjekt"), "subjekt"),
        (("--per", "y", "--target", "y"), "the target"),
        (("--per", "y", "--targets", "mass,y"), "'y' is the target"),
        (("--per", "y"), "not the target"),
        (("--per", "subject", "--strategy", "boosting"), "boosting"),
        (("--per", "subject", "--loss", "worst"), "worst"),
        (("--per", "subject", "--replicates", 2), "--per"),
        (("--per", "subject", "--form", "f(t, subject)"), "▸subject"),
    ],
)
def test_what_groups_cannot_take_is_refused_by_name(cli, tmp_path, options, words):
    result = cli("search", saved(decays(), tmp_path / "table.csv"), *options)
    assert result.code == 2 and words in result.err


def test_too_many_groups_are_refused(cli, tmp_path):
    rows = np.arange(3 * (MAX_GROUPS + 1))
    file = saved(pd.DataFrame({"g": rows // 3, "x": rows % 7, "y": rows % 11}), tmp_path / "table.csv")
    result = cli("search", file, "--per", "g")
    assert result.code == 2 and f"up to {MAX_GROUPS:,}" in result.err


def test_a_shape_in_the_groups_label_is_refused(cli, tmp_path):
    file = saved(decays(), tmp_path / "table.csv")
    result = cli("search", file, "--per=subject", "--increasing=subject", "--guesses=100", "--workers=1")
    assert result.code == 2 and "the groups' label" in result.err


def test_every_group_passes_through_a_value_that_a_shared_parameter_must_meet(cli, tmp_path):
    frame = decays(noise=0.01).assign(y=lambda rows: (1 + rows.subject.factorize()[0]) * rows.t + rows.y / 50)
    run, model = search(cli, frame, tmp_path, "--form", "h*t + c", "--through", "t=0:0.1", guesses=500)
    assert model["train_error"] < 0.2
    for formula in (formula for each in run["front"] for formula in each["groups"].values()):
        assert values_of(formula, frame.assign(t=0.0)) == pytest.approx(0.1)
