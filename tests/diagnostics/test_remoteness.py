from itertools import product

import numpy as np
import pytest

from srcore.diagnostics.remoteness import Neighbourhood

SOURCES = {
    "even": lambda random, shape: random.random(shape),
    "normal": lambda random, shape: random.normal(size=shape),
    "decades": lambda random, shape: 10 ** random.uniform(-3, 3, shape),
    "switches": lambda random, shape: 1.0 * (random.random(shape) < 0.3),
}


def far(rows, *points):
    return Neighbourhood.of(rows, range(len(rows))).is_far(np.array(points, float).T).tolist()


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("inputs", [1, 4, 57])
def test_hardly_any_new_row_from_the_same_source_is_far_however_often_rows_repeat(source, inputs):
    random = np.random.default_rng(0)
    rows, new = source(random, (inputs, 400)), source(random, (inputs, 500))
    assert np.mean(far(rows, *new.T)) < 0.01 and not any(far(rows, *rows.T))
    if len(np.unique(rows)) > 2:
        assert far(np.tile(rows, 3), *new.T) == far(rows, *new.T)


def test_six_rows_leave_room_between_them():
    random = np.random.default_rng(0)
    assert np.mean([far(random.random((2, 6)), *random.random((50, 2))) for _ in range(40)]) < 0.06


@pytest.mark.parametrize("unit", [1, 1e-200, 1e308])
def test_an_empty_corner_is_far_in_any_unit_and_despite_an_outlier(unit):
    rows = np.random.default_rng(0).random((2, 600)) / 1000
    rows = np.c_[rows[:, rows.sum(axis=0) < 1e-3], [1, 0]] * unit
    points = np.array([[0.9, 0.9], [0.4, 0.5], [0.9, 0.05]]) / 1000 * unit
    assert far(rows, *points) == [True, False, False]


def test_a_corner_is_far_among_many_inputs_that_move_together():
    random = np.random.default_rng(0)
    rows = random.random(500) + random.normal(0, 0.1, (57, 500))
    assert far(rows, np.arange(57) % 2, np.full(57, 0.5)) == [True, False]


@pytest.mark.parametrize(
    "levels", [[(0, 10)] * 5, [(1, 2, 5, 10, 20)] * 3, [np.linspace(0, 1, 100), (20, 40, 60)]]
)
def test_nothing_between_the_levels_of_a_design_is_far(levels):
    rows = np.array(list(product(*levels)), float).T
    between = np.random.default_rng(0).uniform(rows.min(axis=1), rows.max(axis=1), (300, len(rows)))
    assert not any(far(rows[:, 1:], *between))


def test_a_setting_of_switches_that_never_occurs_is_far():
    assert far(np.tile([[0.0, 1, 0], [0, 0, 1]], 30), (1, 1), (1, 0)) == [True, False]


def test_a_wide_gap_in_one_input_is_far():
    rows = np.r_[np.linspace(0, 2, 50), np.linspace(8, 10, 50)][None]
    assert far(rows, [5], [2.3], [30], [np.nan]) == [True, False, True, False]


def test_only_the_inputs_that_are_used_count():
    rows, point = np.tile(np.linspace(0, 1, 50), (2, 1)), np.array([[0.0], [1.0]])
    assert [Neighbourhood.of(rows, used).is_far(point)[0] for used in ([0, 1], [1], [])] == [1, 0, 0]
