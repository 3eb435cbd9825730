from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from srcore.boosting import search
from srcore.boosting.gradients import descent, negative_gradient
from srcore.boosting.hinges import hinge_terms
from srcore.boosting.outline import abridged, outline
from srcore.boosting.search import Boosting
from srcore.boosting.stepping import Stepper
from srcore.boosting.sums import Sum, split, terms_of
from srcore.boosting.tameness import Tameness
from srcore.expressions.parsing import parse
from srcore.expressions.tree import Call, evaluate, nodes, size
from srcore.kernels.constraints import AROUND_ROWS, violation
from srcore.problem.complexity import complexity
from srcore.problem.domain import surroundings
from srcore.problem.losses import Loss
from srcore.problem.objective import Objective
from srcore.problem.rows import subset
from srcore.problem.scoring import suited
from srcore.problem.settings import Complexity, Settings, Strategy
from srcore.selection.picks import choose
from tests.made_up import CLASS_LOSSES, tree_error
from tests.searching import NAMES, classes_of, dataset_of, random_trees


def wavy(a, b, c):
    return 6 + np.sin(3 * a) * b + np.abs(c - 2) * a + 1 / (b + c)


def boosting(**settings):
    return Settings(**{"strategy": Strategy.BOOSTING, "guesses": 4000, "workers": 1, "seed": 1} | settings)


def finished(dataset, settings, checkpoint=None):
    engine, rounds = Boosting(dataset, settings, checkpoint), []
    with ThreadPoolExecutor(settings.workers) as executor:
        while not engine.ending:
            rounds.append(engine.advance(executor))
    return engine, rounds


@pytest.mark.parametrize(
    "changes",
    [
        *({"loss": loss} for loss in Loss),
        {"log_target": True},
        {"complexity": Complexity.CHARACTERS, "workers": 2},
    ],
    ids=str,
)
def test_sums_have_the_errors_shown_and_no_guess_lies_below_the_front(changes):
    if changes.get("loss") in CLASS_LOSSES:
        dataset = classes_of(lambda a, b, c: 3 * (a * b - 4), held_out=40)
    else:
        dataset = dataset_of(wavy, noise=0.05, held_out=40)
    settings = boosting(guesses=3000, **changes)
    engine, rounds = finished(dataset, settings)
    assert engine.front[-1].train_error < 0.7 * engine.front[0].train_error
    assert sum(len(batch.guesses) for round in rounds for batch in round.batches) == engine.guesses == 3000
    for model in engine.front:
        for rows, shown in (
            (~dataset.held_out, model.train_error),
            (dataset.held_out, model.validation_error),
        ):
            assert tree_error(model.tree, dataset, rows, suited(settings, dataset)) == pytest.approx(shown)
        assert (model.size, model.complexity) == (size(model.tree), complexity(model.tree, NAMES, settings))
    for round in rounds:
        for batch in round.batches:
            for model in round.front:
                simpler = batch.guesses[batch.guesses["complexity"] <= model.complexity]
                assert not (simpler["log_error"] < np.log10(model.train_error) - 1e-6).any()
            for sample in batch.samples:
                true = tree_error(sample.tree, dataset, ~dataset.held_out, suited(settings, dataset))
                assert 10 ** batch.guesses["log_error"][sample.position] == pytest.approx(true, rel=1e-5)


def test_under_f1_a_class_that_is_never_the_likelier_is_still_called():
    dataset = classes_of(lambda a, b, c: 0 * a)
    high = dataset.x[0] > np.quantile(dataset.x[0], 0.7)
    dataset = replace(dataset, y=(high & (np.arange(len(high)) % 4 == 0)).astype(float))
    engine, _ = finished(dataset, boosting(loss=Loss.F1, guesses=1300))
    assert engine.front[-1].train_error < 0.7


def test_a_seed_repeats_whatever_the_validation_rows_hold():
    dataset = dataset_of(wavy, noise=0.05, held_out=40)
    other = replace(dataset, y=np.where(dataset.held_out, 0, dataset.y), x=dataset.x + dataset.held_out)
    first, second = (finished(each, boosting(workers=2))[0].front for each in (dataset, other))
    assert len(first) > 3
    assert [model.tree for model in first] == [model.tree for model in second]


def test_noise_ends_early_and_a_short_sum_is_recommended():
    dataset = dataset_of(lambda a, b, c: 0 * a, noise=1, held_out=100)
    settings = boosting(guesses=600 * search.PLANNED_TERMS)
    engine, _ = finished(dataset, settings)
    assert engine.ending in ("validation", "noise")
    assert choose(engine.front, dataset, settings).recommended.size < 30


