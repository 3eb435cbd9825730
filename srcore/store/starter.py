"""The process that asked for a search. Until the search holds the run's lock, it vouches for the run."""

from contextlib import suppress

import psutil

from srcore.store.shelf import Shelf

SHORTEST_WAIT = 8
"""Seconds for which a run may wait for its search even if the starter has died."""
LONGEST_WAIT = 60


def note(user: Shelf) -> None:
    process = psutil.Process()
    user.set_json("starter", [process.pid, process.create_time()])


def may_still_start(user: Shelf, waited: float) -> bool:
    return waited < SHORTEST_WAIT or (waited < LONGEST_WAIT and _is_alive(user))


def _is_alive(user: Shelf) -> bool:
    if starter := user.get_json("starter"):
        with suppress(psutil.Error):
            process = psutil.Process(starter[0])
            # Ids are given out again, and the reported time of birth moves when the clock is set.
            return abs(process.create_time() - starter[1]) < 2 and process.status() != psutil.STATUS_ZOMBIE
    return False
