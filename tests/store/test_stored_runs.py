"""Runs that earlier releases stored, on a made-up table of pendulums. Never make these files again.

Each has its `.json`: what that release said of the run.
"""

import json
import shutil
from pathlib import Path

import pytest

from srcore.expressions.origins import Origin
from srcore.expressions.printing import text
from srcore.expressions.tree import Literal, Parameter, constants_of
from srcore.library import ensembles
from srcore.library.pooling import pool
from srcore.runs import steering
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store.about import FORMAT, format_of
from srcore.store.catalog import open_run
from srcore.store.packing import pack, unpack
from srcore.store.shrinking import shrink
from srcore.store.stream import Points
from srcore.tables.table import Reading
from srcore.workbench import editing
from srcore.workbench.prediction import predict

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=[1, 2])
def stored(request, home):
    said = json.loads((STORED / f"format-{request.param}.json").read_bytes())
    if request.param == 1:
        shutil.unpack_archive(STORED / "format-1.zip", home / "runs")
        return open_run(said["id"]), said
    return unpack(STORED / "format-2.paretoscope"), said


def described(run):
    pins = [
        [model.id, text(model.tree, run.about.inputs), model.train_error, note] for model, note in run.pins()
    ]
    own = [[model.id, model.parent, model.change] for model in run.own_models()]
    return json.loads(json.dumps(document(run) | {"pins": pins, "own": own, "arrivals": len(run.arrivals())}))


def assert_holds(found, said):
    """Later releases may add keys, and other processors may round otherwise."""
    if isinstance(said, dict):
        for key, value in said.items():
            assert_holds(found[key], value)
    elif isinstance(said, list):
        for pair in zip(found, said, strict=True):
            assert_holds(*pair)
    else:
        assert found == (pytest.approx(said) if isinstance(said, float) else said)


def test_a_stored_run_opens_whole_and_can_be_packed(stored, tmp_path):
    run, said = stored
    assert_holds(described(run), said)
    assert run.model("accurate").validation_error <= run.model("recommended").validation_error
    assert document(run)["verdict"]["trusted"]
    assert isinstance(run.stream.over_time(), Points)
    (tmp_path / "new.csv").write_text("length,angle,bob\n1,0.1,brass\n")
    assert predict(run, tmp_path / "new.csv", Reading(), None).values[0] == pytest.approx(2.007, abs=0.06)
    pack(run, tmp_path / "packed")
    assert_holds(described(unpack(tmp_path / "packed")), {key: said[key] for key in said if key != "id"})


def test_a_stored_run_keeps_its_error_its_complexity_and_its_origins(stored):
    run, said = stored
    settings = run.about.settings
    assert settings.loss == said["settings"]["loss"] != "auto"
    assert (settings.complexity, settings.strategy) == ("nodes", "pareto")
    assert "step" not in settings.operators
    origins = {Origin(each) for each in run.stream.over_time().guesses["origin"]}
    assert {Origin.DIRECT_FIT, Origin.CROSSOVER} <= origins and Origin.SHAPE_MUTATION not in origins


@pytest.mark.parametrize("shrunk", [False, True])
def test_a_stored_run_resumes(stored, shrunk):
    run, said = stored
    if shrunk:
        shrink(run)
    assert steering.resume(run, changes={"guesses": 1000})
    drive(run.id)
    now = described(run)
    assert now["status"] == "finished" and now["guesses_plotted"] == now["guesses"] >= said["guesses"] + 1000
    for old in said["front"]:
        assert any(
            new["complexity"] <= old["complexity"] and new["train_error"] <= old["train_error"]
            for new in now["front"]
        )
    assert_holds(now["pins"], said["pins"])
    assert format_of(run.folder) == FORMAT


@pytest.fixture
def in_format_2(home):
    """Unpacking would upgrade a run, so this one comes as a folder."""
    shutil.unpack_archive(STORED / "format-2-ensembles.zip", home / "runs")
    run = open_run("lively-marten")
    assert format_of(run.folder) == 2
    return run


def test_an_own_model_upgrades_the_run_that_gets_it(in_format_2):
    editing.typed(in_format_2, "k*a*b")
    assert format_of(in_format_2.folder) == FORMAT


def test_an_ensemble_upgrades_the_run_that_gets_its_copy(in_format_2):
    library = pool([in_format_2.id])
    ensembles.save(library, ensembles.gather(library, library.models, 3))
    assert format_of(in_format_2.folder) == FORMAT


def test_constants_that_were_fixed_are_literals_whatever_their_digits(stored):
    run, _ = stored

    def kinds():
        return [type(each) for each in constants_of(run.model("u1").tree).values()]

    assert kinds() == [Parameter, Literal, Literal]  # of 2.025*sqrt(length)*(1 + angle**2/16)
    run.user.set_json("own/u1", run.user.get_json("own/u1") | {"fixed": [0]})
    assert kinds() == [Literal, Parameter, Parameter]
