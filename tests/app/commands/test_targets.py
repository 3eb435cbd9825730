import io
import json
import sqlite3
import threading

import numpy as np
import pandas as pd
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.problem.settings import Settings
from srcore.runs.driving import drive
from srcore.runs.systems import again, create_any
from srcore.store.catalog import open_any
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe

QUICK = "--guesses=2000", "--workers=1", "--seed=1"


@pytest.fixture
def frame():
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 300))
    return pd.DataFrame({"a": a, "P": a * b + noise / 20, "b": b, "Q": a / b + noise / 20})


@pytest.fixture
def file(frame, tmp_path):
    frame.to_csv(tmp_path / "two.csv", index=False)
    return tmp_path / "two.csv"


@pytest.fixture
def found(cli, file):
    return cli("search", file, "--targets=Q,P", "--json", *QUICK).json()


def created(file, recipe=None, **settings):
    recipe = recipe or Recipe(targets=("P", "Q"))
    return create_any(read_table(file), recipe, Settings(workers=1, seed=1, **settings), file.name)


def values(found, frame):
    x = frame[["a", "b"]].to_numpy().T
    return {name: evaluate(parse(formula, ["a", "b"]), x) for name, formula in found["equations"].items()}


def test_a_parent_is_one_run_to_scripts_and_lists(cli, found, file):
    ordinary = cli("search", file, "--json", *QUICK).json()
    assert ordinary.keys() <= found.keys() and (found["status"], found["guesses"]) == ("finished", 2000)
    assert found["recommended"] in [each["id"] for each in found["front"]]
    assert [(each["target"], each["inputs"]) for each in found["members"]] == [(n, ["a", "b"]) for n in "QP"]
    assert [each["id"] for each in cli("runs", "--json").json()] == [ordinary["id"], found["id"]]
    assert "Q = " in cli("runs").out and "P = " in cli("show", found["id"]).out
    assert cli("resume", found["id"], "--guesses=2000", "--json").json()["guesses"] == 4000
    member = found["members"][1]["id"]
    assert cli("show", member, "--json").json()["target"] == "P"
    assert member in cli("library", found["id"]).err
    assert (cli("delete", member).code, cli("delete", found["id"]).code, cli("show", member).code) == (
        2,
        0,
        2,
    )


def test_predictions_scores_and_exports_are_of_the_equations(cli, found, file, frame):
    wanted, id = values(found, frame), found["id"]
    predicted = pd.read_csv(io.StringIO(cli("predict", id, file).out))
    exec(cli("export", id, "--format=python").out, code := {})
    exported = code["predict"](a=frame.a, b=frame.b)
    frame.to_sql("data", database := sqlite3.connect(":memory:"))
    queried = pd.read_sql(cli("export", id, "--format=sql").out, database)
    database.close()
    errors = cli("score", id, file, "--json").json()["errors"]
    for name in "QP":
        for got in predicted[f"prediction_{name}"], exported[name], queried[f"prediction_{name}"]:
            np.testing.assert_allclose(got, wanted[name])
        assert 0 < errors[name] < 0.1
    assert json.loads(cli("export", id, "--format=json").out)["equations"] == found["equations"]
    assert set(pd.read_csv(io.StringIO(cli("export", id, "--format=csv").out)).target) == {"P", "Q"}
    simplest = ",".join(each["front"][0]["id"] for each in found["members"])
    assert cli("export", id, f"--model={simplest}").out != cli("export", id).out
    assert "one model for each" in cli("export", id, "--model=m1").err


def test_a_packed_parent_comes_back_whole_with_its_own_combination(cli, found, tmp_path):
    system = open_any(found["id"])
    system.rename("Both")
    system.recommend([run.summary().front[0] for run in system.members])
    before = cli("show", system.id, "--json").json()
    assert before["equations"] != found["equations"]
    cli("pack", system.id, "--output", pack := tmp_path / "both.paretoscope")
    copy = cli("unpack", pack, "--json").json()
    assert copy["id"] != system.id and (copy["name"], copy["equations"]) == ("Both", before["equations"])
    assert [each["front"] for each in copy["members"]] == [each["front"] for each in before["members"]]
    pack.write_bytes(pack.read_bytes()[:-2000])
    assert "damaged" in cli("unpack", pack).err


def test_members_grow_together_and_are_steered_as_one(cli, file, wait_for):
    system = created(file, seconds=600)
    (driver := threading.Thread(target=drive, args=(system.id,))).start()
    try:
        wait_for(lambda: all(each.state.live and each.front for each in system.summary().members))
        assert cli("pause", system.id, "--json").json()["status"] == "paused"
        assert "goes on" in cli("resume", system.id).err
    finally:
        stopped = cli("stop", system.id, "--json").json()
        driver.join()
    assert {each["status"] for each in (stopped, *stopped["members"])} == {"stopped"}


def test_the_split_is_shared_although_targets_lack_different_rows(frame, file):
    frame.loc[:30, "P"], frame.loc[250:, "Q"] = np.nan, np.nan
    frame.to_csv(file, index=False)
    system = created(file, Recipe(targets=("P", "Q"), derived=(Derived("twice", "2*Q"),)))
    first, second = (run.dataset for run in again(system).members)
    _, here, there = np.intersect1d(first.row_numbers, second.row_numbers, return_indices=True)
    assert (len(first.y), len(second.y), first.inputs) == (269, 250, ("a", "b"))
    assert first.held_out[here].any() and (first.held_out[here] == second.held_out[there]).all()


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--targets=P,R"], "no column named 'R'"),
        (["--targets=P,P"], "named twice"),
        (["--targets=P,Q", "--target=a"], "either"),
        (["--targets=P,Q", "--inputs=a,Q"], "one of the targets"),
        (["--targets=P,Q", "--replicates=2"], "race"),
        (["--targets=P,Q", "--for-target=R:bounds=0.."], "targets are 'P' and 'Q'"),
        (["--targets=P,Q", "--for-target=Q:seconds=1"], "cannot be set"),
        (["--targets=P,Q", "--for-target=Q:increasing=c"], "'c'"),
        (["--targets=P,Q", "--sigma=a"], "one target"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_run(cli, file, options, cause):
    refused = cli("search", file, *options)
    assert refused.code == 2 and cause in refused.err and cli("runs", "--json").json() == []


def test_a_setting_for_one_target_joins_those_for_all(file):
    own = "P:increasing=b", "Q: --loss = absolute"
    first, second = (run.about.settings for run in created(file, increasing=("a",), for_target=own).members)
    assert (first.increasing, first.loss) == (("a", "b"), "auto")
    assert (second.increasing, second.loss) == (("a",), "absolute")


def test_the_report_has_a_part_for_each_target(cli, found, tmp_path):
    assert cli("report", found["id"], "--output", path := tmp_path / "report.html").code == 0
    page = path.read_text("utf-8")
    assert all(f'id="{each["id"]}-{each["recommended"]}"' in page for each in found["members"])
