from app.views.lanes import counted_alike
from srcore.tables.recipe import Derived, Recipe
from tests.pooled import stored, table_file

WITH_RATIO = Recipe(derived=(Derived("ratio", "a/b"),))


def test_a_metavariable_makes_no_run_look_simpler_than_one_that_spells_it_out(tmp_path):
    path = table_file(tmp_path / "table.csv")
    plain, short = stored(path, ["2*a/b + c"]), stored(path, ["2*ratio + c"], WITH_RATIO)
    runs, note = counted_alike([plain.summary(), short.summary()])
    assert [run.recommended.complexity for run in runs] == [9, 9]
    assert "'ratio'" in note


def test_runs_with_the_same_derived_columns_keep_their_own_complexities(tmp_path):
    path = table_file(tmp_path / "table.csv")
    runs, note = counted_alike([stored(path, ["2*ratio + c"], WITH_RATIO).summary() for _ in range(2)])
    assert ([run.recommended.complexity for run in runs], note) == ([6, 6], "")
