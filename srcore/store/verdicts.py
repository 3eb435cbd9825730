"""The verdict that a search left on its recommended model, so that lists of runs need not read their data."""

from dataclasses import asdict

from srcore.store.shelf import Shelf
from srcore.store.state import State
from srcore.verdict.record import Verdict


def write(shelf: Shelf, state: State, verdict: Verdict) -> None:
    shelf.set_json("verdict", {"on": _subject(state), "verdict": asdict(verdict)})


def read(shelf: Shelf, state: State) -> Verdict | None:
    """None unless it is on this very front. A request may have changed the rules."""
    stored = shelf.get_json("verdict")
    return Verdict.from_json(stored["verdict"]) if stored and stored["on"] == _subject(state) else None


def _subject(state: State) -> list[str | None]:
    return [state.recommended, *state.front, str(state.requests)]
