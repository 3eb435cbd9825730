import csv
import io
import json
import re

import numpy as np
import pytest
import sympy

from srcore.exports.formats import FORMATS
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.store.catalog import open_run
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe
from srcore.workbench.editing import refitted, typed
from srcore.workbench.guesses import openable


@pytest.fixture
def found(cli, noisy_file):
    return cli("search", noisy_file, "--guesses=2000", "--seed=1", "--workers=1", "--json").json()


def test_every_model_and_guess_exports_what_predict_gives_and_the_front_shows(cli, found, noisy_file):
    run = open_run(found["id"])
    columns = dict(zip("aby", np.loadtxt(noisy_file, delimiter=",", skiprows=1).T, strict=True))
    guess, own = openable(run)[-1], refitted(run, typed(run, "k*a*b"), all_rows=True)
    for id in [*(model["id"] for model in found["front"]), guess.id, own.id]:
        document = cli("export", run.id, "--model", id, "--format=json").json()
        exec(cli("export", run.id, "--model", id, "--format=python").out, scope := {})
        values = scope["predict"](**{each["name"]: columns[each["name"]] for each in document["inputs"]})
        rows = csv.DictReader(io.StringIO(cli("predict", run.id, noisy_file, "--model", id).out))
        assert [float(row["prediction"]) for row in rows] == pytest.approx(values + np.zeros(100), rel=1e-9)
        misses = (values - columns["y"])[~run.dataset_for(run.model(id)).held_out]
        assert np.sqrt(np.mean(misses**2)) == pytest.approx(document["train_error"], rel=1e-9)


def test_the_default_is_the_recommended_model_as_text(cli, found):
    (model,) = (each for each in found["front"] if each["id"] == found["recommended"])
    assert cli("export", found["id"]).out == model["formula"] + "\n"
    assert all(cli("export", found["id"], "--format", name).out.endswith("\n") for name in FORMATS)


def test_excel_refers_to_the_columns_of_the_searched_file(cli, noisy_file):
    id = cli("search", noisy_file, "--inputs=b", "--guesses=2000", "--workers=1", "--json").json()["id"]
    formula = cli("export", id, "--format=excel", "--model", typed(open_run(id), "2*b").id).out
    assert formula == "=IF(ISNUMBER(B2),2*B2,NA())+N(\"B2 is 'b'\")\n"


def test_the_front_is_a_table_that_no_spreadsheet_runs(cli, tmp_path):
    (tmp_path / "falling.csv").write_text("x,y\n" + "".join(f"{x},{-3 * x * x}\n" for x in range(1, 30)))
    found = cli("search", tmp_path / "falling.csv", "--guesses=5000", "--workers=1", "--json").json()
    rows = list(csv.DictReader(io.StringIO(cli("export", found["id"], "--format=csv").out)))
    assert any(model["formula"].startswith("-") for model in found["front"])
    for row, model in zip(rows, found["front"], strict=True):
        assert row["formula"][0] not in "=+-@" and float(row["train_error"]) == model["train_error"]
        assert sympy.sympify(row["formula"]) == sympy.sympify(model["formula"])
        assert ("recommended" in row["pick"]) == (row["id"] == found["recommended"])


def test_mistakes_are_named(cli, found, noisy_file):
    empty = create(read_table(noisy_file), Recipe(), Settings(), "noisy.csv")
    for arguments, message in [
        ((found["id"], "--format=fortran"), "latex"),
        ((found["id"], "--model=m9999"), "no model 'm9999'"),
        ((found["id"], "--format=csv", "--model=m1"), "whole front"),
        ((empty.id,), "has no models"),
    ]:
        result = cli("export", *arguments)
        assert (result.code, result.out) == (2, "") and message in result.err


def test_a_report_replaces_no_file_unasked(cli, found, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / f"{found['id']}-report.html"
    path.write_text("mine")
    assert cli("report", found["id"]).code == 2 and path.read_text() == "mine"
    assert cli("report", found["id"], "--force").code == 0
    assert f"Model {found['recommended']}" in path.read_text(encoding="utf-8")
    assert "Cannot write" in cli("report", found["id"], "--output=no/such/folder.html").err


def test_columns_named_as_sympys_constants_stay_columns_in_every_document(cli, tmp_path):
    (path := tmp_path / "beams.csv").write_text(
        "E,I,y\n" + "".join(f"{n % 7 + 1},{n % 5 + 2},{(n % 7 + 1) * (n % 5 + 2)}\n" for n in range(35))
    )
    found = cli("search", path, "--guesses=3000", "--seed=1", "--workers=1", "--json").json()
    formulas = [
        found["front"][-1]["formula"],
        cli("export", found["id"]).out,
        list(csv.DictReader(io.StringIO(cli("export", found["id"], "--format=csv").out)))[-1]["formula"],
        cli("fit", path, "--formula=k*E*I", "--json").json()["formula"],
    ]
    assert [sympy.sympify(each).free_symbols for each in formulas] == [set(sympy.symbols("E I"))] * 4


@pytest.mark.parametrize("target", ["y", "state"])
def test_a_report_holds_no_rows_unless_asked(cli, tmp_path, target):
    a, noise = np.random.default_rng(0).uniform(1, 3, (2, 60))
    y = a + noise
    rows = [f"{each},{value},{'bad' if value > 4 else 'ok'}" for each, value in zip(a, y, strict=True)]
    (path := tmp_path / "secret.csv").write_text("\n".join(["a,y,state", *rows]))
    options = f"--target={target}", "--inputs=a", "--guesses=1000", "--workers=1", "--json"
    id = cli("search", path, *options).json()["id"]

    def plotted(*options):
        assert cli("report", id, "--output", tmp_path / "report.html", "--force", *options).code == 0
        page = (tmp_path / "report.html").read_text("utf-8")
        figures = re.findall(r'class="plot (\w+)"><script type="application/json">(.*?)</script>', page)
        return {name: json.loads(figure)["data"] for name, figure in figures}

    figures = plotted()
    assert "tree" in figures and "fit" not in figures
    assert not any("customdata" in trace for trace in figures.get("roc", ()))
    assert "fit" in plotted("--with-rows")
