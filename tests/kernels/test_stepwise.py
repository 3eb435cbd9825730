import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.kernels import layout
from srcore.kernels.evolution.stepwise import linearise_parent, score_test, step_forward
from srcore.kernels.translation import read_program
from tests.searching import NAMES, dataset_of, island_of, program_of


def fitted_program(formula):
    program = program_of(parse(formula, NAMES))
    program["code"][program["code"] == layout.LITERAL] = layout.PARAMETER
    return program


def missed(columns, y):
    design = np.column_stack([*columns, np.ones(len(y))])
    return np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_a_score_test_foresees_what_a_regression_gains(precision):
    dataset = dataset_of(lambda a, b, c: a * np.exp(0.3 * b) + 0.2 * a * c, noise=0.3, rows=256)
    (a, b, c), island = dataset.x, island_of(dataset)
    sheet, parent = (
        getattr(island.data, precision)[layout.WORKING],
        fitted_program("1.1*a*exp(0.4*b)"),
    )
    assert linearise_parent(island.state, parent, sheet)
    sites = np.flatnonzero(parent["code"][: parent["size"]] == layout.PARAMETER).tolist()
    slopes = [a * np.exp(0.4 * b), 1.1 * a * b * np.exp(0.4 * b)]
    left = dataset.y - 1.1 * slopes[0]
    plain = [missed(slopes, left) - missed([*slopes, slope * c], left) for slope in slopes]
    found = [score_test(island.state, sheet, site, layout.INPUTS + 2) for site in sites]
    assert np.multiply(found, np.abs(left).mean() ** 2 * len(left)) == pytest.approx(plain, rel=0.02)


def test_a_step_forward_mostly_adds_an_input_that_the_screen_could_not_show():
    dataset = dataset_of(lambda a, b, c: 2 * a * b + 0.25 * c, noise=1.0, rows=2000)
    island, parent = island_of(dataset), "2*a*b + 0.5"
    errors = []
    for _ in range(9):
        assert step_forward(island.state, island.data, fitted_program(parent), 20)
        errors.append(np.std(dataset.y - evaluate(read_program(island.state["child"]), dataset.x)))
    assert np.median(errors) < 0.993 * np.std(dataset.y - evaluate(parse(parent, NAMES), dataset.x))


def test_no_step_is_taken_without_room():
    island = island_of(dataset_of(lambda a, b, c: a + b))
    assert not step_forward(island.state, island.data, fitted_program("2*a + 2"), 8)
