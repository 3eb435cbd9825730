"""Kinds of measured table on which symbolic regression tends to recommend nonsense. Each on three seeds."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from paretoscope.cli import main

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate

pytestmark = pytest.mark.parametrize("seed", [1, 2, 3])


class Found:
    def __init__(self, run):
        self.run, self.verdict = run, run["verdict"]
        self.model = next(model for model in run["front"] if model["id"] == run["recommended"])
        self.formula, self.loss = self.model["formula"], run["settings"]["loss"]

    def __call__(self, *inputs):
        return evaluate(parse(self.formula, self.run["inputs"]), np.array(inputs, dtype=float))

    def shape(self, name):
        assert self.verdict["shape"] and self.verdict["shape"]["name"] == name, self.formula
        return self.verdict["shape"]["parameters"]


@pytest.fixture
def random(seed):
    return np.random.default_rng(seed)


@pytest.fixture
def search(seed, tmp_path, capsys):
    def search(columns, *options, guesses=20_000):
        pd.DataFrame(columns).to_csv(tmp_path / "table.csv", index=False)
        fixed = ["--json", f"--seed={seed}", "--workers=1", f"--guesses={guesses}"]
        assert main(["search", str(tmp_path / "table.csv"), *fixed, *options]) == 0
        return Found(json.loads(capsys.readouterr().out))

    return search


def test_replicates_at_six_levels_give_a_curve_that_levels_off(search, random):
    x = np.tile([-1.6, -1, -0.3, 0.3, 0.8, 1.5], 2)
    truth = 1 - 3 / (1 + np.exp(3 * (x + 0.8)))
    found = search({"x": x, "y": truth + 0.03 * random.standard_normal(12)})
    assert np.sqrt(np.mean((found(x) - truth) ** 2)) < 0.1
    assert abs(np.diff(found([0.8, 1.5]))) < 0.2, found.formula


def test_a_last_column_of_error_bars_is_offered_and_then_gives_the_law(search, random):
    k, n = np.array(list(itertools.product([2, 5, 10, 20, 50], [100, 300, 900, 2500, 8000]))).T
    truth = 2.3 * k**0.3 / np.sqrt(n)
    bars = truth * random.uniform(0.01, 0.04, 25)
    columns = {"k": k, "n": n, "y": truth + bars * random.standard_normal(25), "yerr": bars}
    plain = search(columns, guesses=1000).run
    assert (plain["target"], plain["inputs"]) == ("y", ["k", "n"])
    assert any("--sigma" in note for note in plain["notes"])
    powers = search(columns, "--sigma=yerr").shape("product of powers")
    assert powers == pytest.approx({"scale": 2.3, "exponent of k": 0.3, "exponent of n": -0.5}, rel=0.12)


def test_a_perfect_ranking_comes_as_log_odds_with_its_boundary(search, random):
    a, b = random.uniform(1, 5, (2, 200))
    found = search({"a": a, "b": b, "y": np.where(a * b > 7, "yes", "no")}, "--loss=auc", guesses=6000)
    assert found.model["train_error"] == 0 and found.model["size"] <= 7
    assert np.mean((found(a, b) > 0) == (a * b > 7)) > 0.97


def test_a_wave_is_found_on_julian_dates(search, random):
    days = np.sort(random.integers(30, size=50) + random.uniform(0.3, 0.6, 50))
    velocity = 7 + 0.4 * np.sin(2 * np.pi * days / 3.14 + 1) + 0.02 * random.standard_normal(50)
    wave = search({"jd": 2_460_300 + days, "velocity": velocity}, guesses=10_000).shape("wave")
    assert wave == pytest.approx({"period": 3.14, "amplitude": 0.4, "mean": 7}, rel=0.03)


def test_a_narrow_peak_far_from_zero_is_a_gaussian(search, random):
    channel = np.linspace(800, 860, 200)
    counts = 200 + 700 * np.exp(-(((channel - 837.2) / 1.3) ** 2) / 2) + 8 * random.standard_normal(200)
    peak = search({"channel": channel, "counts": counts}).shape("Gaussian peak")
    assert peak == pytest.approx({"centre": 837.2, "width": 1.3, "height": 700, "floor": 200}, rel=0.03)


def test_spikes_are_named_and_not_fitted(search, random):
    x, spiked = np.linspace(0, 10, 100), np.sort(random.choice(100, 5, replace=False))
    y = 3 * np.sin(1.7 * x) + 0.05 * random.standard_normal(100)
    y[spiked] += random.choice([-1, 1], 5) * random.uniform(6, 12, 5)
    found = search({"x": x, "y": y})
    assert found.loss == "robust"
    assert found.shape("wave") == pytest.approx({"period": 2 * np.pi / 1.7, "amplitude": 3}, rel=0.02)
    *first, last = map(str, spiked + 2)
    assert f"Rows {', '.join(first)} and {last} are outliers" in " ".join(found.verdict["warnings"])


def test_one_typo_does_not_hide_a_small_intercept(search, random):
    amount = np.repeat([0, 1, 2, 4, 6, 8, 10, 15.0], 3)
    signal = 0.02 + 0.05 * amount + 0.004 * random.standard_normal(24)
    signal[13] *= 10
    found = search({"amount": amount, "signal": signal}, guesses=5000)
    assert found.model["size"] == 5 and found([0, 10]) == pytest.approx([0.02, 0.52], abs=0.005)


def test_an_exponential_over_nine_decades_holds_at_both_ends(search, random):
    volts = np.linspace(0.1, 0.8, 60)
    truth = 5e-13 * np.exp(30 * volts)
    found = search({"volts": volts, "amps": truth * (1 + 0.02 * random.standard_normal(60))}, guesses=10_000)
    assert found.loss == "proportional" and found.shape("exponential growth")
    np.testing.assert_allclose(found(volts), truth, rtol=0.1)


def test_a_switch_at_a_threshold_is_found(search, random):
    (a, b), (new_a, new_b) = random.uniform(0, 5, (2, 2, 300))
    found = search({"a": a, "b": b, "y": np.where(a > 3, 2 * b, b + 4)}, guesses=10_000)
    assert "Heaviside(a - 3, 0)" in found.formula or "Heaviside(3 - a, 0)" in found.formula, found.formula
    np.testing.assert_allclose(found(new_a, new_b), np.where(new_a > 3, 2 * new_b, new_b + 4), atol=1e-6)


def test_twenty_rows_of_a_design_give_a_product(search, random):
    design = np.array(list(itertools.product([200, 250, 300], [6, 7, 8], [30, 35, 40])), dtype=float)
    length, amplitude, load = design[random.choice(27, 20, replace=False)].T
    truth = 600 * (length / 250) ** 5 * (amplitude / 7) ** -5 * (load / 35) ** -3
    cycles = truth * np.exp(0.15 * random.standard_normal(20))
    found = search({"length": length, "amplitude": amplitude, "load": load, "cycles": cycles})
    assert np.std(np.log(found(length, amplitude, load) / truth)) < 0.25, found.formula


def test_a_change_of_units_does_not_change_what_is_found(search, random):
    dose = random.uniform(0.2, 10, 80)
    rate = 5 * dose / (1.5 + dose) + 0.1 * random.standard_normal(80)
    plain, other = search({"dose": dose, "rate": rate}), search({"dose": 1e4 * dose, "rate": rate / 300})
    assert abs(plain.model["complexity"] - other.model["complexity"]) <= 1
    np.testing.assert_allclose(300 * other(1e4 * dose), plain(dose), atol=0.1)


def test_a_bump_is_no_wave_and_exact_data_keep_their_literals(search, random):
    x, y = random.uniform(1, 9, (2, 90))
    bump = search({"x": x, "z": 20 * x * np.exp(-x / 3) + random.standard_normal(90)})
    assert not any("sin" in each["formula"] or "cos" in each["formula"] for each in bump.run["front"])
    assert search({"x": x, "y": y, "z": x * y / 2}).formula == "x*y/2"
