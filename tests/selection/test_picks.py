from dataclasses import replace

import numpy as np

from srcore.expressions.origins import Origin
from srcore.expressions.parsing import parse
from srcore.expressions.prices import price
from srcore.expressions.printing import text
from srcore.expressions.tree import Literal, Parameter, Variable, call, columns_used, size
from srcore.problem.model import Model, Scores
from srcore.problem.settings import Settings
from srcore.selection.description import form_length
from srcore.selection.picks import choose, elbow
from tests.made_up import as_found
from tests.searching import NAMES, dataset_of, rounds_of

ROWS = dataset_of(lambda a, b, c: a * b)
LONG = "1.1*a*b + 1.2*sqrt(c) + 1.3*log(a + 1.4*b) + 1.5*exp(0.1*c/a)"


def model(formula, train_error, validation_error=None):
    tree = as_found(parse(formula, NAMES))
    return Model(
        formula, tree, Scores(size(tree), price(tree), train_error, validation_error), Origin.RANDOM, 0.0
    )


def recommended(front, dataset=ROWS):
    return choose(front, dataset, Settings()).recommended


def test_the_elbow_is_nearest_the_origin():
    front = [model("1.1", 100), model("a*b", 50), model("a*b*c", 1.5), model("a*b*c + a/b + sin(c)", 1)]
    assert elbow(front, 1e-12).id == "a*b*c"
    assert elbow(front[:1], 1e-12).id == "1.1"


def test_a_model_that_fails_on_validation_rows_is_no_pick():
    dataset = dataset_of(lambda a, b, c: a * b, held_out=40)
    front = [model("1.1", 2, 2), model("a*b", 1, 1), model("a*b/log(c + 1)", 0.1, np.inf)]
    assert choose(front, dataset, Settings()) == (front[1], front[1])
    front[-1] = replace(front[-1], scores=replace(front[-1].scores, validation_error=0.1))
    assert choose(front, dataset, Settings()) == (front[2], front[2])


def test_the_law_is_recommended_over_models_that_also_fit_the_noise():
    dataset = dataset_of(lambda a, b, c: 2.7 * a / b, noise=0.1, held_out=40)
    front = rounds_of(dataset)[-1].front
    chosen = recommended(front, dataset)
    assert (chosen.size, columns_used(chosen.tree)) == (5, [0, 1])
    assert front[-1].size > 5


def test_a_pole_among_the_rows_must_gain_a_great_deal():
    front = [model("1.1", 2), model("a*b", 1), model("a*b + 0.01/(c - 2)", 0.4)]
    assert recommended(front) is front[1]
    assert recommended(front, dataset_of(lambda a, b, c: a * b, low=2.5)) is front[2]


def test_a_pole_that_the_data_show_is_found_and_recommended():
    exact = dataset_of(lambda a, b, c: b / (a - 2))
    assert text(recommended(rounds_of(exact)[-1].front, exact).tree, NAMES) == "b/(a - 2)"
    noisy = dataset_of(lambda a, b, c: b / (a - 2), noise=0.3)
    assert text(recommended(rounds_of(noisy)[-1].front, noisy).tree, NAMES).count("/(a - ") == 1


def test_trouble_just_beyond_the_rows_needs_more_evidence():
    few = dataset_of(lambda a, b, c: a * b, rows=40)
    for last, is_taken in (("b/(a + 3.1)", True), ("b/(3.1 - a)", False), ("b*sqrt(3.1 - a)", False)):
        front = [model("1.1", 2), model("1.1*b", 1), model(last, 0.7)]
        assert (recommended(front, few) is front[2]) == is_taken


def test_of_two_equal_fits_the_one_that_turns_back_beyond_the_rows_loses():
    for parabola, is_taken in (("1.1*a*(7.1 - a)", False), ("0.3*a*(17.1 - a)", True)):
        front = [model("1.1", 2), model("1.1*a**0.7", 1), model(parabola, 0.975)]
        assert (recommended(front) is front[2]) == is_taken


def test_a_spike_that_mends_one_row_is_no_pick():
    spike = f"1.1*a*b + 9.1*exp(-1.1e9*(c - {ROWS.x[2, 0]})**2)"
    front = [model("1.1", 2), model("1.1*a*b", 1), model(spike, 0.1)]
    assert choose(front, ROWS, Settings()) == (front[1], front[1])


def test_in_a_tiny_table_a_longer_formula_must_gain_a_great_deal():
    front = [model("2743.1", 3874), model("366.7*a**1.5", 6.8), model("(365.9 - cos(a))*a**1.5", 0.5)]
    assert recommended(front, dataset_of(lambda a, b, c: a, rows=6)) is front[1]
    assert recommended(front, dataset_of(lambda a, b, c: a, rows=30)) is front[2]


def test_a_small_gain_on_many_rows_makes_the_most_accurate_but_not_the_recommended():
    many = dataset_of(lambda a, b, c: a, rows=5000)
    front = [model("1.1", 1), model("1.1*a*b", 0.3), model(LONG, 0.29)]
    assert choose(front, many, Settings()) == (front[1], front[2])
    front[2] = model(LONG, 0.15)
    assert choose(front, many, Settings()) == (front[2], front[2])


def test_a_long_law_is_recommended_where_the_front_goes_no_lower_but_not_as_one_step_of_many():
    many, longer = (
        dataset_of(lambda a, b, c: a, rows=5000),
        f"{LONG} + 1.6*c*b*log(c + 1.7*a + 1.8) + 1.9*b/c",
    )
    front = [model("1.1", 1), model("1.1*a*b", 0.03), model(LONG, 0.01), model(longer, 0.00999)]
    assert recommended(front, many) is front[2]
    front[3] = model(longer, 0.008)
    assert choose(front, many, Settings()) == (front[1], front[3])


def test_under_the_robust_error_a_law_wins_however_wide_its_scale():
    front = [model("1.1", 1), model("1.1*a*b", 0.03), model("1.1*a*b + 1.2*c", 0.001)]
    assert choose(front, ROWS, Settings(loss="robust", outlier_scale=1.0)).recommended is front[2]


def test_pi_costs_less_than_a_fitted_number():
    def length(number):
        return form_length(call("mul", number, Variable(0)), 3, 1)

    assert length(Literal(np.pi)) < length(Parameter(3.1729)) == length(Parameter(2.0))