def test_a_resumed_sum_keeps_its_terms_and_gains_more():
    dataset = dataset_of(wavy, noise=0.01)
    first, _ = finished(dataset, boosting(guesses=2000))
    second, _ = finished(dataset, boosting(guesses=4000), first.checkpoint())
    before, after = (Sum.of(engine.front[-1].tree) for engine in (first, second))
    assert len(after.terms) > len(before.terms)
    assert [part.shape for part in after.parts[: len(before.parts)]] == [part.shape for part in before.parts]
    assert second.front[-1].train_error < first.front[-1].train_error
    assert len({model.id for model in second.front}) == len(second.front)


@pytest.mark.parametrize("law", [lambda a, b, c: 0 * a + 3, lambda a, b, c: 2 * a + 1])
def test_an_exact_fit_ends_the_search(law):
    engine, rounds = finished(dataset_of(law), boosting())
    assert (engine.ending, len(rounds)) == ("exact", 1)


def test_a_typed_formula_is_the_first_term():
    engine, _ = finished(dataset_of(wavy), boosting(guesses=1000, seed_formulas=("k*sin(3*a)*b",)))
    assert len(Sum.of(engine.front[1].tree).terms) == 1
    assert engine.front[1].train_error < 0.5 * engine.front[0].train_error


@pytest.mark.parametrize("guesses", [1, 2, 3])
def test_the_fewest_guesses_give_a_front(guesses):
    engine, _ = finished(dataset_of(wavy), boosting(guesses=guesses, workers=2))
    assert engine.guesses == guesses
    assert engine.front[0].size == 1


@pytest.mark.parametrize(
    "loss",
    [Loss.SQUARED, Loss.PROPORTIONAL, Loss.ABSOLUTE, Loss.RELATIVE, Loss.HUBER, Loss.QUANTILE, Loss.LOG],
)
def test_the_descent_follows_the_gradient_of_the_error(loss):
    random, settings = np.random.default_rng(0), Settings(loss=loss, huber_threshold=0.5)
    predicted, y, weights = random.uniform(1, 3, (3, 20))
    y = 1.0 * (y > 2) if loss == Loss.LOG else y
    falls = [
        settings.objective.error(predicted - step, y, weights)
        - settings.objective.error(predicted + step, y, weights)
        for step in 1e-6 * np.eye(20)
    ]
    found = descent(predicted, y, weights, settings.objective)
    assert found.weights * found.target == pytest.approx(
        weights * negative_gradient(predicted, y, settings.objective)
    )
    assert np.corrcoef(falls, found.weights * found.target)[0, 1] == pytest.approx(1)


@pytest.mark.parametrize("rate", [0.1, 1.0])
def test_a_step_is_the_learning_rate_times_the_best_one(rate):
    dataset = dataset_of(lambda a, b, c: 3 * a, rows=2000)
    dataset.y[:100] += 50
    stepper = Stepper(Sum(6.0), dataset, Objective(loss=Loss.ABSOLUTE), np.random.default_rng(0))
    stepper.step(split(parse("3*a", NAMES))[1], stepper.descent(), rate)
    assert stepper.sum.parts[0].weight == pytest.approx(3 * rate, rel=0.05)


def test_on_a_large_table_the_oldest_weights_stay_and_predictions_are_still_the_trees(monkeypatch):
    monkeypatch.setattr("srcore.boosting.stepping.MOST_CELLS", 3 * 200)
    dataset = dataset_of(wavy, noise=0.01)
    engine, _ = finished(dataset, boosting())
    first, second = (Sum.of(model.tree).parts[0] for model in engine.front[-2:])
    assert first == second
    assert tree_error(engine.front[-1].tree, dataset, ~dataset.held_out, Settings()) == pytest.approx(
        engine.front[-1].train_error
    )


@pytest.mark.parametrize(
    ("formula", "tame"),
    [
        ("a*b", True),
        ("log(a)", True),
        ("b/a", True),
        ("sin(a - 2)/(a - 2)", False),
        ("1/(a - 2)", False),
        ("sqrt(a - 1)", False),
        ("exp(20*a)", False),
        ("sin(9*a)", True),
        ("Max(a - 2, 0)*b", True),
        ("1/(a - 0.9)", False),
    ],
)
def test_parts_that_would_fail_near_the_rows_are_not_tame(formula, tame):
    dataset, shape = dataset_of(wavy), parse(formula, NAMES)
    assert Tameness(dataset).holds(shape, evaluate(shape, dataset.x)) == tame


def operators_of(model):
    return {node.operator.name for node in nodes(model.tree) if isinstance(node, Call)}


def test_a_sum_is_safe_around_the_rows_and_has_no_wave_that_they_do_not_show():
    dataset = dataset_of(lambda a, b, c: np.tanh(3 * (a - 2)) * b + np.abs(c - 2), noise=0.1)
    dataset.y[:2] += 2
    for model in finished(dataset, boosting(guesses=8000))[0].front:
        assert not violation(model.tree, surroundings(dataset), AROUND_ROWS)
        assert not operators_of(model) & {"sin", "cos"}


