import numpy as np
import pandas as pd
import pytest

from srcore.store.catalog import open_run
from srcore.workbench.editing import typed
from srcore.workbench.scoring import new_rows

QUICK = "--guesses=3000", "--workers=1", "--seed=1"


def table(seed, rows=80):
    random = np.random.default_rng(seed)
    a, b, w, noise = random.uniform(1, 3, (4, rows))
    site = random.choice(["north", "south"], rows)
    y = a / b + (site == "south") + noise / 10
    return pd.DataFrame(
        {"a": a, "b": b, "site": site, "w": w, "y": y, "state": np.where(y > 1.7, "high", "low")}
    )


@pytest.fixture
def search(cli, tmp_path):
    def run(*options):
        table(0).to_csv(tmp_path / "train.csv", index=False)
        return cli("search", tmp_path / "train.csv", "--json", *QUICK, *options).json()

    return run


@pytest.mark.parametrize(
    "options",
    [
        ["--target=y", "--inputs=site,r", "--derive=r=a/b", "--weights=w", "--loss=absolute"],
        ["--target=z", "--inputs=a,b,site", "--derive=z=2*y", "--sigma=w", "--log-target"],
        ["--target=y", "--inputs=a,b", "--balance"],
        ["--target=state", "--inputs=a,b,site"],
    ],
)
def test_the_training_file_scores_the_training_errors(cli, search, tmp_path, options):
    found = search(*options)
    scored = cli("score", found["id"], tmp_path / "train.csv", "--json").json()
    assert scored["rows"] == 80
    assert {each["id"]: each["error"] for each in scored["front"]} == pytest.approx(
        {each["id"]: each["train_error"] for each in found["front"]}, abs=1e-9
    )


def test_rows_that_the_run_already_had_are_counted(search, tmp_path):
    run, file = open_run(search("--target=y", "--inputs=a,b,site")["id"]), tmp_path / "test.csv"
    pd.concat([table(1, 20), table(1, 20), table(0)[:5].assign(y=9.0)]).to_csv(file, index=False)
    assert "already" not in " ".join(new_rows(run, file).notes)
    pd.concat([table(1, 20), table(0)[:7]]).to_csv(file, index=False)
    assert "already had 7 of these rows" in new_rows(run, file).notes[-1]


def test_rows_that_cannot_be_used_are_named_and_left_out(cli, search, tmp_path):
    run = open_run(search("--target=y", "--inputs=a,b,site", "--weights=w")["id"])
    other = table(1, 20)
    other.loc[0, "y"], other.loc[3, "site"], other.loc[5, "a"], other.loc[6, "w"] = None, "east", None, 0
    other.iloc[:, ::-1].to_csv(file := tmp_path / "test.csv", index=False)
    rows, kept = new_rows(run, file), other.drop([0, 3, 5, 6])
    assert [note.split(": ")[-1] for note in rows.notes[-4:]] == ["row 2.", "row 7.", "row 5.", "row 8."]
    wanted = np.average((kept.a / kept.b - kept.y) ** 2, weights=kept.w) ** 0.5
    assert rows.error(typed(run, "a/b")) == pytest.approx(wanted)
    assert "16 rows of test.csv" in cli("score", run.id, file).out
    for column, cause in (("y", "needs the target 'y'"), ("a", "needs 'a'")):
        other.drop(columns=column).to_csv(file, index=False)
        assert (refused := cli("score", run.id, file)).code == 2 and cause in refused.err


def test_a_split_holds_out_both_ends_of_an_input(cli, search, tmp_path):
    data = open_run(search("--target=y", "--inputs=a,b", "--extremes=b")["id"]).dataset
    assert data.held_out[np.argsort(data.x[1])].tolist() == [True] * 8 + [False] * 64 + [True] * 8
    for options, cause in ((["--extremes=site"], "holds text"), (["--split=extremes"], "name the column")):
        assert cause in cli("search", tmp_path / "train.csv", *options).err
