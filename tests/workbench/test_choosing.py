import math

import numpy as np
import pytest

from srcore.expressions.parsing import parse
from srcore.expressions.tree import evaluate
from srcore.runs.driving import drive
from srcore.store.samples import Samples, guess_id
from srcore.workbench import guesses
from srcore.workbench.choosing import Direction, candidates, equally_good, near_misses, traits


@pytest.fixture
def run(new_run):
    drive((made := new_run(guesses=10_000, seed=1, workers=1, loss="squared")).id)
    return made


@pytest.mark.parametrize(
    ("formula", "safe", "directions"),
    [
        ("a/b", True, {0: Direction.RISES, 1: Direction.FALLS}),
        ("(b - 2)**2", True, {1: Direction.MIXED}),
        ("a*(b - 2)", True, {0: Direction.MIXED, 1: Direction.RISES}),
        ("1/(3.05 - a)", False, {0: Direction.RISES}),
        ("4", True, {}),
    ],
)
def test_a_formula_has_inputs_safety_and_directions(new_run, formula, safe, directions):
    found = traits(new_run(seed=1), parse(formula, "ab"))
    assert (found.inputs, found.safe, found.directions) == (set(directions), safe, directions)


def test_near_misses_lie_just_behind_the_front_and_rivals_are_no_copies(run):
    summary, behind = run.summary(), near_misses(run)
    assert behind
    for model in behind:
        level = min(each.train_error for each in summary.front if each.complexity <= model.complexity)
        assert model == run.model(model.id) and level < model.train_error <= 1.1 * level
    best = summary.recommended
    first, *others = candidates(run)
    assert first == best and len(others) < 4
    for other in [*others, *equally_good(run, best)]:
        assert other.validation_error < 1.3 * best.validation_error
        assert not np.allclose(evaluate(other.tree, run.dataset.x), evaluate(best.tree, run.dataset.x))


def test_on_a_small_table_the_streamed_estimates_are_not_inflated(run):
    with run.snapshot():
        samples = Samples(run.results).between(0, math.inf)
    errors = np.array([run.model(guess_id(each)).train_error for each in samples])
    is_behind = errors > 2 * run.summary().recommended.train_error
    assert np.quantile(10 ** samples["log_error"][is_behind] / errors[is_behind], 0.75) < 1.001


def test_a_dot_that_can_be_opened_stands_at_its_true_error(run, monkeypatch):
    end = run.summary().state.seconds
    for span in None, (end / 2, end):
        spots = guesses.openable(run, span, most=50)
        assert 10 < sum(spot.id.startswith("g") for spot in spots) <= 50
        for spot in spots:
            model = run.model(spot.id)
            assert spot.exact and spot.log_error == pytest.approx(math.log10(model.train_error))
            assert (spot.complexity, spot.time) == (model.complexity, run.found_at(spot.id))
            assert not span or span[0] <= spot.time <= span[1]
    monkeypatch.setattr(guesses, "SAMPLE_ROWS", 10)
    assert all(spot.exact == spot.id.startswith("m") for spot in guesses.openable(run))
