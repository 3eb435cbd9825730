from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Call, evaluate, nodes
from srcore.problem.complexity import complexity
from srcore.problem.losses import Loss
from srcore.problem.settings import Complexity, Initialisation, Settings
from tests.made_up import has_pole, tree_error
from tests.searching import EVERY_OPERATOR, NAMES, dataset_of, rounds_of


def awkward(a, b, c):
    return 5 + np.abs(a - 2) * b + np.tanh(3 * c - 6)


NOISY = dataset_of(awkward, rows=300, noise=0.1, held_out=60)
VARIANTS = [
    *({"loss": loss} for loss in (Loss.ABSOLUTE, Loss.RELATIVE)),
    *({"complexity": measure} for measure in list(Complexity)[1:]),
    {"log_target": True},
    {"fit_constants": False},
    {"operators": EVERY_OPERATOR, "initialisation": Initialisation.FULL},
]


def formulas(rounds):
    return [(model.id, text(model.tree, NAMES)) for model in rounds[-1].front]


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_every_model_has_the_error_and_complexity_that_it_shows(settings):
    rounds, settings = rounds_of(NOISY, 8000, **settings), Settings(**settings)
    assert len(rounds[-1].front) >= 4
    for model in (model for each in rounds for model in each.models):
        assert model.train_error == pytest.approx(
            tree_error(model.tree, NOISY, ~NOISY.held_out, settings), rel=1e-9
        )
        assert model.validation_error == tree_error(model.tree, NOISY, NOISY.held_out, settings)
        assert model.complexity == complexity(model.tree, NAMES, settings)


@pytest.mark.parametrize("rows", [300, 6000])
def test_every_guess_is_streamed_and_none_lies_below_the_front(rows):
    rounds = rounds_of(dataset_of(awkward, rows=rows, noise=0.1), 10_001, workers=2)
    guesses = np.concatenate([batch.guesses for each in rounds for batch in each.batches])
    assert len(guesses) == rounds[-1].guesses == 10_001
    assert np.isnan(guesses["log_error"]).any()
    bar = np.full(100, np.inf)
    for model in rounds[-1].front:
        bar[model.complexity :] = np.log10(model.train_error)
    assert not (guesses["log_error"] < bar[guesses["complexity"]] - 1e-6).any()


def test_the_same_seed_gives_the_same_front_and_another_does_not():
    first, again, other = (formulas(rounds_of(NOISY, workers=2, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_validation_rows_never_steer():
    scrambled = replace(
        NOISY, y=np.where(NOISY.held_out, -NOISY.y, NOISY.y), x=np.where(NOISY.held_out, -7, NOISY.x)
    )
    assert formulas(rounds_of(scrambled, 8000)) == formulas(rounds_of(NOISY, 8000))


def test_an_exact_fit_ends_the_search_in_its_simplest_form():
    last = rounds_of(dataset_of(lambda a, b, c: a * b / 2 + np.sin(c)), 10**9)[-1]
    assert (text(last.front[-1].tree, NAMES), last.front[-1].train_error) == ("sin(c) + a*b/2", 0)


def test_limits_and_operators_hold_on_the_front():
    front = rounds_of(NOISY, max_size=11, operators=("add", "mul", "sin"))[-1].front
    used = {node.operator.name for model in front for node in nodes(model.tree) if isinstance(node, Call)}
    assert used == {"add", "mul", "sin"}
    assert 8 <= front[-1].size <= 11


@pytest.mark.parametrize("fit_constants", [True, False])
@pytest.mark.parametrize("limits", [{"max_size": 1}, {"max_height": 1}, {"guesses": 1}], ids=str)
def test_the_tightest_limits_still_give_a_model(limits, fit_constants):
    front = rounds_of(NOISY, fit_constants=fit_constants, **{"guesses": 30, **limits})[-1].front
    assert [model.size for model in front] == [1]


def test_a_search_on_the_logarithm_predicts_in_the_targets_units():
    dataset = dataset_of(lambda a, b, c: 3 * a**1.7 * np.exp(-2 * b))
    best = rounds_of(dataset, log_target=True)[-1].front[-1]
    np.testing.assert_allclose(evaluate(best.tree, dataset.x), dataset.y, rtol=1e-9)


def test_a_power_law_found_on_the_logarithm_is_shown_as_one():
    best = rounds_of(dataset_of(lambda a, b, c: 3 * a**1.7 / b), log_target=True)[-1].front[-1]
    assert short_text(best.tree, NAMES) == "3·a^1.7/b"


@pytest.mark.parametrize("settings", [{"log_target": True}, {"loss": Loss.RELATIVE}])
def test_a_target_on_which_the_loss_is_undefined_is_refused_by_row(settings):
    with pytest.raises(UserError, match="in row 8"):
        rounds_of(replace(NOISY, y=np.where(NOISY.row_numbers == 8, 0, NOISY.y)), **settings)


def test_a_search_that_has_converged_goes_on_making_new_random_formulas():
    rounds = rounds_of(dataset_of(lambda a, b, c: a * b, rows=30, noise=0.1), 60_000, max_size=6)
    late = np.concatenate([each.batches[0].guesses["origin"] for each in rounds[len(rounds) // 2 :]])
    assert (late == Origin.RANDOM).sum() > 100


def test_a_pole_does_not_get_to_fit_mild_outliers():
    dataset = dataset_of(lambda a, b, c: a * b, rows=100, noise=0.5)
    dataset.y[::25] += 5
    front = rounds_of(dataset, 30_000)[-1].front
    assert not any(has_pole(model.tree, dataset) for model in front)


def test_a_pole_that_the_data_show_is_found():
    best = rounds_of(dataset_of(lambda a, b, c: b / (a - 2)))[-1].front[-1]
    assert text(best.tree, NAMES) == "b/(a - 2)"


def test_a_division_by_zero_that_cancels_is_no_pole():
    dataset = dataset_of(lambda a, b, c: np.sin(a) / a, low=-9, high=9, noise=0.02)
    rounds = rounds_of(dataset, operators=("div", "sin"))
    assert "sin(a)/a" in [formula for _, formula in formulas(rounds)]


def test_small_formulas_are_searched_first_and_larger_ones_later():
    dataset = dataset_of(lambda a, b, c: np.abs(a - b) * np.tanh(c - 2), noise=0.05)
    sizes = [round.batches[0].guesses["size"] for round in rounds_of(dataset, guesses=70_000)]
    assert np.quantile(sizes[0], 0.99) <= 37 < np.quantile(sizes[-1], 0.99)


def test_no_tangent_on_a_rough_front_has_a_pole_among_the_rows():
    dataset = dataset_of(lambda a, b, c: a + b, noise=0.5, rows=60)
    dataset.y[np.argsort(dataset.x[2])[30:32]] += [2.5, -2.5]
    front = rounds_of(dataset, operators=("add", "mul", "tan"))[-1].front
    assert len(front) > 4 and not any(has_pole(model.tree, dataset) for model in front)


def test_many_islands_take_turns_to_report_samples(monkeypatch):
    monkeypatch.setattr("srcore.search.search.ROUND_WORK", 16_000_000)
    rounds = rounds_of(NOISY, guesses=2500, workers=6)
    sampled = [[batch.island for batch in each.batches if batch.samples] for each in rounds[:2]]
    assert sampled == [[0, 1, 2, 3], [0, 1, 4, 5]]
