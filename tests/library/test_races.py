import re
from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.tree import Variable
from srcore.library.races import line_up, replicated
from srcore.library.standings import Entrant, Spread, best_by, entrants_of, outcome, terms_of
from srcore.problem.losses import Loss
from srcore.problem.model import Model, Scores
from srcore.problem.settings import Settings, Strategy, Variety
from srcore.store.catalog import list_runs
from srcore.store.state import State, Status
from srcore.tables.recipe import Derived, Recipe, RowRange
from tests.pooled import stored, table_file


def test_strategies_take_turns_on_the_same_seeds_and_random_guessing_is_not_seeded():
    settings = Settings(seed=7, seed_formulas=("a*b",))
    runs = line_up(settings, 2, [Strategy.RANDOM, Strategy.PARETO])
    assert [(run.strategy, run.seed, run.seed_formulas) for run in runs] == [
        ("pareto", 7, ("a*b",)),
        ("random", 7, ()),
        ("pareto", 8, ("a*b",)),
        ("random", 8, ()),
    ]


def test_a_race_shares_its_split_and_names_its_runs(new_run):
    first = new_run()
    first.rename("y · classic 3")
    runs = replicated(first, 2, [Strategy.HILL_CLIMB])
    assert all(np.array_equal(run.dataset.held_out, first.dataset.held_out) for run in runs)
    names = ["y · pareto 1", "y · hill-climb 1", "y · pareto 2", "y · hill-climb 2"]
    assert [run.summary().name for run in runs] == names


@pytest.mark.parametrize("replicates", [0, 101])
def test_a_race_that_is_refused_leaves_no_run(new_run, replicates):
    with pytest.raises(UserError, match=f"not {replicates}"):
        replicated(new_run(), replicates)
    assert list_runs() == []


def test_runs_are_grouped_and_named_by_what_has_an_effect(new_run):
    kinds = [
        {},
        {"parsimony": 0.5},
        {"variety": Variety.AGE},
        {"strategy": Strategy.RANDOM, "variety": Variety.AGE},
    ]
    entrants = entrants_of([new_run(**kind).summary() for kind in kinds])
    sizes = [(entrant.name, len(entrant.runs)) for entrant in entrants]
    assert sizes == [("pareto", 2), ("pareto, variety: age", 1), ("random", 1)]
    assert entrants[0].best_error is None


def test_a_run_that_was_cut_short_counts_only_if_none_finished(new_run):
    summary = replace(new_run().summary(), front=("a model",))
    ends = [(Status.RUNNING, 1), (Status.STOPPED, 2), *((Status.FINISHED, seconds) for seconds in (9, 5, 6))]
    runs = tuple(replace(summary, state=State(status, seconds=seconds)) for status, seconds in ends)
    assert Entrant("pareto", runs).seconds == Spread(6, 5, 9)
    assert Entrant("pareto", runs[:2]).seconds == Spread(2, 2, 2)


def test_runs_with_other_errors_are_on_other_terms(new_run):
    kinds = [{}, {"tournament": 2}, {"loss": Loss.QUANTILE}, {"loss": Loss.QUANTILE, "quantile": 0.1}]
    terms = [terms_of(new_run(**kind).about) for kind in kinds]
    assert terms[0] == terms[1] and len(set(terms)) == 3


def test_the_best_so_far_holds_between_steps_and_after_the_end():
    staircases = [([1, 2], [9, 1]), ([0, 3], [8, 2]), ([0], [5])]
    least, median, most = best_by(np.array([0.5, 2, 9]), [tuple(map(np.array, each)) for each in staircases])
    assert (least.tolist(), median.tolist(), most.tolist()) == ([5, 1, 1], [8, 5, 2], [np.inf, 8, 5])


def test_groups_of_one_strategy_are_named_by_what_differs(tmp_path):
    table = table_file(tmp_path / "table.csv")

    def names(*runs):
        return [entrant.name for entrant in entrants_of([run.summary() for run in runs])]

    plain = stored(table, ["a"])
    assert names(plain, stored(table, ["a"], tournament=2)) == ["tournament: 8", "tournament: 2"]
    swapped = Recipe(inputs=("a", "b", "c", "ratio"), derived=(Derived("ratio", "a/b"),))
    assert names(plain, stored(table, ["a"], swapped)) == ["the first inputs", "with ratio, without d"]
    narrow = Recipe(ranges=(RowRange("a", "", "2", keep=True),))
    assert names(plain, stored(table, ["a"], narrow)) == ["default rows", "only a ..2"]


@pytest.mark.parametrize(
    ("errors", "words"),
    [
        ({"a": [4, 5, 6], "b": [1, 2, 3]}, "“b” won: its median validation error is 2, against 5 for “a”"),
        ({"a": [1, 2, 5], "b": [3, 4, 6], "c": [7, 8, 9]}, "between “a” and “b”: .* overlap. “a” beats “c”"),
        ({"a": [1], "b": [9]}, "Too close .* three runs"),
        ({"a": [1, 1, 1], "b": [1 + 1e-9] * 3}, "Too close"),
        ({"a": [1, 2, 3]}, "^$"),
    ],
)
def test_a_group_wins_only_if_its_runs_agree(new_run, errors, words):
    summary = replace(new_run().summary(), state=State(Status.FINISHED, recommended="m1"))

    def ended(error):
        return replace(summary, front=(Model("m1", Variable(0), Scores(1, 1, 1.0, error), Origin.TYPED, 0),))

    assert re.search(
        words, outcome([Entrant(name, tuple(map(ended, each))) for name, each in errors.items()])
    )
