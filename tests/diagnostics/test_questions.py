import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from srcore.diagnostics.experiments import suggest
from srcore.diagnostics.questions import questions_of
from srcore.errors import UserError
from srcore.expressions.tree import evaluate
from srcore.library.experiments import experiments_csv
from srcore.problem.objective import Objective
from srcore.problem.preparation import prepare
from srcore.tables.encoding import encode
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe
from tests.made_up import formula

RECIPE = Recipe(
    "y",
    ("mass", "gears", "when", "load", "hilly", "age"),
    categories=("gears",),
    derived=(
        Derived("load", "mass/power/gears"),
        Derived("hilly", "load*`road = hill`"),
        Derived("age", "when - built"),
    ),
)


@pytest.fixture
def prepared(tmp_path):
    random, day = np.random.default_rng(0), np.datetime64("2020-01-01")
    lines = [
        f"{random.uniform(1, 3)},{random.integers(50, 90)},{3 + row % 3},{('flat', 'hill')[row % 2]},"
        f"{day + 40 * row},{day - random.integers(900)},{random.normal()}"
        for row in range(60)
    ]
    (path := tmp_path / "cars.csv").write_text("\n".join(["mass,power,gears,road,when,built,y", *lines]))
    return prepare(read_table(path), RECIPE, seed=0)


def members(data):
    return [formula(each, data) for each in ("mass + load", "hilly + `gears = 4`", f"age/`{data.inputs[4]}`")]


def test_only_the_columns_behind_a_formula_are_asked_for(prepared):
    asked = questions_of(*prepared).behind([formula("load", prepared[0])])
    assert [each.name for each in asked] == ["mass", "gears", "power"]
    assert 50 <= asked[2].low < asked[2].typical < asked[2].high < 90


def test_suggestions_are_rows_of_the_file_that_predict_what_they_say(prepared, tmp_path):
    data, encoding = prepared
    found = suggest(members(data), data, Objective(), questions_of(data, encoding), {}, 20)
    (path := tmp_path / "next.csv").write_text(text := experiments_csv(found, classifies=False))
    assert set(next(csv.reader(io.StringIO(text)))[:-3]) == {
        "mass",
        "power",
        "gears",
        "road",
        "when",
        "built",
    }
    x, _ = encode(read_table(path, known=encoding.spellings), encoding, range(len(data.inputs)))
    votes = np.sort([evaluate(each, x) for each in members(data)], axis=0)
    assert votes == pytest.approx(np.array([found.lowest, found.predicted, found.highest]))


def test_a_run_that_kept_no_range_of_a_column_asks_for_one(prepared):
    data, encoding = prepared
    questions, trees = questions_of(data, replace(encoding, extents={})), members(data)[:2]
    with pytest.raises(UserError, match="range of 'power' needs two ends"):
        suggest(trees, data, Objective(), questions, {}, 3)
    found = suggest(trees, data, Objective(), questions, {questions.by_column["power"].key: (60, 70)}, 3)
    assert len(found.predicted) == 3
