import numpy as np
import pytest

from srcore.diagnostics.groups import group_curves, group_table
from srcore.diagnostics.holes import holes_of
from srcore.expressions.paths import parts
from srcore.expressions.printing import text
from srcore.expressions.tree import Call, constants_of, group_parameters
from srcore.runs.creation import create_from
from srcore.runs.driving import drive
from srcore.runs.follow_ups import create_for_branch, create_for_relation, group_traits
from srcore.tables.recipe import Recipe
from srcore.workbench import editing
from srcore.workbench.guesses import openable
from tests.grouped import HEIGHTS, LABELS, RATES, decays, saved


@pytest.fixture
def run(new_run, tmp_path):
    file = saved(decays(noise=0.005), tmp_path / "table.csv")
    run = new_run(file, Recipe(inputs=("t",)), per="subject", guesses=800, workers=1, seed=1, loss="squared")
    drive(run.id)
    return run


def test_typed_names_are_each_groups_own_and_can_be_shared_again(run):
    model = editing.typed(run, "h*exp(-k*t)")
    table = group_table(model.tree, run.dataset, run.about.settings)
    assert (table.labels, table.names, table.alike) == (LABELS, ("h", "k"), [])
    assert (np.abs(table.values - [HEIGHTS, RATES]) < 2 * table.margins).all() and table.margins.max() < 0.2
    curve = group_curves(model.tree, run.dataset, 0, [3])[0]
    assert curve.y == pytest.approx(HEIGHTS[3] * np.exp(-RATES[3] * curve.x), abs=0.05)
    assert editing.typed(run, text(model.tree, run.about.inputs), model) == model

    place = list(constants_of(model.tree))[1]
    shared = editing.with_constant_own(run, model, place, False)
    assert len(group_parameters(shared.tree)) == 1 and shared.train_error > 10 * model.train_error
    again = editing.with_constant_own(run, shared, place, True)
    assert again.train_error == pytest.approx(model.train_error) and again.complexity > shared.complexity

    guess = run.model(next(spot.id for spot in reversed(openable(run)) if spot.id.startswith("g")))
    assert all(len(each.values) == len(LABELS) for each in group_parameters(guess.tree))
    drive((seeded := create_from(run, [model.id])).id)
    assert seeded.summary().front[-1].train_error < 1.01 * model.train_error


def test_a_parameter_is_searched_for_among_the_columns_that_describe_the_groups(run):
    assert {name: list(values) for name, values in group_traits(run).items()} == {"mass": list(2 * HEIGHTS)}
    relation = create_for_relation(run, editing.typed(run, "h*exp(-k*t)").id, "h")
    assert relation.dataset.inputs == ("mass",) and relation.dataset.y == pytest.approx(HEIGHTS, rel=0.02)


def test_a_value_that_its_rows_do_not_settle_is_left_out_of_a_relation(new_run, tmp_path):
    frame = decays(noise=0.005)
    frame.loc[frame.subject == "w", ["t", "y"]] = 0, HEIGHTS[2]
    run = new_run(saved(frame, tmp_path / "table.csv"), Recipe(inputs=("t",)), per="subject")
    relation = create_for_relation(run, editing.typed(run, "h*exp(-k*t)").id, "k")
    assert relation.dataset.y == pytest.approx(np.delete(RATES, 2), rel=0.05)
    assert "do not settle k: 'w'" in " ".join(relation.about.notes)


def test_one_branch_is_searched_again_and_the_rest_is_kept(new_run, tmp_path):
    frame = decays().assign(y=lambda rows: 3.3 * rows.mass * np.exp(-0.4 * rows.t) + 1.7)
    first = new_run(saved(frame, tmp_path / "table.csv"), Recipe(inputs=("mass", "t")), guesses=4000, seed=1)
    model = editing.typed(first, "a*mass*(1/(1 + t)) + c")
    path = next(
        at for at, part in parts(model.tree) if isinstance(part, Call) and part.operator.name == "inverse"
    )
    run = create_for_branch(first, model.id, path, [1])
    assert run.about.settings.form == "a*mass*f(t) + c"
    drive(run.id)
    best = run.summary().front[-1]
    assert best.train_error < 1e-9 and holes_of(best.tree, run.dataset, run.about.settings)[0].name == "f"
