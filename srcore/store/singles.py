"""Every single guess of the latest rounds, as far back as the disk budget allows."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import numpy as np

from srcore.search.rounds import GUESS
from srcore.store.pooled import Pooled
from srcore.store.shelf import Shelf

_DISK_BLOCK = 4096
_ROUND_COST = 8000
"""Opening a round takes as long as reading so many guesses. On a large table, rounds have only a few."""


class Folded(Exception):
    """The guesses were folded into counts while they were being read."""


@dataclass(frozen=True)
class Stretch:
    """Consecutive guesses of one island, evenly spaced in time."""

    island: int
    guesses: np.ndarray
    start: float
    step: float

    def times(self, positions: np.ndarray) -> np.ndarray:
        return self.start + (positions + 1) * self.step


@dataclass(frozen=True)
class _Entry:
    start: float
    end: float
    before: int
    """How many guesses came before this round."""
    batches: list[list[int]]
    """Each batch's island and length."""

    @property
    def size(self) -> int:
        return sum(length for _, length in self.batches)


@dataclass
class _Ledger:
    first: int = 0
    swept: int = 0
    rounds: int = 0
    guesses: int = 0
    bytes: int = 0
    since: float = 0.0


class Singles:
    """Make one inside a snapshot or a transaction, and use it only there."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._ledger = _Ledger(**shelf.get_json("singles", {}))

    @property
    def since(self) -> float:
        """Before this time only counts remain."""
        return self._ledger.since

    def count(self, start: float, end: float) -> int | None:
        """What reading this span would cost, counted in guesses. None if some are folded."""
        if max(start, 0) < self.since:
            return None
        rounds = self._rounds(start, end)
        if not rounds:
            return 0
        last = self._entry(rounds[-1])
        return last.before + last.size - self._entry(rounds[0]).before + _ROUND_COST * len(rounds)

    def read(self, start: float, end: float) -> Iterator[Stretch]:
        for number in self._rounds(start, end):
            entry, stored = self._entry(number), self._shelf.get(f"guesses/{number}")
            if stored is None or len(stored) != entry.size * GUESS.itemsize:
                raise Folded
            guesses = np.frombuffer(stored, GUESS)
            for island, length in entry.batches:
                batch, guesses = guesses[:length], guesses[length:]
                step = (entry.end - entry.start) / max(length, 1)
                first = int(np.clip(np.ceil((start - entry.start) / step) - 1, 0, length))
                last = length if end >= entry.end else int((end - entry.start) / step)
                yield Stretch(island, batch[first:last], entry.start + first * step, step)

    def add(self, start: float, end: float, round: Pooled, allowance: float) -> None:
        ledger = self._ledger
        self._sweep()
        sizes = [[int(batch.island), len(batch.guesses)] for batch in round.batches]
        entry = _Entry(start, end, ledger.guesses, sizes)
        self._shelf.set_json(f"round/{ledger.rounds}", asdict(entry))
        ledger.rounds += 1
        ledger.guesses += entry.size
        ledger.bytes += _cost(entry)
        # What is folded now leaves the disk a round later, so leave room for the difference.
        while ledger.first < ledger.rounds and ledger.bytes + 2 * _cost(entry) > allowance:
            oldest = self._entry(ledger.first)
            ledger.first, ledger.since = ledger.first + 1, oldest.end
            ledger.bytes -= _cost(oldest)
        if ledger.first < ledger.rounds:
            self._shelf.set_file(f"guesses/{ledger.rounds - 1}", round.stored)
        self._shelf.set_json("singles", asdict(ledger))

    def fold_all(self) -> None:
        """Leave only counts of all rounds so far. The caller deletes their keys."""
        ledger = self._ledger
        if ledger.first < ledger.rounds:
            ledger.since = self._entry(ledger.rounds - 1).end
        ledger.first, ledger.swept, ledger.bytes = ledger.rounds, ledger.rounds, 0
        self._shelf.set_json("singles", asdict(ledger))

    def is_plausible(self) -> bool:
        """Whether the shelf could hold all the rounds that the ledger lists."""
        ledger = self._ledger
        return 0 <= ledger.swept <= ledger.first <= ledger.rounds <= ledger.swept + len(self._shelf)

    def _sweep(self) -> None:
        # Deleting a file cannot be rolled back, so it waits until the ledger that drops it is committed.
        for number in range(self._ledger.swept, self._ledger.first):
            self._shelf.delete(f"guesses/{number}")
            self._shelf.delete(f"round/{number}")
        self._ledger.swept = self._ledger.first

    def _entry(self, number: int) -> _Entry:
        return _Entry(**self._shelf.get_json(f"round/{number}"))

    def _rounds(self, start: float, end: float) -> range:
        kept = range(self._ledger.first, self._ledger.rounds)
        first = bisect_left(kept, start, key=lambda number: self._entry(number).end)
        return kept[first : bisect_left(kept, end, key=lambda number: self._entry(number).start)]


def _cost(entry: _Entry) -> int:
    return entry.size * GUESS.itemsize + _DISK_BLOCK
