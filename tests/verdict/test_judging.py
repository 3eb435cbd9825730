import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from srcore.expressions.origins import Origin
from srcore.problem.error_bars import bar_weights
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.scoring import Scorer, suited
from srcore.problem.settings import Settings
from srcore.verdict.case import Grounds
from srcore.verdict.expectation import Expectation
from srcore.verdict.judging import judge
from srcore.verdict.record import Verdict
from tests.made_up import as_found, dataset, formula, random_formula


def table(law, noise=0.1, rows=200, held_out=True):
    random = np.random.default_rng(1)
    a, b, c = random.uniform(1, 4, (3, rows))
    y = law(a, b) + random.normal(0, noise, rows)
    return dataset(y, held_out=(np.arange(rows) % 5 == 0) & held_out, a=a, b=b, c=c)


def verdict(text, data, *rivals, recommended=None, **settings):
    settings = suited(Settings(**{"loss": "squared"} | settings), data)
    trees = [as_found(formula(each, data)) if isinstance(each, str) else each for each in (text, *rivals)]
    front = [Model("m1", each, Scorer(data, settings).scores(each), next(iter(Origin)), 0) for each in trees]
    return judge(
        front[0],
        front,
        Grounds(data, settings.objective),
        None if recommended is None else front[recommended],
    )


def test_a_good_model_gets_a_few_sentences_and_no_warning():
    found = verdict("3*a/b + a", table(lambda a, b: 3 * a / b + a))
    assert found.trusted and not found.warnings and found.expected_error == pytest.approx(0.1, rel=0.25)
    error, behaviour, noise = found.reasons
    assert all(words in error for words in ("linear fit", "constant", "RMSE on 40 held-out rows"))
    assert behaviour == "It rises with a, and falls with b. It does not use c." and "even" in noise
    assert Verdict.from_json(json.loads(json.dumps(asdict(found)))) == found


def test_leaving_rows_out_agrees_with_refitting_without_each():
    data = table(lambda a, b: a * a, rows=12, held_out=False)
    a, y = data.x[0], data.y
    refitted = [np.polyval(np.polyfit(np.delete(a, row), np.delete(y, row), 1), a[row]) for row in range(12)]
    slope, offset = np.polyfit(a, y, 1).tolist()
    expectation = Expectation.of(replace(data, x=data.x[:1], inputs=("a",)), Objective(loss=Loss.SQUARED))
    twice_as_far = 2 * np.array(refitted) - (slope * a + offset)  # since its form was searched for
    np.testing.assert_allclose(expectation.of_formula(formula(f"{slope}*a + {offset}", data)), twice_as_far)
    np.testing.assert_allclose(expectation.of_linear_fit(), refitted)


def test_exact_fits_and_constant_targets_are_trusted():
    exact = verdict("a*b/2", table(lambda a, b: a * b / 2, noise=0))
    assert (
        exact.trusted and exact.expected_error == 0 and "exactly" in exact.reasons[0] and not exact.warnings
    )
    flat = verdict("2", table(lambda a, b: 2 + 0 * a, noise=0))
    assert flat.trusted and flat.lines == ["y is the same in every row, so there is nothing to explain."]


@pytest.mark.parametrize("held_out", [True, False])
def test_nothing_is_trusted_on_noise(held_out):
    data = table(lambda a, b: 0 * a, noise=1, held_out=held_out)
    assert verdict("0.01", data, recommended=0).reasons[0].startswith("Nothing found can be trusted")
    lucky = verdict("0.1*sin(9.1*a)", data)
    assert not lucky.trusted and "better than a constant" in lucky.reasons[0]


def test_leaving_rows_out_cannot_vouch_for_a_form_that_the_pick_takes_for_chance():
    data = table(lambda a, b: a, noise=1, rows=20, held_out=False)
    assert verdict("a", data, "2.4", recommended=0).trusted
    assert "by chance" in verdict("a", data, "2.4", recommended=1).reasons[0]


def test_a_model_that_fails_on_held_out_rows_is_not_trusted():
    data = table(lambda a, b: 3 * a)
    data.y[data.held_out] += 1.5
    assert "far worse on the held-out rows" in verdict("3*a", data).reasons[0]
    data.x[0, 0] = -1
    undefined = verdict("3*sqrt(a)**2", data)
    assert not undefined.trusted and undefined.expected_error is None


def test_six_rows_carry_a_line_but_not_a_cubic():
    data = table(lambda a, b: 3.1 * a + 0.2, rows=6, held_out=False)
    line = verdict("3.1*a + 0.2", data)
    assert line.trusted and "only 6 rows" in line.warnings[-1]
    assert "6 rows cannot settle 4 fitted numbers" in str(verdict("0.2 + a*(3.1 + a*(0.01 - 0.003*a))", data))


