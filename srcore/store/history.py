"""A run's arrivals on the front, kept in memory. A night's search has too many to read at every refresh."""

import threading
from collections.abc import Sequence

from srcore.store import models
from srcore.store.models import Arrival
from srcore.store.shelf import Shelf

_PAGE = 128


class History:
    """Arrivals are only ever added, so each is read once. Threads may share it."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._read: list[Arrival] = []
        self._in_order: list[Arrival] = []
        self._guard = threading.Lock()

    def arrivals(self) -> list[Arrival]:
        """In order of time. Call it inside a snapshot."""
        count = models.count(self._shelf)
        with self._guard:
            while len(self._read) < count:
                page, first = divmod(len(self._read), _PAGE)
                entries = self._shelf.get_json(f"arrivals/{page}")[first:]
                if not entries:
                    raise ValueError("some of its models are missing")
                self._read += [Arrival(*entry) for entry in entries]
            # Another thread's snapshot may be later than this one.
            if len(self._in_order) != count:
                self._in_order = sorted(self._read[:count], key=lambda arrival: arrival.time)
            return self._in_order.copy()


def staircase(arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Those that lowered the least error."""
    best: list[Arrival] = []
    for arrival in arrivals:
        if not best or arrival.train_error < best[-1].train_error:
            best.append(arrival)
    return best
