from dataclasses import replace

import numpy as np
import pytest

from srcore.errors import UserError
from srcore.expressions.tree import evaluate
from srcore.problem.rules import Claim
from srcore.problem.settings import Settings
from srcore.runs import steering
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.packing import pack, unpack
from srcore.store.sketch import Sketch
from srcore.tables.reading import read_table
from srcore.tables.recipe import Derived, Recipe
from srcore.workbench import painting
from srcore.workbench.strokes import Stroke, rule_from

BOX = Stroke(Claim.WITHIN, "0", (4, 5), (3, 6), {"1": 2})
"""Beyond the rows, where their law gives 8 to 10."""


def made(path, recipe=None):
    settings = Settings(guesses=4000, seed=1, workers=1)
    return create(read_table(path), recipe or Recipe(), settings, path.name)


def trees(run):
    return {model.tree for model in run.summary().front}


def is_in_the_box(model):
    y = evaluate(model.tree, np.array([np.linspace(4, 5, 200), np.full(200, 2)]))
    return ((y > 3 - 1e-6) & (y < 6 + 1e-6)).all()


def test_a_mark_greys_models_then_steers_the_search_and_is_undone_without_one(noisy_file):
    drive((run := made(noisy_file)).id)
    front, rule = run.summary().front, rule_from(run, BOX)
    assert rule.text == "3..6 where a=4..5,b=2"
    painting.add_rule(run, rule)
    broken = painting.breaking(run, painting.told(run).settings, front)
    assert broken == {model.id for model in front if not is_in_the_box(model)}
    assert front[-1].id in broken and run.summary().front == front

    assert painting.search_with_marks(run)
    drive(run.id)
    ruled = run.summary()
    assert all(map(is_in_the_box, ruled.front)) and len(ruled.front) > 1
    assert not painting.told(run).new_rules and ruled.about.settings.rules == (rule,)

    painting.undo(run, rule.text)
    restored = run.summary()
    assert not restored.state.live and restored.state.guesses == ruled.state.guesses
    assert front[-1].tree in trees(run) and not restored.about.settings.rules


def test_marks_travel_in_a_pack_before_the_search_has_them(noisy_file, tmp_path):
    drive((run := made(noisy_file)).id)
    painting.add_rule(run, rule_from(run, BOX))
    painting.leave_out(run, "5,3,4,9")
    painting.leave_out(run, "9,10")
    pack(run, tmp_path / "good.paretoscope")
    told = painting.told(unpack(tmp_path / "good.paretoscope"))
    assert (told.new_rules, told.new_rows) == ([rule_from(run, BOX)], ["3..5,9", "10"])
    painting.undo(run, "3..5,9")
    assert painting.told(run).new_rows == ["10"]

    Sketch(("increasing nothing",)).write(run.user)
    pack(run, tmp_path / "bad.paretoscope")
    with pytest.raises(UserError, match="is damaged"):
        unpack(tmp_path / "bad.paretoscope")


def test_a_contradictory_mark_is_refused_by_name_and_not_kept(noisy_file):
    run = made(noisy_file)
    painting.add_rule(run, rule_from(run, Stroke(Claim.INCREASING, "0", (1, 3))))
    with pytest.raises(UserError, match=r"'rises with a where .*' and 'falls with a where a is between 2"):
        painting.add_rule(run, rule_from(run, Stroke(Claim.DECREASING, "0", (2, 4))))
    with pytest.raises(UserError, match="too few rows"):
        painting.leave_out(run, "1..200")
    assert Sketch.read(run.user) == Sketch(("increasing a where a=1..3",))


def test_a_search_that_is_about_to_end_gets_time_for_new_marks(noisy_file):
    run = create(read_table(noisy_file), Recipe(), Settings(seconds=1, workers=1), "noisy.csv")
    painting.leave_out(run, "7")
    assert not painting.search_with_marks(run)
    wanted = steering.wanted_settings(run)
    assert (wanted.seconds, wanted.without_rows) == (10, ("7",))


def test_derived_columns_and_categories_follow_the_sliders_but_take_no_stretch(tmp_path):
    rows = (f"{a},{a % 5},{a % 7},{'uvw'[a % 3]},{a * a}" for a in range(1, 60))
    (path := tmp_path / "mixed.csv").write_text("\n".join(["a,b,c,kind,y", *rows]))
    run = made(path, Recipe(derived=(Derived("ab", "a*b"),)))
    key = {name: str(column) for column, name in enumerate(run.about.inputs)}
    kind = next(key[name] for name in key if name.startswith("kind"))
    held = {key["a"]: 3, key["b"]: 2, kind: 1}
    box = Stroke(Claim.WITHIN, key["c"], (1, 2), (0, 9), held)
    point = replace(box, factor=key["a"], stretch=(70, 70), limits=(5, 5))
    for stroke, product in (box, 6), (point, 140):
        painting.add_rule(run, rule := rule_from(run, stroke))
        places = {name: low for name, low, _ in rule.where}
        assert (places["ab"], places["kind = v"]) == (product, 1)
    with pytest.raises(UserError, match="cannot move 'a' alone, since 'ab'"):
        painting.add_rule(run, rule_from(run, replace(box, factor=key["a"])))
    with pytest.raises(UserError, match="'kind' has no curve"):
        rule_from(run, replace(box, factor=kind))
