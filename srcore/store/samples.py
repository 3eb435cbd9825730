"""The formulas of some guesses, so that dots all over the plots can be opened.

A round's samples are stored together, and thin out under the disk budget. Landmarks are stored
apart from their round: the first sample in each cell of the cloud, and the best near misses.
"""

import json
import math
import re
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from srcore.expressions.tokens import Token, to_tokens
from srcore.search.rounds import Batch
from srcore.store.bins import FAILED, ErrorBins, complexity_bins
from srcore.store.shelf import Shelf, inflated

SPOT = np.dtype(
    [
        ("round", "<u4"),
        ("slot", "<u4"),
        ("time", "<f8"),
        ("log_error", "<f4"),
        ("complexity", "<u2"),
        ("island", "<u2"),
        ("origin", "u1"),
        ("near_miss", "u1"),
    ]
)
NEAR_MISSES_PER_COMPLEXITY = 8

_FIRST_ROUNDS = 16
"""These are never thinned: most of the progress happens in them."""
_MOST_ROUNDS_READ = 96
_BINS_PER_CELL = 16


def guess_id(spot: np.void) -> str:
    return f"g{spot['round']}-{spot['slot']}"


def lottery(spots: np.ndarray, most: int) -> np.ndarray:
    """Each holds its ticket for good (Fibonacci hashing), so newcomers displace only a few."""
    tickets = _serials(spots).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return spots[np.unique(tickets, return_index=True)[1][:most]]


@dataclass(frozen=True)
class Kept:
    """A sample as it is stored under its own id."""

    tokens: list[Token]
    complexity: int
    origin: int
    time: float


@dataclass
class _Ledger:
    rounds: int = 0
    stride: int = 1
    """Past the first rounds, only those whose number this divides have samples."""
    thinned: int = 0
    """Before this round the stride is twice as long."""
    bytes: int = 0
    first: int = 0
    """The run was shrunk before this round, and no earlier one has samples."""


