import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.printing import text
from srcore.library.pooling import pool
from srcore.library.reframing import create_reframed
from srcore.store.catalog import list_runs
from srcore.tables.encoding import Encoding, encode
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe
from tests.pooled import finished, stored, table_file


@pytest.fixture
def table(tmp_path):
    return table_file(tmp_path / "table.csv", names="a,b [m],c,d,y")


def test_metavariables_become_inputs_that_follow_from_the_raw_file_even_when_built_on_each_other(table):
    first = stored(table, ["2*a"], guesses=1000, seed_formulas=("k*d",))
    second = finished(
        create_reframed(pool([first.id]), ["c"], [Derived("", "a/`b [m]`")]), ["a_over_b_m + c"]
    )
    third = create_reframed(pool([second.id]), [], [Derived("load", "2*a_over_b_m + c")], seconds=3)
    assert (second.about.inputs, third.about.inputs) == (("c", "a_over_b_m"), ("load",))
    assert (second.about.settings.guesses, third.about.settings.seconds) == (1000, 3)
    assert np.array_equal(third.dataset.held_out, first.dataset.held_out)
    x, _ = encode(read_table(table), Encoding.from_json(third.about.source.encoding), [0])
    a, b, c, _ = first.dataset.x
    assert x[0] == pytest.approx(2 * a / b + c)
    assert np.array_equal(x, third.dataset.x)
    library = pool([first.id, finished(third, ["load"]).id])
    assert text(library.front[-1].tree, library.dataset.inputs) == "2*a/`b [m]` + c"


def test_runs_with_unlike_splits_lend_the_first_ones_and_say_so(table):
    runs = [stored(table, ["a"], Recipe(validation=0.2), seed=seed) for seed in (1, 2, 3)]
    again = create_reframed(pool([run.id for run in runs]), ["a"], [])
    assert np.array_equal(again.dataset.held_out, runs[0].dataset.held_out)
    assert "trained on them" in again.about.notes[-1]


def test_what_cannot_be_an_input_is_refused_and_leaves_no_run(table):
    library = pool([stored(table, ["a"]).id])
    refusals = {
        "give the answer away": [Derived("", "y/a")],
        "no value in .* rows, such as row": [Derived("", "log(d)")],
        "same in every row": [Derived("", "a/a")],
        "an input already": [Derived("", "a")],
        "'d' is taken": [Derived("d", "a*c")],
        "'r' is taken": [Derived("r", "a*c"), Derived(" r", "a/c")],
        "at least one": [],
    }
    for message, metavariables in refusals.items():
        with pytest.raises(UserError, match=message):
            create_reframed(library, [], metavariables)
    assert len(list_runs()) == 1
