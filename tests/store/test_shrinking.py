import numpy as np
import pytest

from srcore.errors import UserError
from srcore.store.shrinking import shrink, spare_bytes
from srcore.store.state import Status
from srcore.store.stream import Density, Points
from srcore.store.writer import writing
from srcore.workbench.guesses import openable


def on_disk(run):
    return sum(path.stat().st_size for path in run.folder.rglob("*") if path.is_file())


def test_a_shrunk_run_keeps_its_counts_pins_and_notes(feed):
    run = feed().rounds(20, guesses=10_000).run
    pinned = openable(run, (2, 3))[0].id
    run.pin(pinned)
    run.set_note(pinned, "mine")
    (run.folder / "results" / "stray.val").write_bytes(b"left by a kill")
    pins, totals, cloud = run.pins(), run.stream.totals(), run.stream.over_complexity()
    before, spare = run.disk_bytes(), spare_bytes(run)
    assert before == pytest.approx(on_disk(run), abs=100) and spare > 20 * 20_000 * 9

    shrink(run)
    assert on_disk(run) == run.disk_bytes() < before - 0.95 * spare
    assert not list(run.folder.rglob("*.val")) and spare_bytes(run) == 0
    assert run.pins() == pins and run.stream.totals().guesses == totals.guesses
    assert np.array_equal(run.stream.over_complexity().counts, cloud.counts)
    assert isinstance(run.stream.over_time((1, 1.01)), Density)
    assert run.model(openable(run, (0, 6))[0].id)
    assert run.summary().state.status == Status.INTERRUPTED


@pytest.mark.parametrize("rounds", [3, 19])
def test_a_shrunk_run_takes_more_rounds_and_keeps_to_its_budget(feed, rounds):
    fed = feed().rounds(rounds, guesses=100)
    shrink(fed.run)
    fed.writer._allowance = 300_000
    fed.rounds(40, guesses=100, samples=50)
    end = fed.writer.state.seconds
    assert fed.run.stream.totals().guesses == (rounds + 40) * 200
    assert [fed.run.model(spot.id) for spot in openable(fed.run, (0, end), most=50)]
    shrink(fed.run)
    fed.writer._allowance = 1e8
    fed.rounds(1)
    assert isinstance(fed.run.stream.over_time((end + 0.01, end + 0.2)), Points)


def test_a_live_run_is_not_shrunk(feed):
    run = feed().rounds(1).run
    with writing(run), pytest.raises(UserError, match="still searching"):
        shrink(run)
    assert spare_bytes(run) > 0
