import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.kernels import layout
from srcore.kernels.algebra.terms import join_terms
from srcore.kernels.constraints.admission import admit
from srcore.kernels.evolution.trial import constrain, score
from srcore.kernels.optimiser.fitting import fit_parameters
from tests.searching import NAMES, dataset_of, island_of, program_of, terms_of


def discount(dataset, formula):
    island = island_of(dataset)
    error = fit_parameters(
        island.state, terms_of(island, formula), island.data, layout.WORKING, False, 20, 1e-9
    )
    child = island.state["child"]
    join_terms(island.state["rules"], island.state["terms"], child)
    child["sample_error"] = error
    assert admit(island.state, child)
    return score(island.state, island.data) / error * constrain(island.state, island.data, child)


def test_a_rough_fit_competes_on_its_leave_one_out_error():
    dataset = dataset_of(lambda a, b, c: a + b * c, rows=32, noise=1.0)
    a, b, c = dataset.x
    design, y = np.column_stack([a, b * c, 1 / c, np.ones(32)]), dataset.y
    left_out = [
        y[row] - design[row] @ np.linalg.lstsq(np.delete(design, row, 0), np.delete(y, row))[0]
        for row in range(32)
    ]
    plain = np.linalg.norm(left_out) / np.linalg.norm(y - design @ np.linalg.lstsq(design, y)[0])
    leverages = np.diag(design @ np.linalg.pinv(design))
    expected = plain * np.sqrt(1 + np.mean(leverages**2 / (1 - leverages)))
    assert discount(dataset, "2*a + 2*b*c + 2/c + 2") == pytest.approx(expected, rel=1e-3)


def test_a_close_fit_competes_on_its_own_error():
    assert discount(dataset_of(lambda a, b, c: a + b * c, rows=32, noise=0.0001), "2*a + 2*b*c + 2") == 1


def test_a_wave_needs_a_few_values_a_period():
    dataset = dataset_of(lambda a, b, c: np.sin(9 * a), noise=0.3)
    assert discount(dataset, "2*sin(9.01*a) + 2") < 1.3
    dataset.x[0] = np.round(2 * dataset.x[0]) / 2
    assert discount(dataset, "2*sin(9.01*a) + 2") > 3


def test_a_spike_that_mends_one_row_counts_double():
    dataset = dataset_of(lambda a, b, c: a, noise=0.1)
    dataset.x[0, 0], dataset.y[0] = 3.2, 5
    assert discount(dataset, "2*a + 2") < 1.05
    assert discount(dataset, "2*a + 2*step(a - 3.1) + 2") > 2


@pytest.mark.parametrize(
    ("formula", "handicap"),
    [
        ("2*a + 2/b", 1),
        ("2*sqrt(b - 0.999)", 1.2),
        ("2/(3.2 - b)", 1.2),
        ("exp(exp(b))", 1.2),
        ("2/(b - 2)", 3),
    ],
)
def test_a_formula_is_handicapped_for_trouble_among_the_rows_and_less_so_around_them(formula, handicap):
    island = island_of(dataset_of(lambda a, b, c: a + b))
    assert constrain(island.state, island.data, program_of(parse(formula, NAMES))) == handicap
