import json

import numpy as np
import pytest
from paretoscope.cli import main

from srcore.errors import UserError
from srcore.estimators.regressor import ParetoGPRegressor
from srcore.expressions.printing import text
from srcore.store.catalog import open_run
from srcore.workbench.editing import typed

UNITS = ["--unit=v=km/h", "--unit=angle=deg", "--unit=g=m/s^2", "--unit=reach=m"]


@pytest.fixture
def throws(tmp_path):
    v, angle, g = np.random.default_rng(0).uniform([[20], [10], [2]], [[120], [80], [12]], (3, 80))
    rows = np.column_stack([v, angle, g, (v / 3.6) ** 2 * np.sin(2 * np.radians(angle)) / g])
    np.savetxt(path := tmp_path / "throws.csv", rows, delimiter=",", header="v,angle,g,reach", comments="")
    return path


def answer(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_law_in_mixed_units_is_found_shown_resumed_and_edited(throws, capsys):
    found = answer(capsys, "search", throws, *UNITS, "--workers=1", "--seed=1", "--guesses=8000")
    (model,) = (each for each in found["front"] if each["id"] == found["recommended"])
    assert model["train_error"] == 0 and model["units"]["strict"]
    assert sorted(each["pure"] for each in model["units"]["numbers"]) == [1, 2]
    assert found["units"]["target_group"] == "12.96*g*reach/v**2"
    assert answer(capsys, "resume", found["id"], "--guesses=500")["units"] == found["units"]
    run = open_run(found["id"])
    for each in run.summary().front:
        again = typed(run, text(each.tree, run.about.inputs))
        assert again.train_error == pytest.approx(each.train_error, abs=1e-9)
    with pytest.raises(UserError, match="clash in v \\+ g"):
        typed(run, "a*(v + g)")


def test_a_fit_converts_so_that_its_constants_are_pure(throws, capsys):
    found = answer(capsys, "fit", throws, "--formula", "c*v**2*sin(2*angle)/g", *UNITS)
    assert (found["constants"]["c"]["value"], found["constants"]["c"]["unit"]) == (pytest.approx(1), "1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--unit=v=blorps"], "The unit of 'v': There is no unit called 'blorps'"),
        (["--unit=w=m"], "no column 'w'"),
        (["--unit=v"], "COLUMN=UNIT"),
        (["--unit=v=m", "--unit=v=s"], "two units"),
        ([*UNITS, "--strategy=boosting"], "Boosting takes no units"),
        ([*UNITS, "--seed-formulas", "a*exp(v)"], "exp takes a pure number"),
    ],
)
def test_a_mistake_in_the_units_is_one_message(throws, capsys, options, message):
    assert main(["search", str(throws), *options]) == 2
    assert message in capsys.readouterr().err


def test_inspect_offers_the_units_that_it_knows(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text(
        "T (C),v [km/h],mass (before),share\n1,2,3,4%\n5,6,8,9%\n3,1,2,7%\n"
    )
    offered = {each["column"]: each["unit"] for each in answer(capsys, "inspect", path)["units"]}
    assert offered == {"T (C)": "°C", "v [km/h]": "km/h", "share": "1"}


def test_an_estimator_takes_units():
    x = np.random.default_rng(0).uniform(1, 3, (50, 2))
    y, settings = x[:, 0] / x[:, 1] / 3.6, {"unit": {"x0": "km", "x1": "h", "y": "m/s"}}
    fitted = ParetoGPRegressor(guesses=2000, random_state=0, settings=settings).fit(x, y)
    np.testing.assert_allclose(fitted.predict(x), y)
    with pytest.raises(ValueError, match="no column 'x7'"):
        ParetoGPRegressor(settings={"unit": {"x7": "m"}}).fit(x, y)
