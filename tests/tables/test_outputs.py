import numpy as np
import pytest

from srcore.problem.preparation import prepare
from srcore.tables.recipe import Recipe
from srcore.tables.table import Column, Kind, Table

A, B, C, NOISE = np.random.default_rng(0).uniform(1, 3, (4, 100))


def prepared(columns, **choices):
    table = Table(
        tuple(Column(name, Kind.NUMBER, values) for name, values in columns.items()), np.arange(100)
    )
    return prepare(table, Recipe(**choices), seed=0)[0]


@pytest.mark.parametrize(
    "names", [("Y1", "Y2"), ("out_a", "out_b"), ("Heating load (kW)", "Cooling load (kW)")]
)
def test_a_second_output_is_left_out_with_a_note_and_can_be_had_back(names):
    first, second = names
    columns = {"X1": A, "X2": B, first: np.sin(2 * A) * B + NOISE / 10, second: A / B}
    dataset = prepared(columns)
    assert dataset.inputs == prepared(columns, target=first).inputs == ("X1", "X2")
    assert any(repr(first) in note and "--inputs" in note for note in dataset.notes)
    assert prepared(columns, inputs=("X1", first)).inputs == ("X1", first)


@pytest.mark.parametrize(
    "columns",
    [
        {"x": A, "y": 2 * A},
        {"y1": A, "y2": 2 * A},
        {"x1": A, "x2": B, "y": A * B},
        {"x1": A, "x2": B, "x3": A * B},
        {"a": A, "b": B, "area": A * B, "cost": 3 * A * B},
        {"flow": A, "T1": B, "T2": B + 1 / A},
        {"age": A, "length_cm": A**2, "height_cm": A**2 + NOISE},
        {"age": A, "leaf length": A**2, "leaf width": A**2 + NOISE},
        {"t": A, "y1": A**2, "dose": C, "y2": A**2 * C},
    ],
    ids=" ".join,
)
def test_honest_inputs_stay(columns):
    assert prepared(columns).inputs == tuple(columns)[:-1]
