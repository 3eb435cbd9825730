import numpy as np
import pytest

from srcore.expressions.printing import short_text
from srcore.expressions.tree import Literal, constants_of, evaluate
from srcore.problem.losses import Loss
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from srcore.search.pairing import pairs_in
from srcore.search.polynomials import best_polynomial, quadratic
from srcore.search.reductions import Reducer
from srcore.search.training import TrainingProblem
from srcore.selection.picks import choose
from srcore.units.inference import infer
from tests.searching import NAMES, dataset_of, rounds_under


def under(units, guesses=6000, **more):
    lines = tuple(f"{name}={unit}" for name, unit in zip((*NAMES, "y"), units.split(), strict=True))
    return Settings(**{"workers": 1, "seed": 1, "loss": Loss.SQUARED} | more, guesses=guesses, unit=lines)


def recommended(dataset, settings):
    return choose(rounds_under(dataset, settings)[-1].front, dataset, settings).recommended


def test_a_conversion_is_an_exact_literal_even_in_noise():
    dataset = dataset_of(lambda a, b, c: c * (a + 0.3048 * b), noise=0.05)
    model = recommended(dataset, under("m ft N J"))
    assert [*constants_of(model.tree).values()] == [Literal(0.3048)]


def test_a_law_that_needs_gravity_is_still_recommended():
    dataset = dataset_of(lambda a, b, c: 2.006 * a**0.5, rows=20, noise=0.01)
    assert short_text(recommended(dataset, under("m kg 1 s")).tree, NAMES, 2) == "2·sqrt(a)"


def test_numbers_with_units_win_where_a_strict_formula_is_possible_but_wrong():
    dataset = dataset_of(lambda a, b, c: 4.9 * b**2, noise=0.1)
    assert short_text(recommended(dataset, under("m s m/s m")).tree, NAMES, 2) == "4.9·b²"


@pytest.mark.parametrize(
    "more",
    [{}, {"loss": Loss.ABSOLUTE}, {"loss": Loss.PROPORTIONAL, "noise_floor": 0.5}, {"log_target": True}],
)
def test_a_reduction_has_the_loss_of_the_whole(more):
    dataset = dataset_of(lambda a, b, c: a**2 * c / (a + b), noise=0.01)
    settings = under("mm m kg g*m", **more)
    problem = TrainingProblem.of(dataset, settings)
    reduction = Reducer(problem, problem.units).likeliest()
    inner = reduction.problem
    near = inner.observed * (1 + 0.01 * np.sin(np.arange(200)))
    error = inner.objective.error(near, inner.observed, inner.weights) * reduction.error_ratio
    scale = evaluate(reduction.in_columns(Literal(1.0)), dataset.x)
    assert error == pytest.approx(problem.objective.error(near * scale, dataset.y, dataset.weights), rel=0.01)


@pytest.mark.parametrize("more", [{}, {"workers": 2}, {"loss": Loss.ROBUST}, {"max_size": 7}])
def test_every_guess_is_streamed_and_every_model_is_what_it_claims(more):
    dataset = dataset_of(lambda a, b, c: a * np.exp(-b / c) + 0.3 * b, noise=0.02, held_out=40)
    settings = under("cm s min m", 3000, **more)
    rounds, units = rounds_under(dataset, settings), settings.units_of(dataset)
    assert sum(len(batch.guesses) for each in rounds for batch in each.batches) == 3000
    scorer = Scorer(dataset, TrainingProblem.of(dataset, settings).settings)
    front = rounds[-1].front
    assert front == rounds_under(dataset, settings)[-1].front
    assert [each.train_error for each in front] == sorted((each.train_error for each in front), reverse=True)
    for model in front:
        scores = scorer.scores(model.tree)
        assert (scores.complexity, scores.train_error) == (model.complexity, pytest.approx(model.train_error))
        assert model.size <= settings.max_size and not infer(model.tree, units).mismatches


def test_inputs_that_matter_only_by_their_difference_are_paired():
    dataset = dataset_of(lambda a, b, c: c / (1 + (a - 0.5 * b) ** 2))
    problem = TrainingProblem.of(dataset, under("quart pint quart 1"))
    assert short_text(pairs_in(problem, problem.units)[0].tree, NAMES) == "a − 0.5·b"


def test_a_root_of_a_quadratic_is_found_directly():
    dataset = dataset_of(lambda a, b, c: np.sqrt(a**2 + b**2 + a * b * np.cos(c)))
    problem = TrainingProblem.of(dataset, under("m m rad m"))
    reductions = Reducer(problem, problem.units).plain(4)
    problems = [each.problem for each in reductions]
    assert min(best_polynomial(each, each.observed, quadratic(each)).error for each in problems) < 1e-8
