import json
from datetime import date, timedelta

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.problem.preparation import prepare
from srcore.tables.recipe import Derived, Recipe, RowRange, Split, Task

RANDOM = np.random.default_rng(0)
A, B, C, Y = RANDOM.uniform(1, 9, (4, 60))
COLOURS = ["red", "green", "blue"] * 20
DAYS = [date(2024, 1, 1) + timedelta(days) for days in range(60)]


def dataset_of(table, **choices):
    return prepare(table, Recipe(**choices), seed=1)[0]


def said(dataset):
    return " ".join(dataset.notes)


def test_the_last_column_is_explained_from_the_others_with_a_fifth_held_out(table_of):
    a, b, y = np.random.default_rng(0).uniform(1, 2, (3, 200)).round(6)
    dataset = dataset_of(table_of(a=a, b=b, y=y))
    assert (dataset.inputs, dataset.target, dataset.notes) == (("a", "b"), "y", ())
    assert np.array_equal(dataset.x, [a, b]) and np.array_equal(dataset.y, y)
    assert dataset.held_out.sum() == 40
    smaller = dataset_of(table_of(a=a[1:], b=b[1:], y=y[1:]))
    assert not smaller.held_out.any() and "only 199 rows" in said(smaller)


def test_a_last_column_of_text_is_passed_over_with_a_note(table_of):
    table = table_of(a=A, y=Y, colour=COLOURS)
    assert "The target is 'y'" in said(dataset_of(table))
    with pytest.raises(UserError, match="'colour' holds text"):
        dataset_of(table, target="colour", task=Task.REGRESSION)


def test_text_with_few_values_becomes_indicators(table_of):
    dataset = dataset_of(table_of(colour=COLOURS, side=["left", "right"] * 30, y=Y))
    inputs = dict(zip(dataset.inputs, dataset.x, strict=True))
    assert set(inputs) == {"colour = red", "colour = green", "colour = blue", "side = right"}
    assert inputs["colour = green"].tolist() == [0, 1, 0] * 20


def test_a_code_marked_as_a_category_becomes_indicators(table_of):
    dataset = dataset_of(table_of(site=[10, 2, 7] * 20, y=Y), categories=("site",))
    assert dataset.inputs == ("site = 2", "site = 7", "site = 10")
    assert dataset.x[2].tolist() == [1, 0, 0] * 20


def test_an_indicator_never_takes_the_name_of_a_column(table_of):
    dataset = dataset_of(table_of(**{"c": COLOURS, "c = red": A, "y": Y}))
    assert len(dataset.inputs) == 4
    assert np.array_equal(dataset.x[dataset.inputs.index("c = red")], A)


def test_too_many_categories_are_refused(table_of):
    with pytest.raises(UserError, match="200 different values"):
        dataset_of(table_of(code=range(0, 400, 2), y=range(200)), categories=("code",))


def test_dates_become_elapsed_time_that_names_its_origin_and_unit(table_of):
    dataset = dataset_of(table_of(when=DAYS, y=Y))
    assert dataset.inputs == ("when (days since 2024-01-01)",)
    assert dataset.x[0].tolist() == list(range(60))


def test_dates_that_can_be_read_two_ways_stop_a_search_only_if_used(table_of):
    table = table_of(when=["03/04/2024", "11/02/2024", "05/09/2024"] * 20, a=A, y=Y)
    with pytest.raises(UserError, match="when"):
        dataset_of(table)
    assert dataset_of(table, inputs=("a",)).inputs == ("a",)


def test_columns_of_no_use_are_left_out_visibly(table_of):
    table = table_of(
        id=range(1, 61),
        remark=[f"sample number {row}" for row in range(60)],
        g=[9.81] * 60,
        rare=[1, 2] + [""] * 58,
        a=A,
        y=Y,
    )
    dataset = dataset_of(table)
    assert dataset.inputs == ("a",) and len(dataset.y) == 60
    for note in ("(row numbers): 'id'", "(free text): 'remark'", "every row): 'g'", "most rows): 'rare'"):
        assert note in said(dataset)
    assert dataset_of(table, inputs=("id", "g")).inputs == ("id", "g")


