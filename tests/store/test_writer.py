import resource
import sqlite3

import pytest

from srcore.store.state import Status
from srcore.store.writer import writing


def test_a_run_can_say_why_it_ended_when_its_journal_may_not_grow(new_run):
    run, usual = new_run(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, usual[1]))
    try:
        with writing(run) as writer:
            with pytest.raises(sqlite3.Error), writer.keeping_room():
                for count in range(1000):
                    writer.update(guesses=count)
            writer.update(status=Status.FAILED)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert run.summary().state.status == Status.FAILED
