import json

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.problem.preparation import prepare
from srcore.tables.encoding import Encoding, encode
from srcore.tables.recipe import Derived, Recipe

COLUMNS = {
    "a": np.linspace(1, 4, 30),
    "grade": ["1", "B", "C"] * 10,
    "site": [3, 5, 5] * 10,
    "when": [f"2024-03-{day:02}" for day in range(1, 31)],
    "y": np.sin(np.arange(30)),
}


@pytest.fixture
def trained(table_of):
    recipe = Recipe(categories=("site",), derived=(Derived("d", "a^2*`grade = B`"),))
    dataset, encoding = prepare(table_of(**COLUMNS), recipe, seed=0)
    return dataset, Encoding.from_json(json.loads(json.dumps(encoding.to_json())))


@pytest.fixture
def encoded(trained, table_of):
    dataset, encoding = trained

    def encoded(name, **columns):
        position = dataset.inputs.index(name)
        x, notes = encode(table_of(encoding.spellings, **columns), encoding, [position])
        return x[position], " ".join(notes)

    return encoded


def test_reordered_and_extra_columns_give_the_inputs_of_the_search(trained, table_of):
    dataset, encoding = trained
    table = table_of(encoding.spellings, extra=range(30), **dict(reversed(COLUMNS.items())))
    x, notes = encode(table, encoding, range(len(dataset.inputs)))
    assert np.array_equal(x, dataset.x) and not notes


def test_only_the_columns_that_a_model_uses_are_needed_and_a_missing_one_is_named(encoded):
    assert encoded("d", grade=["B", "C"], a=[3, 3])[0].tolist() == [9, 0]
    with pytest.raises(UserError, match="needs 'grade'"):
        encoded("d", a=[3, 3], site=[3, 5])


def test_dates_count_from_the_origin_of_the_search(encoded):
    assert encoded("when (days since 2024-03-01)", when=["2024-04-01"])[0].tolist() == [31]


def test_a_category_that_looks_like_a_number_in_a_short_file_still_matches(encoded):
    assert encoded("grade = 1", grade=["1"])[0].tolist() == [1]


def test_rows_with_an_unseen_category_or_a_gap_are_kept_without_a_value(encoded):
    values, notes = encoded("grade = B", grade=["B", "Z", "", "C"], a=[1, 2, 3, 4])
    np.testing.assert_array_equal(values, [1, np.nan, np.nan, 0])
    assert "'Z', which the search never saw" in notes and "no value in 1 row" in notes


def test_an_unseen_code_is_not_taken_for_the_other_of_two(encoded):
    values, notes = encoded("site = 5", site=[5, 3, 4])
    np.testing.assert_array_equal(values, [1, 0, np.nan])
    assert "'4'" in notes