def test_only_used_columns_cost_rows_and_the_cost_is_counted(table_of):
    table = table_of(a=["", "", *A[2:]], b=[*B[:-1], "NA"], y=Y)
    dataset = dataset_of(table)
    assert dataset.row_numbers.tolist() == list(range(4, 61))
    assert "3 of 60 rows (rows 2, 3 and 61)" in said(dataset) and "'a' (2) and 'b' (1)" in said(dataset)
    assert len(dataset_of(table, inputs=("b",)).y) == 59


def test_weights_are_no_input_and_rows_of_no_weight_are_left_out(table_of):
    dataset = dataset_of(table_of(a=A, y=Y, w=[0, 0, *B[2:]]), weights="w")
    assert (dataset.inputs, dataset.target) == (("a",), "y")
    assert np.array_equal(dataset.weights, B[2:])
    assert "2 of 60 rows (rows 2 and 3) where the weight 'w' is zero" in said(dataset)


def test_a_negative_weight_is_refused_by_row(table_of):
    with pytest.raises(UserError, match="negative in row 3"):
        dataset_of(table_of(a=A, w=[1, -1, *B[2:]], y=Y), weights="w")


def test_derived_columns_build_on_each_other_and_undefined_rows_are_counted(table_of):
    derived = (Derived("gap", "a - 3"), Derived("root", "sqrt(gap)*b"))
    dataset = dataset_of(table_of(a=A, b=B, y=Y), derived=derived)
    assert (dataset.inputs, dataset.target) == (("a", "b", "gap", "root"), "y")
    np.testing.assert_allclose(dataset.x[3], np.sqrt(A[A >= 3] - 3) * B[A >= 3])
    assert f"{(A < 3).sum()} of 60 rows" in said(dataset)


def test_one_date_minus_another_is_the_days_between_them(table_of):
    table = table_of(start=DAYS, end=[day + timedelta(400) for day in DAYS], y=Y)
    dataset = dataset_of(table, derived=(Derived("took", "end - start"),), inputs=("took",))
    assert set(dataset.x[0]) == {400}


def test_a_column_derived_from_the_target_is_never_an_input(table_of):
    table, derived = table_of(a=A, y=Y), (Derived("half", "y/2"), Derived("mixed", "half + a"))
    dataset = dataset_of(table, derived=derived)
    assert dataset.inputs == ("a",)
    assert "(computed from the target): 'half' and 'mixed'" in said(dataset)
    with pytest.raises(UserError, match="'mixed' is computed from the target"):
        dataset_of(table, derived=derived, inputs=("a", "mixed"))


def test_the_sources_of_a_derived_target_are_inputs_only_on_request(table_of):
    table, choices = table_of(a=A, b=B, y=Y), {"derived": (Derived("z", "y/b"),), "target": "z"}
    assert dataset_of(table, **choices).inputs == ("a",)
    assert "shares its source with 'b'" in said(dataset_of(table, inputs=("a", "b"), **choices))


@pytest.mark.parametrize(
    ("derived", "says"),
    [
        ((Derived("a", "y"),), "already a column"),
        ((Derived(" ", "a"),), "needs a name"),
        ((Derived("d", "k*a"),), "Derived column 'd': There is no column called 'k'"),
        ((Derived("d", "2*colour"),), "holds text"),
        ((Derived("d", "2*pi"),), "uses no column"),
        ((Derived("d", "d + 1"),), "no column called 'd'"),
        (
            (
                Derived("d0", "a"),
                Derived("d1", "a"),
                *(Derived(f"d{n + 2}", f"d{n}+d{n + 1}") for n in range(60)),
            ),
            "too many",
        ),
    ],
)
def test_a_faulty_derived_column_is_named(table_of, derived, says):
    with pytest.raises(UserError, match=says):
        dataset_of(table_of(a=A, colour=COLOURS, y=Y), derived=derived)


