"""The latest snapshot of each island, which a resumed search goes on from."""

from collections.abc import Sequence

from srcore.store.shelf import Shelf

_MOST = 256


def write(results: Shelf, snapshots: Sequence[bytes]) -> None:
    for number in range(len(snapshots), _count(results)):
        results.delete(f"island/{number}")
    for number, snapshot in enumerate(snapshots):
        results.set(f"island/{number}", snapshot)
    results.set_json("islands", len(snapshots))


def read(results: Shelf) -> tuple[bytes, ...]:
    """One that is missing is empty."""
    return tuple(results.get(f"island/{number}", b"") for number in range(_count(results)))


def _count(results: Shelf) -> int:
    return min(results.get_json("islands", 0), _MOST)
