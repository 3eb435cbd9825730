import csv
import io

import numpy as np
import pytest

from srcore.exports.formats import FORMATS
from srcore.store.catalog import delete_run, open_run
from srcore.workbench.editing import typed


def rows_of(result):
    assert result.code == 0, result.err
    return list(csv.DictReader(io.StringIO(result.out)))


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def write(path, **columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def searched(cli, path, seed, *more):
    return cli("search", path, "--guesses=8000", f"--seed={seed}", "--workers=1", "--json", *more).json()[
        "id"
    ]


@pytest.mark.parametrize(
    "law", [lambda a, b: np.tanh(2 * (a - 3)), lambda a, b: b * np.exp(-((a - 3) ** 2) / 2)]
)
def test_the_band_is_wider_in_a_gap_and_the_suggestions_fall_there(cli, law, tmp_path):
    random = np.random.default_rng(1)
    a, b = np.r_[random.uniform(1, 2.3, 80), random.uniform(3.7, 5, 80)], random.uniform(1, 5, 160)
    path = write(tmp_path / "gap.csv", a=a, b=b, y=law(a, b) + random.normal(0, 0.05 * law(a, b).std(), 160))
    runs = [searched(cli, path, seed, "--validation=0") for seed in (1, 2)]
    saved = cli("ensemble", *runs, "--json").json()

    a, b = random.uniform(1.1, 4.9, (2, 300))
    rows = rows_of(
        cli("predict", saved["run"], write(tmp_path / "all.csv", a=a, b=b), "--model", saved["id"])
    )
    width, gap = (
        np.array([float(r["highest_member"] or "inf") - float(r["lowest_member"] or 0) for r in rows]),
        abs(a - 3) < 0.7,
    )
    assert np.median(width[gap]) > 2 * np.median(width[~gap])

    rows = rows_of(cli("ensemble", *runs, "--suggest=10"))
    assert len({tuple(row.values()) for row in rows}) == 10
    assert (abs(column(rows, "a") - 3) < 0.7).sum() >= 8
    narrowed = column(rows_of(cli("ensemble", *runs, "--suggest=5", "--range=a=4:4.5")), "a")
    assert 4 <= narrowed.min() < narrowed.max() <= 4.5


def test_an_ensemble_is_whole_without_its_other_runs_and_exports_what_it_predicts(cli, noisy_file):
    runs = [
        searched(cli, noisy_file, 1, "--validation=0", "--inputs=a,b"),
        searched(cli, noisy_file, 2, "--validation=0", "--derive=ratio=a/b"),
    ]
    saved = cli("ensemble", *runs, "--members=4", "--json").json()
    assert cli("ensemble", *runs, "--members=4", "--json").json() == saved
    assert cli("ensemble", *runs, "--members=3", "--json").json()["id"] == "e2"
    for wrong in ("--members=2", "--suggest=0", "--suggest=3 --range=c=1:2", "--suggest=3 --range=a=2:1"):
        assert cli("ensemble", *runs, *wrong.split()).code == 2
    delete_run(next(id for id in runs if id != saved["run"]))

    which = saved["run"], "--model", saved["id"]
    rows = rows_of(cli("predict", saved["run"], noisy_file, *which[1:]))
    predicted, given = column(rows, "prediction"), {name: column(rows, name) for name in "ab"}
    assert list(rows[0])[-3:] == ["lowest_member", "highest_member", "prediction"]
    assert np.sqrt(np.mean((predicted - column(rows, "y")) ** 2)) == pytest.approx(saved["train_error"])
    exported = {name: cli("export", *which, "--format", name) for name in FORMATS}
    assert {each.code for each in exported.values()} == {0}
    exec(exported["python"].out, scope := {})
    assert scope["predict"](**given) == pytest.approx(predicted, rel=1e-12)
    assert cli("export", saved["run"], "--model=e3").code == 2


@pytest.mark.parametrize("labels", [("No", "Yes"), ("-1", "1"), ("sound", "worn")])
def test_a_classifier_predicts_a_probability_and_the_users_own_label(cli, labels, tmp_path):
    a = np.linspace(-3, 3, 40)
    path = write(tmp_path / "classes.csv", a=a, state=np.array(labels)[(a + np.sin(40 * a) > 0).astype(int)])
    run = open_run(
        cli("search", path, "--guesses=1", "--workers=1", f"--positive={labels[1]}", "--json").json()["id"]
    )
    which = "--model", typed(run, "2*a").id
    rows = rows_of(cli("predict", run.id, path, *which))
    assert list(rows[0])[-2:] == ["probability", "prediction"]
    assert column(rows, "probability") == pytest.approx(1 / (1 + np.exp(-2 * a)))
    assert [row["prediction"] for row in rows] == [labels[int(each > 0)] for each in a]
    assert {row["state"] for row in rows} == set(labels)
    rows = rows_of(cli("predict", run.id, path, *which, "--threshold=0.9"))
    assert [row["prediction"] for row in rows] == [labels[int(each > np.log(3))] for each in a]
    assert cli("export", run.id, *which).out.startswith("1/(1 + exp(-2*a))\n")


def test_a_derived_column_is_written_out_on_request(cli, noisy_file):
    found = cli(
        "search",
        noisy_file,
        "--guesses=1",
        "--workers=1",
        "--derive=r=a/b",
        "--derive=s=r+1",
        "--inputs=s",
        "--json",
    )
    which = found.json()["id"], "--model", typed(open_run(found.json()["id"]), "2*s").id
    assert cli("export", *which).out.startswith("2*s\n# 's' is")
    assert cli("export", *which, "--expand").out == "2*(a/b + 1)\n"
    for name in FORMATS:
        assert cli("export", *which, "--expand", "--format", name).code == 0
