from dataclasses import replace

import numpy as np
from srcore.selection.ranking import description_length

from srcore.expressions.origins import Origin
from srcore.expressions.parsing import parse
from srcore.expressions.printing import text
from srcore.expressions.tree import Literal, Parameter, Variable, call, columns_used, size
from srcore.problem.model import Model, Scores
from srcore.problem.settings import Settings
from srcore.selection.picks import elbow, recommended
from tests.made_up import as_found, tree_error
from tests.searching import NAMES, dataset_of, rounds_of

BY_ERRORS = Settings(loss="absolute")
"""For fronts with made-up errors: under squared error, the pick also looks at the misses themselves."""


def model(formula, train_error, validation_error=None):
    tree = as_found(parse(formula, NAMES))
    return Model(
        formula, tree, Scores(size(tree), size(tree), train_error, validation_error), Origin.RANDOM, 0.0
    )


def test_the_elbow_is_nearest_the_origin():
    front = [model("1.1", 100), model("a*b", 50), model("a*b*c", 1.5), model("a*b*c + a/b + sin(c)", 1)]
    assert elbow(front, 1e-12).id == "a*b*c"
    assert elbow(front[:1], 1e-12).id == "1.1"


def test_a_model_that_fails_on_validation_rows_is_not_recommended():
    dataset = dataset_of(lambda a, b, c: a * b, held_out=40)
    front = [model("1.1", 2, 2), model("a*b", 1, 1), model("a*b/log(c)", 0.1, np.inf)]
    assert recommended(front, dataset, BY_ERRORS).id == "a*b"
    front[-1] = replace(front[-1], scores=replace(front[-1].scores, validation_error=0.1))
    assert recommended(front, dataset, BY_ERRORS).id == "a*b/log(c)"


def test_the_law_is_recommended_over_models_that_also_fit_the_noise():
    dataset = dataset_of(lambda a, b, c: 2.7 * a / b, noise=0.1, held_out=40)
    front = rounds_of(dataset)[-1].front
    chosen = recommended(front, dataset, Settings())
    assert (chosen.size, columns_used(chosen.tree)) == (5, [0, 1])
    assert front[-1].size > 5


def test_a_model_with_a_pole_among_the_data_is_not_recommended():
    front = [model("1.1", 2), model("a*b", 1), model("a*b + 0.01/(c - 2)", 0.1)]
    assert recommended(front, dataset_of(lambda a, b, c: a * b), Settings()).id == "a*b"
    assert recommended(front, dataset_of(lambda a, b, c: a * b, low=2.5), Settings()) is front[-1]


def test_a_pole_is_recommended_where_it_fits_exactly():
    dataset = dataset_of(lambda a, b, c: b / (a - 2))
    assert text(recommended(rounds_of(dataset)[-1].front, dataset, Settings()).tree, NAMES) == "b/(a - 2)"


def test_a_pole_is_recommended_where_the_validation_rows_bear_it_out():
    dataset = dataset_of(lambda a, b, c: b / (a - 2), held_out=40)
    front = [model("1.1", 20, 10), model("a*b", 10, 8), model("b/(a - 2)", 0.1, 0.1)]
    assert recommended(front, dataset, Settings()) is front[-1]
    fits_an_outlier = [model("1.1", 20, 1), model("a*b", 10, 0.1), front[-1]]
    assert recommended(fits_an_outlier, dataset, Settings()).id == "a*b"


def test_in_a_tiny_table_a_longer_formula_must_gain_a_great_deal():
    front = [model("2743.1", 3874), model("366.7*a**1.5", 6.8), model("(365.9 - cos(a))*a**1.5", 0.5)]
    assert recommended(front, dataset_of(lambda a, b, c: a, rows=6), BY_ERRORS) is front[1]
    assert recommended(front, dataset_of(lambda a, b, c: a, rows=30), BY_ERRORS) is front[2]


def test_a_rough_fit_may_be_longer_for_a_smaller_gain_than_a_close_one():
    dataset = dataset_of(lambda a, b, c: a, rows=200)

    def picked(error):
        front = [model("1.1", 1), model("a*b", error), model("a*b + c*c", 0.96 * error)]
        return recommended(front, dataset, BY_ERRORS).id

    assert (picked(0.3), picked(0.05)) == ("a*b + c*c", "a*b")


