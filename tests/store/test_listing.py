import os

import pytest

from srcore.store.catalog import delete_run, list_runs
from srcore.store.digests import digest
from srcore.store.listing import entries, matching
from srcore.store.state import Status
from srcore.store.writer import writing


def aged(run):
    for path in run.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    return run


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


def test_a_run_is_opened_again_only_once_it_has_changed(new_run, counted_name, home):
    run = aged(ended(new_run()))
    assert [digest(run.folder, counted_name) for _ in range(3)] == [list_runs()[0].name] * 3
    assert counted_name.calls == 1
    run.rename("another")
    assert digest(run.folder, counted_name) == list_runs()[0].name == "another"
    delete_run(run.id)
    assert not list((home / "digests").iterdir())


def test_a_live_run_is_always_opened(new_run, counted_name):
    run = aged(new_run())
    for _ in range(2):
        digest(run.folder, counted_name)
    assert counted_name.calls == 2


def test_a_damaged_digest_is_made_anew(new_run, counted_name, home):
    run = aged(ended(new_run()))
    name = digest(run.folder, counted_name)
    (path,) = (home / "digests" / run.id).iterdir()
    path.write_text("[")
    assert digest(run.folder, counted_name) == name


def test_runs_are_found_by_every_word(new_run):
    first, second = new_run(), new_run()
    first.rename("Pump curve 7")
    assert [each.id for each in matching(entries(), "")] == [second.id, first.id]
    assert [each.id for each in matching(entries(), "7 PUMP")] == [first.id]
    assert matching(entries(), f"pump {second.id}") == []
