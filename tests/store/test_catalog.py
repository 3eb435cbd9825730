import json
import pickle
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import diskcache
import numpy as np
import pytest

from srcore.errors import UserError
from srcore.store.catalog import delete_run, list_runs, open_run
from srcore.store.damage import Unreadable
from srcore.store.run import Run
from srcore.store.state import Phase, Status
from srcore.store.writer import writing


def test_a_run_keeps_its_own_data_and_settings(new_run):
    made = new_run(seed=7, operators=("add", "sin"), costs=(("sin", 4),))
    run = Run(made.folder)
    assert run.about == made.about and run.about.settings.costs == (("sin", 4),)
    assert (run.about.train_rows, run.about.validation_rows, run.dataset.notes) == (8, 2, ("note",))
    assert np.array_equal(run.dataset.x, [np.arange(10)])


def test_runs_are_listed_newest_first_until_deleted(new_run, home):
    assert list_runs() == []
    first, second, third = (new_run().id for _ in range(3))
    delete_run(second)
    assert [run.id for run in list_runs()] == [third, first]
    assert {path.name for path in (home / "runs").iterdir()} == {first, third}
    with pytest.raises(UserError, match="no run called"):
        open_run(second)


@pytest.mark.parametrize(
    "id", ["", ".", "..", "../runs", "{id}/", "{id}/user", "../runs/{id}", "{id}\n", "a\0-b"]
)
def test_an_id_is_never_a_path(new_run, id):
    run = new_run()
    for action in open_run, delete_run:
        with pytest.raises(UserError, match="no run called"):
            action(id.format(id=run.id))
    assert len(list_runs()) == 1


@pytest.mark.parametrize("file", ["run.json", "results/cache.db", "user/cache.db"])
@pytest.mark.parametrize("content", [None, b"", b"[]", b"\xff" * 5000])
def test_one_damaged_run_does_not_break_the_list_and_can_be_deleted(new_run, file, content):
    sound, damaged = new_run(), new_run()
    (damaged.folder / file).unlink()
    if content is not None:
        (damaged.folder / file).write_bytes(content)
    first, second = list_runs()
    assert first.id == sound.id and isinstance(second, Unreadable) and "damaged" in second.message
    delete_run(damaged.id)
    assert len(list_runs()) == 1


def test_a_live_run_is_stopped_before_it_is_deleted(new_run, wait_for):
    run, seen = new_run(), []

    def search():
        with writing(run) as writer:
            writer.update(status=Status.PAUSED, phase=Phase.SEARCHING)
            wait_for(run.stop_requested)
            seen.append(run.folder.exists())
            writer.update(status=Status.STOPPED)

    with ThreadPoolExecutor(1) as thread:
        searching = thread.submit(search)
        wait_for(lambda: run.summary().state.status == Status.PAUSED)
        delete_run(run.id)
        searching.result()
    assert seen == [True] and list_runs() == []


def test_a_newer_format_is_refused_by_name(new_run):
    (new_run().folder / "run.json").write_text(json.dumps({"format": 31}))
    (listed,) = list_runs()
    assert "format 31" in listed.message and "Upgrade" in listed.message


def test_nothing_is_pickled_or_unpickled(new_run):
    run = new_run()
    with pytest.raises(TypeError):
        run.user.set("flag", True)
    with closing(sqlite3.connect(run.folder / "user" / "cache.db")) as database, database:
        row = "name", diskcache.core.MODE_PICKLE, pickle.dumps(b'"unpickled"')
        database.execute("INSERT INTO Cache (key, raw, mode, value) VALUES (?, 1, ?, ?)", row)
    with pytest.raises(UserError, match="pickled"):
        run.summary()


def test_a_run_opens_while_its_search_is_writing(new_run):
    run = new_run()
    with run.results.transact():
        reader = Run(run.folder)
        reader.rename("busy")
        assert reader.summary().name == "busy"


def test_a_home_that_cannot_hold_runs_is_named(new_run, home):
    home.write_text("a file")
    with pytest.raises(UserError, match="PARETOSCOPE_HOME"):
        new_run()
