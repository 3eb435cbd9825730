import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.printing import text
from srcore.expressions.tree import evaluate
from srcore.library.models import Region
from srcore.library.pooling import pool, runs_like
from srcore.library.variables import suggested, usage
from srcore.problem.losses import Loss
from srcore.problem.settings import Complexity
from srcore.store.listing import entries
from srcore.store.writer import Writer
from srcore.tables.recipe import Derived, Recipe
from tests.pooled import stored, table_file


def formulas(library, models):
    return [text(model.tree, library.dataset.inputs) for model in models]


def test_the_joint_front_has_the_best_of_each_run_and_no_repeats(table):
    one = stored(table, ["4.1", "2*a/b + c"])
    other = stored(table, ["4.1", "2*a", "c + a*2.0001/b", "c + (a + a)/b + 0"])
    library = pool([one.id, other.id, one.id])
    assert len(library.runs) == 2
    assert [(model.complexity, set(model.found_by)) for model in library.models] == [
        (2, {one.id, other.id}),
        (3, {other.id}),
        (9, {one.id, other.id}),
    ]
    assert library.front == library.models
    assert library.recommended is library.front[-1]
    assert library.within(Region(3, 9, 0.5, 10)) == library.models[1:2]


def test_runs_are_scored_on_common_terms_and_validated_only_on_rows_that_none_trained_on(table):
    one = stored(table, ["2*a"], Recipe(validation=0.5), loss=Loss.ABSOLUTE)
    recipe = Recipe(inputs=("c", "b", "a"), validation=0.5, weights="c")
    other = stored(table, ["2*a/b + c"], recipe, seed=2, complexity=Complexity.VARIABLES)
    library = pool([one.id, other.id])
    unseen = one.dataset.held_out & other.dataset.held_out
    assert 0 < unseen.sum() < 60
    assert np.array_equal(library.dataset.held_out, unseen)
    a, b, c, _ = one.dataset.x
    misses = np.abs(2 * a / b + c - one.dataset.y)
    model = library.model(f"{other.id}/m1")
    assert (model.complexity, formulas(library, [model])) == (9, ["2*a/b + c"])
    assert model.train_error == pytest.approx(misses[~unseen].mean())
    assert model.validation_error == pytest.approx(misses[unseen].mean())

    greedy = stored(table, ["c"], Recipe(validation=0))
    library = pool([one.id, greedy.id])
    assert {model.validation_error for model in library.models} == {None}
    assert "no validation" in library.notes[0]


def test_a_derived_input_is_written_out_once_some_run_has_its_columns(table):
    recipe = Recipe(inputs=("r", "c"), derived=(Derived("r", "a/b"),))
    derived, plain = stored(table, ["2*r + c"], recipe), stored(table, ["2*a"])
    alone, both = pool([derived.id]), pool([derived.id, plain.id])
    assert (formulas(alone, alone.front), alone.front[0].complexity) == (["2*r + c"], 6)
    model = both.model(f"{derived.id}/m1")
    assert (set(both.dataset.inputs), model.complexity) == (set("abcd"), 9)
    assert evaluate(model.tree, both.dataset.x) == pytest.approx(
        evaluate(alone.front[0].tree, alone.dataset.x)
    )


def test_only_rows_that_every_run_has_are_scored(table):
    recipe = Recipe(inputs=("r",), derived=(Derived("r", "sqrt(d)"),))
    whole, part = stored(table, ["2*a"]), stored(table, ["r + 3"], recipe)
    library = pool([whole.id, part.id])
    assert np.array_equal(library.dataset.row_numbers, part.dataset.row_numbers)
    train = ~library.dataset.held_out
    misses = (2 * library.dataset.x[0] - library.dataset.y)[train]
    assert library.model(f"{whole.id}/m1").train_error == pytest.approx(np.sqrt(np.mean(misses**2)))


def test_runs_on_another_table_or_target_are_refused_and_never_suggested(table):
    one, other_target = stored(table, ["a"]), stored(table, ["a"], Recipe(target="c"))
    table.write_text(table.read_text().replace("\n2.", "\n3.", 1))
    edited = stored(table, ["a"])
    other_table = stored(table_file(table, seed=1), ["a"])
    again = stored(table_file(table), [])
    for other, reason in (
        (other_target, "explains 'c'"),
        (edited, "'a' differs in row"),
        (other_table, "'y' differs"),
    ):
        with pytest.raises(UserError, match=reason):
            pool([one.id, other.id])
    assert runs_like(entries(), 20) == [again.id, one.id]
    assert len(pool([again.id, one.id]).models) == 1


def test_a_prolific_run_does_not_outvote_the_others(table):
    prolific = stored(table, ["d", "d + 3", "d*0.1 + 4"], complexity=Complexity.NODES)
    modest = [stored(table, [formula]) for formula in ("2*a", "a + c")]
    library = pool([prolific.id, *(run.id for run in modest)])
    used = usage(library.models, library.dataset.inputs)
    assert dict(zip(used.names, used.shares, strict=True)) == pytest.approx(
        {"a": 2 / 3, "c": 1 / 3, "d": 1 / 3, "b": 0}
    )
    assert (used.names[0], used.runs[0]) == ("a", 2)
    assert used.together(8)[0] == pytest.approx([2 / 3, 1 / 3, 0])
    assert dict(used.sets(5)) == pytest.approx({("d",): 1 / 3, ("a",): 1 / 3, ("a", "c"): 1 / 3})
    presence = dict(zip(used.bands, used.presence[0], strict=True))
    assert [presence[place, place] for place in (1, 3, 5)] == pytest.approx([0, 2 / 3, 0])


def test_overgrown_models_count_only_in_a_region_and_their_inputs_are_not_suggested(table):
    run = stored(table, ["2*a", "2*a/b + c + 0.001*d"])
    Writer(run).update(recommended="m1")
    library = pool([run.id])
    assert formulas(library, library.counted(None)) == ["2*a"]
    everything = library.counted(Region(0, 99, 0, 99))
    assert len(everything) == 2
    assert suggested(library, usage(everything, library.dataset.inputs)) == ["a"]
