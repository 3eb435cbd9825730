from types import SimpleNamespace

import numpy as np

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.kernels import layout
from srcore.kernels.evolution.confirmation import hangs_on_rounding, score_in_full
from srcore.kernels.interpreter.evaluation import backward, forward, line_of
from srcore.kernels.translation import read_program
from tests.searching import NAMES, dataset_of, island_of, program_of, random_trees

DATASET = dataset_of(lambda a, b, c: a * b + c, rows=1100, low=0.2, high=0.9)


def root_line(program):
    return line_of(SimpleNamespace(code=program["code"]), program["size"] - 1)


def test_values_match_plain_numpy():
    sheet = island_of(DATASET).data.double[layout.WORKING]
    for tree in random_trees(300):
        expected, program = evaluate(tree, sheet[layout.INPUTS :]), program_of(tree)
        forward(program, sheet, 0, sheet.shape[1])
        values, defined = sheet[root_line(program)], np.abs(expected) < 1e4
        np.testing.assert_allclose(
            values[defined], expected[defined], rtol=1e-8, atol=1e-9, err_msg=str(tree)
        )


def test_derivatives_match_finite_differences():
    island, checked = island_of(DATASET), 0
    sheet, fitter = island.data.double[layout.SCREEN], island.state["fitter"]
    fitter["wanted"] = 1
    for tree in random_trees(400, height=3):
        program = program_of(tree)
        forward(program, sheet, 0, sheet.shape[1])
        sheet[layout.ADJOINTS + program["size"] - 1] = 1
        backward(program, sheet, fitter)
        for node in np.flatnonzero(program["code"][: program["size"]] == layout.PARAMETER):
            sides = []
            for step in (1e-6, -1e-6, 0):
                moved = program_of(tree)
                moved["value"][node] += step
                sides.append(evaluate(read_program(moved), sheet[layout.INPUTS :]))
            above, below = (sides[0] - sides[2]) / 1e-6, (sides[2] - sides[1]) / 1e-6
            smooth = np.isclose(above, below, rtol=1e-3, atol=1e-5) & (np.abs(sides[2]) < 1e3)
            np.testing.assert_allclose(
                sheet[layout.ADJOINTS + node][smooth], above[smooth], rtol=2e-3, atol=1e-4
            )
            checked += smooth.any()
    assert checked > 100


def test_a_step_that_is_undefined_fails_even_if_the_result_is_not():
    island = island_of(DATASET)
    assert score_in_full(island.state, program_of(parse("a + 1/(1/(b - b))", NAMES)), island.data) == np.inf


def test_cancellation_hangs_on_rounding():
    island = island_of(DATASET)
    assert hangs_on_rounding(island.state, program_of(parse("1e9*(exp(1e-9*a) - 1)", NAMES)), island.data)
    assert not hangs_on_rounding(island.state, program_of(parse("10*(exp(0.1*a) - 1)", NAMES)), island.data)
