import pytest

from srcore.store.catalog import list_runs
from srcore.store.digests import digest
from srcore.store.listing import entries, matching
from srcore.store.state import Status
from srcore.store.writer import writing


def ended(run):
    with writing(run) as writer:
        writer.update(status=Status.FINISHED)
    return run


@pytest.fixture
def counted_name():
    def name(run):
        name.calls += 1
        return run.summary().name

    name.calls = 0
    return name


def test_a_run_is_opened_again_only_once_it_has_changed(new_run, counted_name):
    run = ended(new_run())
    assert [digest(run.folder, counted_name) for _ in range(3)] == [list_runs()[0].name] * 3
    assert counted_name.calls == 1
    run.rename("another")
    assert digest(run.folder, counted_name) == list_runs()[0].name == "another"


def test_a_live_run_is_always_opened(new_run, counted_name):
    run = new_run()
    for _ in range(2):
        digest(run.folder, counted_name)
    assert counted_name.calls == 2


def test_a_damaged_digest_is_made_anew(new_run, counted_name):
    run = ended(new_run())
    name = digest(run.folder, counted_name)
    (path,) = (run.folder / "digests").iterdir()
    path.write_bytes(path.read_bytes()[:-1])
    assert digest(run.folder, counted_name) == name


def test_runs_are_found_by_every_word(new_run):
    first, second = new_run(), new_run()
    first.rename("Pump curve 7")
    assert [each.id for each in matching(entries(), "")] == [second.id, first.id]
    assert [each.id for each in matching(entries(), "7 PUMP")] == [first.id]
    assert matching(entries(), f"pump {second.id}") == []