class Samples:
    """Make one inside a snapshot or a transaction, and use it only there."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._ledger = _Ledger(**shelf.get_json("samples", {}))

    def find(self, id: str) -> Kept | None:
        match = re.fullmatch(r"g([0-9]{1,10})-([0-9]{1,10})", id)
        if not match:
            return None
        if landmark := self._shelf.get_json(f"guess/{id}"):
            return Kept(**landmark)
        number, slot = map(int, match.groups())
        spots = self._spots(f"spots/{number}")
        if slot >= len(spots):
            return None
        return _kept(spots[slot], json.loads(inflated(self._shelf[f"trees/{number}"]))[slot])

    def between(self, first: float, last: float) -> np.ndarray:
        """Samples from all over a span of time. A span that grows keeps most of its rounds."""
        kept = self._kept_rounds()
        start, stop = (
            bisect_left(kept, moment, key=lambda number: self._shelf.get_json(f"end/{number}"))
            for moment in (first, last)
        )
        stride = 1 << ((stop - start) // _MOST_ROUNDS_READ).bit_length()
        numbers = kept[start + -start % stride : stop + 1 : stride]
        landmarks = self.landmarks()
        shrunk = landmarks[landmarks["round"] < self._ledger.first]
        spots = np.concatenate([shrunk, *(self._spots(f"spots/{number}") for number in numbers)])
        return spots[(first <= spots["time"]) & (spots["time"] <= last)]

    def landmarks(self) -> np.ndarray:
        return np.concatenate([self._spots("landmarks/cloud"), self.near_misses()])

    def near_misses(self) -> np.ndarray:
        """By complexity, then by error."""
        return self._spots("landmarks/near")

    def add(
        self, start: float, end: float, batches: Sequence[Batch], bins: ErrorBins, allowance: float
    ) -> None:
        ledger, number = self._ledger, self._ledger.rounds
        sampled = [batch for batch in batches if batch.samples]
        spots = np.concatenate([np.zeros(0, SPOT), *(_spots_of(batch, start, end) for batch in sampled)])
        spots["round"], spots["slot"] = number, np.arange(len(spots))
        trees = [to_tokens(sample.tree) for batch in sampled for sample in batch.samples]
        self._update_landmarks(spots[~np.isnan(spots["log_error"])], trees, bins)
        if number < _FIRST_ROUNDS or number % ledger.stride == 0:
            packed = zlib.compress(json.dumps(trees, separators=(",", ":")).encode(), 1)
            self._shelf.set_json(f"end/{number}", end)
            self._shelf.set(f"spots/{number}", spots.tobytes())
            self._shelf.set(f"trees/{number}", packed)
            ledger.bytes += _cost(spots.tobytes(), packed)
        ledger.rounds += 1
        while ledger.bytes > allowance and 2 * ledger.stride < ledger.rounds:
            self._thin()
        self._shelf.set_json("samples", asdict(ledger))

    def forget_rounds(self) -> None:
        """Leave only the landmarks of all rounds so far. The caller deletes their keys."""
        self._ledger = _Ledger(rounds=self._ledger.rounds, first=self._ledger.rounds)
        self._shelf.set_json("samples", asdict(self._ledger))

    def is_plausible(self) -> bool:
        """Whether the shelf could hold all the rounds that the ledger lists."""
        ledger = self._ledger
        listed = len(range(ledger.first, ledger.rounds, ledger.stride))
        return ledger.stride > 0 and min(ledger.first, ledger.thinned) >= 0 and listed <= len(self._shelf)

    def _spots(self, key: str) -> np.ndarray:
        return np.frombuffer(self._shelf.get(key, b""), SPOT)

    def _kept_rounds(self) -> list[int]:
        rounds, stride, thinned = self._ledger.rounds, self._ledger.stride, self._ledger.thinned
        first = self._ledger.first
        later = range(math.ceil(max(_FIRST_ROUNDS, first) / stride) * stride, rounds, stride)
        return [
            *range(first, min(rounds, _FIRST_ROUNDS)),
            *(n for n in later if n >= thinned or n // stride % 2 == 0),
        ]

    def _thin(self) -> None:
        """Drop the oldest round at an odd multiple of the stride. When none is left, double the stride."""
        ledger = self._ledger
        number = (
            math.ceil(max(ledger.thinned, ledger.first, _FIRST_ROUNDS) / ledger.stride) | 1
        ) * ledger.stride
        if number >= ledger.rounds:
            ledger.stride, ledger.thinned = 2 * ledger.stride, 0
            return
        self._shelf.delete(f"end/{number}")
        ledger.bytes -= _cost(self._shelf.pop(f"spots/{number}"), self._shelf.pop(f"trees/{number}"))
        ledger.thinned = number + 1

    def _update_landmarks(self, spots: np.ndarray, trees: list[list[Token]], bins: ErrorBins) -> None:
        cloud, near = self._spots("landmarks/cloud"), self.near_misses()
        cells, firsts = np.unique(_cells(spots, bins), return_index=True)
        settlers = spots[firsts[~np.isin(cells, _cells(cloud, bins))]]
        if len(settlers):
            cloud = np.concatenate([cloud, settlers])
            self._shelf.set("landmarks/cloud", cloud.tobytes())
        best = _best_of_each_complexity(np.concatenate([near, spots[spots["near_miss"] > 0]]))
        risers = best[best["round"] == self._ledger.rounds]
        if len(risers):
            self._shelf.set("landmarks/near", best.tobytes())
            for spot in near[~np.isin(_serials(near), np.concatenate([_serials(best), _serials(cloud)]))]:
                self._shelf.delete(f"guess/{guess_id(spot)}")
        for spot in (*settlers, *risers):
            self._shelf.set_json(f"guess/{guess_id(spot)}", vars(_kept(spot, trees[spot["slot"]])))


def _spots_of(batch: Batch, start: float, end: float) -> np.ndarray:
    positions = np.array([sample.position for sample in batch.samples], dtype=np.intp)
    spots = np.zeros(len(positions), SPOT)
    for name in ("log_error", "complexity", "origin"):
        spots[name] = batch.guesses[name][positions]
    spots["time"] = start + (positions + 1) * (end - start) / max(len(batch.guesses), 1)
    spots["island"] = batch.island
    spots["near_miss"] = [sample.near_miss for sample in batch.samples]
    return spots


def _kept(spot: np.void, tokens: list[Token]) -> Kept:
    return Kept(tokens, int(spot["complexity"]), int(spot["origin"]), float(spot["time"]))


def _cost(spots: bytes, trees: bytes) -> int:
    return len(spots) + len(trees) + 2000


def _serials(spots: np.ndarray) -> np.ndarray:
    return spots["round"].astype(np.int64) << 32 | spots["slot"]


def _cells(spots: np.ndarray, bins: ErrorBins) -> np.ndarray:
    rows = complexity_bins(spots["complexity"]) * (FAILED // _BINS_PER_CELL)
    return rows + bins.of(spots["log_error"]) // _BINS_PER_CELL


def _best_of_each_complexity(spots: np.ndarray) -> np.ndarray:
    """Guesses of equal complexity and error are taken for one formula."""
    rows, errors = complexity_bins(spots["complexity"]), spots["log_error"]
    order = np.lexsort((errors, rows))
    distinct = np.ones(len(order), bool)
    distinct[1:] = (rows[order[1:]] != rows[order[:-1]]) | (errors[order[1:]] != errors[order[:-1]])
    order = order[distinct]
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return spots[order[ranks < NEAR_MISSES_PER_COMPLEXITY]]
