"""What pages and commands ask of a run's search. It looks here between rounds."""

from dataclasses import asdict, dataclass, field
from typing import Any

from srcore.problem.settings import Settings
from srcore.store.shelf import Shelf
from srcore.store.state import State


@dataclass(frozen=True)
class Request:
    settings: dict[str, Any] = field(default_factory=dict)
    """The fields that change, in their JSON form."""
    formulas: list[str] = field(default_factory=list)
    resumes: bool = False
    """It set an ended run going again."""

    def applied_to(self, settings: Settings) -> Settings:
        return Settings.from_json(settings.to_json() | self.settings)


def add(user: Shelf, request: Request) -> None:
    with user.transact():
        user.set_json("requests", [*user.get_json("requests", []), asdict(request)])


def pending(user: Shelf, state: State) -> list[Request]:
    """Those that the search has yet to serve, the oldest first."""
    return [Request(**each) for each in user.get_json("requests", [])[state.requests :]]


def pause_requested(user: Shelf) -> bool:
    return user.get_json("pause", False)


def set_pause(user: Shelf, wanted: bool) -> None:
    user.set_json("pause", wanted)


def clear_flags(user: Shelf) -> None:
    user.set_json("stop", False)
    set_pause(user, False)
