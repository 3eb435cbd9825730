import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError
from srcore.expressions.paths import parts
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Literal, constants_of, evaluate
from srcore.runs.creation import create_from
from srcore.runs.driving import drive
from srcore.store.run import Run
from srcore.tables.recipe import Derived, Recipe
from srcore.verdict.hazards import fault_of
from srcore.workbench.editing import pruned, refitted, typed, with_constant_fixed
from srcore.workbench.prediction import predict


def short(run, model):
    return short_text(model.tree, run.about.inputs, 1)


def path_of(run, model, part):
    return next(path for path, each in parts(model.tree) if short_text(each, run.about.inputs, 1) == part)


def values_in(model):
    return [each.value for each in constants_of(model.tree).values()]


def literals_in(model):
    return {
        place: each.value for place, each in constants_of(model.tree).items() if isinstance(each, Literal)
    }


@pytest.fixture
def run(new_run):
    return new_run(guesses=1500, seed=1)


def test_a_typed_model_is_fitted_on_training_rows_and_predicts(run, noisy_file):
    model, data = typed(run, "y = k*a*b + c"), run.dataset
    (a, b), y = data.x[:, ~data.held_out], data.y[~data.held_out]
    assert values_in(model) == pytest.approx(np.polyfit(a * b, y, 1))
    misses = predict(run, noisy_file, model_id=model.id).values - data.y
    assert np.sqrt(np.mean(misses[data.held_out] ** 2)) == pytest.approx(model.validation_error)
    assert Run(run.folder).model("u1") == model == typed(run, "k*a*b + c")


def test_the_search_is_unaffected_and_its_models_come_back_unchanged(run, new_run):
    typed(run, "k*a*b + c")
    drive(run.id)
    drive((twin := new_run(guesses=1500, seed=1)).id)
    assert run.summary().front == twin.summary().front
    for model in run.summary().front:
        assert typed(run, text(model.tree, run.about.inputs), model) is model
    assert len(run.own_models()) == 1


def test_a_fixed_constant_outlasts_refits_prunings_and_retyping(run):
    model = typed(run, "p*sin(b) + k*a*b + c")
    place = [*constants_of(model.tree)][1]
    fixed = with_constant_fixed(run, model, place, 1.0)
    assert fixed.train_error > model.train_error and refitted(run, fixed) is fixed
    smaller = pruned(run, fixed, (0, 0))
    assert short(run, smaller) == "1·a·b + 0.2" and literals_in(smaller) == {0: 1}
    retyped = refitted(run, typed(run, "1*a*b + 5", smaller))
    assert short(run, retyped) == "1·a·b + 0.2"
    assert with_constant_fixed(run, smaller, 0, None).train_error < smaller.train_error
    assert run.model(model.id) == model


@pytest.mark.parametrize(
    ("formula", "part", "left"),
    [
        ("a*b + sin(a)", "sin(a)", "a·b + 0.2"),
        ("(a*b + 0.2)/b", "b", None),
        ("a*b*exp(0.01*a) + 0.1", "a·b", None),
        ("a*b + 0.5*exp(0.1*sin(a))", "sin(a)", "a·b + 0.2"),
        ("0.1 + 2*a*b/sqrt(a)", "sqrt(a)", "0.2 + 1·a·b"),
    ],
)
def test_pruning_drops_a_part_or_leaves_one_constant(run, formula, part, left):
    model = typed(run, formula)
    after = pruned(run, model, path_of(run, model, part))
    assert after.size <= model.size and after.tree != model.tree and after.parent == model.id
    assert left in (None, short(run, after))


def test_a_whole_power_of_a_negative_number_does_not_stall_a_refit(run):
    model = typed(run, "9*(a - 2)^4 + 5*a*b")
    assert literals_in(model) == {4: 4}
    assert with_constant_fixed(run, model, 4, None).train_error < 0.2


def test_a_name_that_was_typed_twice_stays_one_constant(run):
    model = typed(run, "k*a + k*b + c")
    first, second, _ = values_in(refitted(run, model, all_rows=True))
    assert first == second != values_in(model)[0]
    assert short(run, with_constant_fixed(run, model, 0, 3.0)).startswith("3·a + 3·b")


