"""What happened to a run along the way, and the settings that it has come to."""

import json
import math
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import lru_cache

from srcore.problem.settings import Settings
from srcore.store.shelf import Shelf


class Kind(StrEnum):
    PAUSED = "paused"
    RESUMED = "resumed"
    CHANGED = "changed"
    REFUSED = "refused"
    CLUSTER = "cluster"
    """A worker was lost or turned away."""


@dataclass(frozen=True)
class Mark:
    time: float
    kind: Kind
    text: str
    rescored: bool = False
    """The front starts anew here. Earlier errors and complexities do not compare with later ones."""


def read(results: Shelf) -> list[Mark]:
    """In order of time."""
    return [Mark(**each | {"kind": Kind(each["kind"])}) for each in results.get_json("marks", [])]


def add(results: Shelf, mark: Mark) -> None:
    results.set_json("marks", [*results.get_json("marks", []), asdict(mark)])


def scored_since(results: Shelf, time: float = math.inf) -> float:
    """When the front that stood at a time had last started anew."""
    return max((mark.time for mark in read(results) if mark.rescored and mark.time <= time), default=0.0)


def current_settings(results: Shelf, first: Settings) -> Settings:
    stored = results.get("settings")
    return first if stored is None else _parsed(stored)


def set_settings(results: Shelf, settings: Settings) -> None:
    results.set_json("settings", settings.to_json())


@lru_cache(64)
def _parsed(stored: bytes) -> Settings:
    return Settings.from_json(json.loads(stored))
