"""Shrinking a run that has ended to its counts, models, pins and notes."""

import sqlite3

from srcore.errors import UserError
from srcore.store import damage, lock
from srcore.store.run import Run
from srcore.store.samples import Samples
from srcore.store.singles import Singles
from srcore.store.state import State

_DROPPED = ("guesses/", "round/", "spots/", "trees/", "end/", "island/", "before/")


def spare_bytes(run: Run) -> int:
    """About how much shrinking would free."""
    with run.snapshot():
        return sum(run.results.bytes_under(prefix) for prefix in _DROPPED)


def shrink(run: Run) -> None:
    """Single guesses, most sampled formulas and the populations go. The run resumes from its models."""
    with damage.reported(run.folder):
        stored, shown = State.read(run.results), run.summary().state
    if shown.live or lock.is_held(run.folder / "lock"):
        raise UserError(f"The run {run.id} is still searching. Stop it before you shrink it.")
    shelf = run.results
    with damage.reported(run.folder), lock.held(run.folder / "lock"):
        if State.read(shelf) != stored:
            raise UserError(f"The run {run.id} has just been resumed. Stop it before you shrink it.")
        try:
            run.upgrade()
            with shelf.transact():
                shown.write(shelf)  # while the lock is held, an interrupted run would pass for a live one
                Singles(shelf).fold_all()
                Samples(shelf).forget_rounds()
                shelf.delete("islands")
                for prefix in _DROPPED:
                    shelf.delete_under(prefix)
            shelf.compact()
        except (OSError, sqlite3.OperationalError) as problem:
            raise UserError(f"Cannot shrink the run {run.id}: {problem}.") from problem