@pytest.mark.parametrize(
    ("target", "says"),
    [
        (A + C, "is the sum of 'a' and 'c'"),
        (np.round(1.8 * B + 32, 3), "is a linear function of 'b'"),
        (A * B, "is the product of 'a' and 'b'"),
        (np.exp(-C), "rises or falls strictly with 'c'"),
    ],
)
def test_inputs_that_give_the_target_away_are_pointed_out(table_of, target, says):
    assert says in said(dataset_of(table_of(a=A, b=B, c=C, near=A + C + Y / 10, y=target)))


def test_many_inputs_on_few_rows_give_nothing_away_by_chance(table_of):
    for rows in (3, 6, 12, 40):
        noise = {f"x{n}": values for n, values in enumerate(RANDOM.normal(size=(300, rows)))}
        assert "away" not in said(dataset_of(table_of(**noise)))


def test_the_random_split_follows_the_seed(table_of):
    table = table_of(a=A, y=Y)
    first, again, other = (
        prepare(table, Recipe(validation=0.2), seed)[0].held_out.tolist() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_last_rows_can_be_held_out(table_of):
    dataset = dataset_of(table_of(a=A, y=Y), split=Split.LAST, validation=0.1)
    assert dataset.held_out.tolist() == [False] * 54 + [True] * 6


@pytest.mark.parametrize("share", [0.01, 0.2, 0.9])
def test_groups_are_held_out_whole_and_never_none_or_all(table_of, share):
    batch = np.repeat([1, 2, 3, 4], [30, 15, 10, 5])
    table = table_of(batch=batch, a=A, y=Y)
    for seed in range(10):
        dataset, _ = prepare(table, Recipe(group="batch", validation=share), seed)
        held, trained = set(batch[dataset.held_out]), set(batch[~dataset.held_out])
        assert held and trained and not held & trained
        assert dataset.inputs == ("a",)


def test_a_tiny_table_holds_nothing_out_unless_asked(table_of):
    table = table_of(a=A[:6], y=Y[:6])
    assert not dataset_of(table).held_out.any()
    assert "Nothing was held out" in said(dataset_of(table))
    assert dataset_of(table, validation=0.3).held_out.sum() == 2


def test_ranges_keep_or_leave_out_rows_with_their_ends(table_of):
    table = table_of(t=range(0, 600, 10), when=[f"{day} 12:00" for day in DAYS], y=Y)
    ranges = (RowRange("when", high="2024-01-10", keep=True), RowRange("t", "20", "40"))
    dataset = dataset_of(table, ranges=ranges)
    assert dataset.x[0].tolist() == [0, 10, 50, 60, 70, 80, 90]
    assert "50 of 60 rows where 'when' is not at most 2024-01-10" in said(dataset)


def test_a_constant_target_has_nothing_to_explain(table_of):
    for a in (A, [1] * 60):
        assert "nothing to explain" in said(dataset_of(table_of(a=a, y=[0.1] * 60)))


@pytest.mark.parametrize(
    ("choices", "says"),
    [
        ({"target": "z"}, "no column named 'z'"),
        ({"inputs": ("a", "y")}, "cannot also be an input"),
        ({"inputs": ()}, "at least one input"),
        ({"validation": 20}, "below 1"),
        ({"validation": 0.99}, "fewer than two"),
        ({"split": Split.GROUPS}, "name the column"),
        ({"weights": "colour"}, "must be numbers"),
        ({"ranges": (RowRange("a", "0"),)}, "No row is left.*'a' is at least 0"),
        ({"ranges": (RowRange("z", "5"),)}, "range of rows is on 'z'"),
        ({"ranges": (RowRange("a", "5", "2"),)}, "backwards"),
        ({"ranges": (RowRange("a", "few"),)}, "needs a number"),
        ({"ranges": (RowRange("colour", "1"),)}, "holds text"),
    ],
)
def test_a_faulty_recipe_names_its_cause(table_of, choices, says):
    with pytest.raises(UserError, match=says):
        dataset_of(table_of(a=A, colour=COLOURS, y=Y), **choices)


def test_a_recipe_survives_json():
    recipe = Recipe(
        "y", ("a",), "w", 0.3, Split.GROUPS, "g", ("c",), (Derived("d", "a^2"),), (RowRange("a", "1"),)
    )
    assert Recipe.from_json(json.loads(json.dumps(recipe.to_json()))) == recipe
