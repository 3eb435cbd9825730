from concurrent.futures import ThreadPoolExecutor

import pytest

from srcore.errors import UserError
from srcore.workbench.editing import typed


def test_pins_keep_their_order_and_a_note_outlasts_unpinning(new_run):
    run = new_run()
    for formula in ("x", "2*x"):
        run.pin(typed(run, formula).id)
    run.set_note("u1", "kept")
    run.unpin("u1")
    run.pin("u1")
    run.pin("u2")
    assert [(pin.model.id, pin.note) for pin in run.pins()] == [("u2", ""), ("u1", "kept")]
    with pytest.raises(UserError, match="no model 'u3'"):
        run.pin("u3")


def test_models_made_and_pinned_at_once_are_all_kept(new_run):
    run = new_run()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: run.pin(typed(run, f"x + {number}").id), range(20)))
    assert len({pin.model.tree for pin in run.pins()}) == 20