@pytest.mark.parametrize("third", ["(1/3)", repr(1 / 3)])
def test_fixing_a_coefficient_leaves_an_equal_exponent_alone(run, third):
    model = typed(run, f"{third}*a + b**{third}")
    assert values_in(with_constant_fixed(run, model, 0, 0.5)) == [0.5, values_in(model)[1]]


def test_parameters_that_happen_to_be_equal_are_not_one(run):
    model = typed(run, "1.23456789*a + 1.23456789*b")
    first, second = values_in(with_constant_fixed(run, model, 0, 3.0))
    assert first == 3 and second < 1


def test_nothing_that_has_seen_all_rows_claims_a_validation_error(run):
    model = typed(run, "k*a*b + c")
    whole, data = refitted(run, model, all_rows=True), run.dataset
    assert values_in(whole) == pytest.approx(np.polyfit(data.x[0] * data.x[1], data.y, 1))
    assert whole.train_error == pytest.approx(np.sqrt(np.mean((evaluate(whole.tree, data.x) - data.y) ** 2)))
    pasted = typed(run, text(whole.tree, run.about.inputs) + " + a", model)
    for each in (whole, pasted, pruned(run, whole, (1,)), with_constant_fixed(run, whole, 0, 1.0)):
        assert each.validation_error is None and not run.dataset_for(each).held_out.any()
    assert typed(run, "k*a", whole).validation_error > 0
    with pytest.raises(UserError, match="fitted on all rows"):
        create_from(run, [whole.id])


def test_a_faulty_formula_points_at_its_place_and_stores_nothing(run):
    with pytest.raises(FormulaError) as fault:
        typed(run, "y = 2*y")
    assert fault.value.position == 6
    with pytest.raises(UserError, match="undefined in"):
        typed(run, "sqrt(a - 2)")
    assert run.own_models() == []


@pytest.mark.parametrize("name", ["b", "`b`", "twice", "y", "`y`"])
def test_a_column_that_is_no_input_is_never_a_constant(new_run, name):
    recipe = Recipe(target="y", inputs=("a",), derived=(Derived("twice", "2*b"),))
    with pytest.raises(FormulaError, match="not an input of this run") as fault:
        typed(new_run(recipe=recipe), f"k*a*{name}")
    assert fault.value.position == 4
    with pytest.raises(UserError, match="not an input of this run"):
        new_run(recipe=recipe, seed_formulas=(f"k*a*{name}",))


def test_a_prediction_says_where_a_derived_column_is_undefined(new_run, tmp_path):
    run = new_run(recipe=Recipe(target="y", derived=(Derived("ratio", "a/b"),)))
    (file := tmp_path / "new.csv").write_text("a,b\n2,2\n2,\n2,0\n")
    prediction = predict(run, file, model_id=typed(run, "k*ratio").id)
    assert np.isnan(prediction.values).tolist() == [False, True, True]
    assert any("'ratio' is undefined in 1 row, from row 4." in note for note in prediction.notes)


def test_a_discarded_model_keeps_its_id(run):
    model = typed(run, "a")
    run.discard_own(model.id)
    assert run.own_models() == [] and run.model("u1") == model and typed(run, "b").id == "u2"


def test_a_search_from_a_model_makes_room_for_it(run):
    again = create_from(run, [typed(run, "a*b + k*atan(a)").id])
    assert "atan" in again.about.settings.operators and "atan among the operators" in again.about.notes[-1]
    assert np.array_equal(again.dataset.held_out, run.dataset.held_out)
    drive(again.id)
    assert again.summary().front


def test_a_model_with_a_step_and_corners_is_refitted_checked_and_pruned(run):
    model = typed(run, "k*max(a, 1.2)*min(b, 2.8) + c*step(a - place)")
    assert refitted(run, model).train_error <= model.train_error
    assert refitted(run, model, all_rows=True).validation_error is None
    assert not fault_of(model.tree, run.dataset)
    assert "step" not in short(run, pruned(run, model, (1,)))
