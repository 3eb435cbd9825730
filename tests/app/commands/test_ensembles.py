"""The stored files are 0.3.1's, on a made-up table. Never make them again.

Each of two runs holds an `e1`. That of ready-dolphin has only lively-marten's models, and its input `b`.
"""

import csv
import io
import shutil
from pathlib import Path

import numpy as np
import pytest

from srcore.diagnostics.response import response_of
from srcore.library.ensembles import reopened
from srcore.store.catalog import open_holder

STORED = Path(__file__).parents[2] / "store" / "stored"
RUNS = "ready-dolphin", "lively-marten"
SAID = np.array([[4.216143727, 4.223960468, 4.223476308], [3.182552999, 3.225410535, 3.216143727]])
"""The lowest member, the highest and the prediction that 0.3.1 gave for two rows."""


@pytest.fixture
def old_runs(home):
    shutil.unpack_archive(STORED / "format-2-ensembles.zip", home / "runs")


@pytest.fixture
def predicted(cli, tmp_path):
    (file := tmp_path / "new.csv").write_text("a,b,site\n1.5,2,north\n2.5,1.2,south\n")

    def predict(id, *more):
        result = cli("predict", id, file, *more)
        assert result.code == 0, result.err
        return np.array([row[-3:] for row in csv.reader(io.StringIO(result.out))][1:], float)

    return predict


@pytest.fixture
def new_runs(cli, tmp_path):
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 60))
    rows = zip(a, b, ["north", "south"] * 30, a * b + np.tile([1, 0], 30) + noise / 10, strict=True)
    (file := tmp_path / "sites.csv").write_text(
        "a,b,site,y\n" + "".join("{},{},{},{}\n".format(*each) for each in rows)
    )
    options = "--guesses=3000", "--workers=1", "--seed=1", "--json"
    return [
        cli("search", file, f"--inputs={names}", *options).json()["id"] for names in ("a,site", "a,b,site")
    ]


def listed(cli):
    return {each["name"]: each["id"] for each in cli("ensembles", "--json").json()}


def band_at_first_row(id):
    library, found = reopened(open_holder(id))
    values = {"a": 1.5, "b": 2, "site": 0}
    held = {factor.key: values[factor.name] for factor in found.factors}
    members = [member.tree for member in found.members]
    curves = response_of(found.ensemble.tree, library.dataset, found.factors, held, members).curves
    return [edge[0] for curve in curves if curve.factor.name == "site" for edge in curve.band]


def test_a_named_ensemble_outlives_all_its_runs_and_goes_only_when_deleted(cli, new_runs, predicted):
    saved = cli("ensemble", *new_runs, "--name=Größe <b>", "--json").json()
    id, before = saved["ensemble"], predicted(saved["run"], "--model", saved["id"])
    assert (saved["run"], saved["id"]) == (new_runs[0], "e1")
    for run in new_runs:
        assert cli("delete", run).code == 0
    assert listed(cli)["Größe <b>"] == id and "Größe <b>" in cli("ensembles").out
    assert np.array_equal(predicted(id), before)
    assert band_at_first_row(id) == pytest.approx(before[0, :2])
    errors = [member.train_error for member in reopened(open_holder(id))[1].members]
    assert errors == pytest.approx([member["train_error"] for member in saved["members"]])
    exec(cli("export", id, "--format=python").out, scope := {})
    assert scope["predict"](a=1.5, b=2, site="north") == pytest.approx(before[0, 2])
    assert cli("export", id, "--model=m1").code == 2
    assert cli("delete", id).code == 0
    assert id not in listed(cli).values() and "no ensemble called" in cli("export", id).err


@pytest.mark.parametrize("order", [RUNS, RUNS[::-1]])
def test_old_ensembles_are_saved_with_their_rows_when_deleting_comes_first(cli, old_runs, predicted, order):
    for run in order:
        assert cli("delete", run).code == 0
    ids = listed(cli)
    assert set(ids) == {f"y (e1 of {run})" for run in RUNS}
    for id in ids.values():
        assert predicted(id) == pytest.approx(SAID)
        library, found = reopened(open_holder(id))
        assert len(library.dataset.y) == 40 and found.members[0].train_error == pytest.approx(0.0669278777)


def test_a_run_whose_results_are_damaged_still_gives_up_its_ensemble(cli, old_runs, home, predicted):
    (home / "runs" / RUNS[0] / "results" / "cache.db").write_bytes(b"\xff" * 5000)
    assert cli("delete", RUNS[0]).code == 0
    assert predicted(listed(cli)[f"y (e1 of {RUNS[0]})"]) == pytest.approx(SAID)


def test_an_old_packed_ensemble_has_its_band_without_the_run_that_had_an_input(cli, predicted):
    runs = [cli("unpack", STORED / "format-2-ensemble.paretoscope", "--json").json()["id"] for _ in range(2)]
    assert predicted(runs[0], "--model=e1") == pytest.approx(SAID)
    for run in runs:
        cli("delete", run)
    (id,) = listed(cli).values()
    assert open_holder(id).dataset is None
    assert predicted(id) == pytest.approx(SAID) and band_at_first_row(id) == pytest.approx(SAID[0, :2])


def test_a_deleted_ensemble_stays_gone_and_no_id_is_given_twice(cli, new_runs):
    first = cli("ensemble", *new_runs, "--json").json()
    cli("delete", first["ensemble"])
    assert listed(cli) == {} and cli("export", first["run"], "--model", first["id"]).code == 2
    second = cli("ensemble", *new_runs, "--json").json()
    assert second["ensemble"] != first["ensemble"] and second["id"] != first["id"]


def test_a_doubt_about_an_ensemble_is_kept_with_it(cli, old_runs):
    result = cli("ensemble", *RUNS, "--json")
    assert "worse ones have joined" in reopened(open_holder(result.json()["ensemble"]))[1].doubt in result.err


def test_a_damaged_ensemble_is_listed_and_can_be_deleted(cli, old_runs, home):
    damaged, sound = listed(cli).values()
    for run in RUNS:
        cli("delete", run)
    (home / "ensembles" / damaged / "ensemble.json").write_text("[]")
    assert f"The ensemble {damaged} is damaged" in cli("ensembles").out
    assert cli("delete", damaged).code == 0 and list(listed(cli).values()) == [sound]