@pytest.mark.parametrize(
    ("law", "operators"),
    [(lambda a, b, c: np.sin(9 * a) + b, {"sin", "cos"}), (lambda a, b, c: 1 / (a - 0.9), {"div", "pow"})],
)
def test_a_wave_or_a_pole_that_the_rows_show_is_found(law, operators):
    dataset, settings = dataset_of(law, noise=0.02), boosting(guesses=6000)
    best = choose(finished(dataset, settings)[0].front, dataset, settings).accurate
    assert operators_of(best) & operators and best.train_error < 0.05


def test_a_step_that_would_make_the_sum_wild_is_refused():
    dataset = dataset_of(lambda a, b, c: 1 / (a - 0.9))
    dataset = replace(dataset, y=dataset.y + 100)
    stepper = Stepper(Sum(100.0), dataset, Objective(), np.random.default_rng(0))
    term = split(parse("1/(a - 0.9)", NAMES))[1]
    assert not stepper.step(term, stepper.descent(), 1.0)
    assert stepper.sum == Sum(100.0) and (stepper.predicted == 100).all()
    assert stepper.step(term, stepper.descent(), 1.0, wild=True)


def test_hinges_keep_to_the_operators_and_the_size_allowed():
    dataset = dataset_of(lambda a, b, c: b * np.maximum(a - 2, 0))

    def shapes(**settings):
        terms = hinge_terms([], dataset, Settings(**settings), np.random.default_rng(0))
        return [part.shape for (part,) in terms]

    assert max(np.corrcoef(evaluate(shape, dataset.x), dataset.y)[0, 1] for shape in shapes()) > 0.97
    assert list(map(size, shapes(max_size=7))) == [5]
    assert not shapes(operators=("add", "mul"))


def test_with_no_rows_held_out_a_sum_stops_before_it_fits_the_noise():
    dataset, fresh = (dataset_of(lambda a, b, c: a * b, rows, noise=0.5, seed=rows) for rows in (50, 1000))
    settings = boosting(guesses=600 * search.PLANNED_TERMS)
    engine, _ = finished(dataset, settings)
    best = choose(engine.front, dataset, settings).recommended
    assert engine.ending == "noise" and engine.rounds < 40
    assert tree_error(best.tree, fresh, ~fresh.held_out, settings) < 0.6


@pytest.mark.parametrize("has_bars", [False, True])
def test_small_values_are_fitted_as_well_as_large_where_the_noise_grows_with_them(has_bars):
    exact = dataset_of(lambda a, b, c: np.exp(2 * a) * (b + np.abs(c - 2)), rows=120)
    sigma = 0.03 * exact.y
    dataset = replace(exact, y=np.random.default_rng(1).normal(exact.y, sigma))
    dataset = replace(dataset, sigma=sigma, weights=sigma**-2) if has_bars else dataset
    settings = boosting(guesses=9000, loss=Loss.SQUARED if has_bars else Loss.PROPORTIONAL)
    best = choose(finished(dataset, settings)[0].front, dataset, suited(settings, dataset)).accurate
    assert np.std(evaluate(best.tree, exact.x) / exact.y) < 0.07  # plain squared error leaves over 0.1


def test_any_formula_read_as_a_sum_keeps_its_values():
    x = dataset_of(wavy).x
    for tree in random_trees(100):
        whole, values = Sum.of(tree), evaluate(tree, x)
        assert len(terms_of(whole.tree())) == len(whole.terms)
        defined = np.isfinite(values)
        assert evaluate(whole.tree(), x)[defined] == pytest.approx(values[defined], abs=1e-9)


def test_only_long_boosted_sums_are_shortened():
    tree = Sum(2.0, (split(parse("3*a*b + 6*sin(c)", NAMES))[1],) * 9).tree()
    assert outline(tree, NAMES, boosting()).startswith("9 terms")
    assert abridged(tree, NAMES, boosting())[1] == ["term 1", "term 2", "…", "term 9"]
    assert outline(tree, NAMES, Settings()) is None
    assert abridged(tree, NAMES, Settings()) == (tree, NAMES)


def test_copies_of_rows_do_not_pay_for_more_terms():
    dataset, settings = dataset_of(lambda a, b, c: 0 * a, noise=1), boosting(guesses=600 * 20)
    dataset = subset(dataset, np.flatnonzero(~dataset.held_out))
    front = finished(dataset, settings)[0].front
    copied = subset(dataset, np.tile(np.arange(len(dataset.y)), 50))
    assert choose(front, dataset, settings).recommended is not front[-1]
    assert choose(front, copied, settings).recommended is choose(front, dataset, settings).recommended