def test_a_constant_is_not_given_up_at_the_price_of_a_rough_fit():
    front = [model("1.1", 1), model("c*c + 1.1", 0.96)]
    assert recommended(front, dataset_of(lambda a, b, c: a, rows=200), Settings()) is front[0]


def test_a_close_fit_stays_readable_unless_more_nodes_gain_a_great_deal():
    dataset, term = dataset_of(lambda a, b, c: a, rows=2000), "a*b*c"
    front = [model("1.1", 1), model("+".join([term] * 5), 0.05), model("+".join([term] * 8), 0.035)]
    assert recommended(front, dataset, BY_ERRORS).size == 29
    front[-1] = replace(front[-1], scores=replace(front[-1].scores, train_error=0.01))
    assert recommended(front, dataset, BY_ERRORS).size == 47


def test_past_a_readable_model_that_is_all_but_exact_only_an_exact_one_is_recommended():
    dataset = dataset_of(lambda a, b, c: a, rows=2000)
    front = [model("1.1", 1), model("a*b*c", 1e-7), model("+".join(["a*b*c"] * 6), 1e-10)]
    assert recommended(front, dataset, BY_ERRORS) is front[1]
    front[-1] = replace(front[-1], scores=replace(front[-1].scores, train_error=0))
    assert recommended(front, dataset, BY_ERRORS) is front[2]


def scored(formula, dataset):
    return model(formula, tree_error(parse(formula, NAMES), dataset, ~dataset.held_out, Settings()))


def test_a_gain_on_the_few_noisiest_rows_does_not_outweigh_the_law():
    dataset = dataset_of(lambda a, b, c: b * np.exp(4 * a), rows=300)
    dataset.y[:] *= 1 + 0.02 * np.random.default_rng(1).standard_normal(300)
    law = "b*exp(4*a)"
    row = dataset.y.argmax()
    dataset.y[row] *= 1.08
    miss, place = 0.08 * dataset.y[row], dataset.x[2, row]
    front = [scored(each, dataset) for each in ("1.1", law, f"{law} + {miss}*exp(-1e9*(c - {place})**2)")]
    assert recommended(front, dataset, Settings()) is front[1]
    assert recommended(front, dataset, Settings(loss="huber")) is front[2]


def test_a_small_true_term_is_kept_under_noise_that_grows():
    dataset = dataset_of(lambda a, b, c: b * np.exp(a) * (1 + 0.03 * c), rows=300)
    dataset.y[:] *= 1 + 0.02 * np.random.default_rng(1).standard_normal(300)
    front = [scored(each, dataset) for each in ("1.1", "1.06*b*exp(a)", "b*exp(a)*(1 + 0.03*c)")]
    assert recommended(front, dataset, Settings()) is front[2]


def test_the_law_does_not_lose_for_constants_that_the_noisiest_rows_have_set():
    dataset = dataset_of(lambda a, b, c: 0.3 * np.exp(4.1 * a), rows=300)
    dataset.y[:] *= 1 + 0.02 * np.random.default_rng(1).standard_normal(300)
    formulas = "1.1", "0.37*exp(4.02*a)", "0.3*exp(4.1*a) + 0.001*sin(7.7*c)"
    front = [scored(each, dataset) for each in formulas]
    assert recommended(front, dataset, BY_ERRORS) is front[2]
    assert recommended(front, dataset, Settings()) is front[1]
    borne_out = [
        replace(each, scores=replace(each.scores, validation_error=error))
        for each, error in zip(front, (9, 2, 1), strict=True)
    ]
    assert recommended(borne_out, dataset, Settings()) is borne_out[2]


def test_pi_costs_less_than_a_fitted_number():
    def length(number):
        return description_length(call("mul", number, Variable(0)), 0.5, 20, 1.0)

    assert length(Literal(np.pi)) < length(Parameter(3.1729)) == length(Parameter(2.0))