def test_misses_that_grow_are_a_warning_unless_the_loss_expects_them():
    data = table(lambda a, b: b * np.exp(a), noise=0)
    rounded = replace(data, y=np.array([float(f"{value:.4g}") for value in data.y]))
    assert not verdict("b*exp(a)", rounded).warnings
    data = replace(data, y=data.y * np.random.default_rng(2).normal(1, 0.03, 200))
    assert "--loss proportional" in verdict("b*exp(a)", data).warnings[0]
    for settings in {"loss": "relative"}, {"log_target": True}:
        found = verdict("b*exp(a)", data, **settings)
        assert not found.warnings and "proportional: about 2.9% of the value" in found.reasons[-1]


def test_outliers_are_named_and_do_not_cost_a_robust_fit_its_trust():
    data = table(lambda a, b: 2 * np.sin(3 * a))
    data.y[[5, 17, 40]] += 500
    robust = verdict("2*sin(3*a)", data, loss="huber")
    assert robust.trusted and robust.warnings == ("Rows 7, 19 and 42 are outliers, far from the formula.",)
    assert "--loss robust" in verdict("2*sin(3*a)", data).warnings[0]
    data = table(lambda a, b: a)
    data.x[1, 0] = 5
    assert not verdict("a + exp(20*b - 95)", data, loss="huber").trusted


def test_error_bars_bring_chi_squared():
    data = table(lambda a, b: 3 * a)
    for size, is_warning in (0.1, False), (0.03, True):
        sigma = np.full(200, size)
        found = verdict("3*a", replace(data, sigma=sigma, weights=bar_weights(sigma)))
        assert "χ²" in (found.warnings if is_warning else found.reasons)[-1]


def test_a_peak_and_an_interaction_are_told():
    assert "peaks near a = 1.99" in str(verdict("b - (a - 2)**2", table(lambda a, b: b - (a - 2) ** 2)))
    found = verdict("a*(b - 2.5)", table(lambda a, b: a * (b - 2.5)))
    assert "rises with b, and can rise or fall with a" in str(found)


def test_poles_gaps_and_wild_growth_are_placed():
    shown = verdict("b/(a - 2)", table(lambda a, b: b / (a - 2)))
    assert shown.trusted and "pole among the rows, where a − 2 is zero" in shown.warnings[0]
    assert not verdict("a + 1e-4/(a - 2)", table(lambda a, b: a, noise=0.5)).trusted
    root = verdict("sqrt(4.1 - a)", table(lambda a, b: np.sqrt(4.1 - a)))
    assert "undefined just beyond the rows: sqrt(4.1 − a) has no value at a = 4." in root.warnings[0]
    steep = verdict("a + exp(20*a - 82)", table(lambda a, b: a))
    assert "grows wildly beyond the largest a" in steep.warnings[0]


def test_equally_good_formulas_are_shown_to_disagree_only_where_it_matters():
    data = table(lambda a, b: a)
    (warning,) = verdict("1.001*a + 0.001*b", data, "a + exp(4*a - 18)").warnings
    assert warning.startswith("Equally good formulas disagree beyond the largest a: at a = 4.59")
    assert not verdict("1.001*a + 0.001*b", data, "a + 0.002*a**2", "1.5*a").warnings


@pytest.mark.parametrize("held_out", [True, False])
def test_classes_are_judged_by_their_calls(held_out):
    data = table(lambda a, b: a - 2.5, noise=0.3, held_out=held_out)
    data = replace(data, y=1.0 * (data.y > 0))
    found = verdict("6.1*(a - 2.5)", data, loss="log")
    assert found.trusted and found.expected_error is None and "accuracy of about 8" in found.reasons[0]
    assert found.shape.name == "logistic" and found.shape.parameters["midpoint"] == pytest.approx(2.5)
    assert not verdict("c - 2.5", data, loss="auc").trusted


@pytest.mark.parametrize("loss", ["squared", "relative", "huber", "quantile", "worst", "log", "f1"])
def test_any_formula_gets_a_verdict_in_words(loss):
    random = np.random.default_rng(3)
    for case in range(16):
        data = table(lambda a, b: a / b, rows=(4, 30)[case % 2], held_out=case % 4 > 1)
        if Loss(loss).classifies:
            data = replace(data, y=np.arange(len(data.y)) % 2.0)
        found = verdict(random_formula(random, 4), data, random_formula(random, 3), loss=loss)
        assert found.reasons and not {"nan", "inf"} & set(str(found).replace(",", " ").split())
        json.dumps(asdict(found), allow_nan=False)
