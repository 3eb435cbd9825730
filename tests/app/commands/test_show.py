import re

import numpy as np
import pytest
from paretoscope.commands.front_table import broken

from srcore.expressions.tree import evaluate
from srcore.store.catalog import open_run
from srcore.workbench.editing import typed


def test_a_front_on_long_headers_fits_one_screen_and_pastes_back(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "140")
    x = np.random.default_rng(0).uniform(1, 3, (7, 250))
    names = [
        f"{word} of the fresh mixture (component {at})(kg per batch)" for at, word in enumerate("ABCDEFG")
    ]
    y = x[0] * x[1] + np.sqrt(x[2]) / x[3] + np.sin(x[4] * x[5]) + x[6] ** 2 * np.abs(x[0] - x[3])
    header = ",".join([*names, "Crushing strength (MPa)"])
    np.savetxt(file := tmp_path / "wide.csv", np.vstack([x, y]).T, delimiter=",", header=header, comments="")
    out = cli("search", file, "--guesses=15000", "--workers=1", "--seed=1", f"--symbol={names[0]}=q").out
    run, lines = open_run(out.partition(":")[0]), out.splitlines()
    summary = run.summary()
    assert len(lines) <= 28 and max(map(len, lines)) <= 100 and len(summary.front) > 20
    assert all(re.search(rf"^{id} ", out, re.MULTILINE) for id in summary.state.picks.values())
    assert "q: A of the fresh" in " ".join(out.split()) and "guide the picks" in " ".join(out.split())
    assert " MPa on new rows" in out
    pasted = typed(run, re.search(r"Recommended: (.*(\n  .*)*)", out)[1])
    assert evaluate(pasted.tree, x) == pytest.approx(evaluate(summary.recommended.tree, x), abs=0.05)

    assert cli("symbols", run.id, "q=ρ").code == 0
    whole = cli("show", run.id, "--all").out
    assert "ρ" in whole and all(re.search(rf"^{each.id} ", whole, re.MULTILINE) for each in summary.front)
    assert "ρ" not in str(cli("show", run.id, "--json").json()["front"])


def test_a_formula_breaks_between_terms_if_it_can():
    assert broken("1.5·a·b − 2.5·c·d + e", 12) == ["1.5·a·b", "− 2.5·c·d", "+ e"]
    assert broken("1.5e-7·alpha·beta/gamma", 13) == ["1.5e-7·alpha·", "beta/gamma"]


def test_an_ensemble_has_no_validation_column_if_nothing_is_held_out(cli, noisy_file):
    id = cli("search", noisy_file, "--guesses=3000", "--workers=1", "--seed=1", "--json").json()["id"]
    for printed in cli("ensemble", id).out, cli("ensembles").out:
        assert "Training" in printed and "validation" not in printed.lower()
