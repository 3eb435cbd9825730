import numpy as np
import pytest

from srcore.estimators.rows import Rows
from srcore.problem.preparation import prepare
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.tables.recipe import Recipe


def repeated(settings, times):
    a, b, y = np.tile(np.random.default_rng(1).normal(size=(3, settings)), times)
    return {"a": a, "b": b, "y": y}


@pytest.mark.parametrize(("settings", "share", "held"), [(200, None, 40), (14, 0.2, 3), (199, None, 0)])
def test_rows_with_the_same_inputs_stay_on_one_side(table_of, settings, share, held):
    columns = repeated(settings, 5)
    columns["y"] = columns["y"] + np.random.default_rng(2).normal(0, 0.01, 5 * settings)
    dataset, _ = prepare(table_of(**columns), Recipe(validation=share), seed=3)
    sides = dataset.held_out.reshape(5, settings)
    assert (sides == sides[0]).all() and sides[0].sum() == held
    assert ("held out together" if held else f"only {settings} different") in dataset.notes[-1]


def test_a_table_without_repeats_keeps_the_split_of_its_seed(table_of):
    rows = np.arange(40)
    dataset, _ = prepare(table_of(a=rows % 8, b=rows // 8, y=np.sin(rows)), Recipe(validation=0.2), seed=3)
    assert set(np.flatnonzero(dataset.held_out)) == set(np.random.default_rng(3).choice(40, 8, replace=False))


def test_a_file_and_an_estimator_split_the_same_rows_alike(table_of):
    a, b, y = repeated(30, 3).values()
    rows = Rows.of(np.column_stack([a, b]), y, np.ones(90))
    dataset, _ = prepare(table_of(a=rows.x[0], b=rows.x[1], y=rows.y), Recipe(), seed=3)
    assert dataset.held_out.tolist() == rows.split(None, 3, False)[0].tolist()


def test_no_category_is_held_out_whole(table_of):
    kinds = [f"kind {row % 25}" for row in range(200)]
    table = table_of(kind=kinds, y=np.sin(np.arange(200)))
    dataset, _ = prepare(table, Recipe(categories=("kind",)), seed=3)
    assert dataset.x[:, ~dataset.held_out].any(axis=1).all()


def test_copies_of_noise_are_no_evidence_for_a_formula(table_of):
    run = create(table_of(**repeated(14, 5)), Recipe(), Settings(guesses=20_000, seed=1, workers=1), "noise")
    drive(run.id)
    assert run.summary().recommended.size <= 4
