"""What has been worked out about an open run, for pages that ask again several times a second."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from srcore.problem.settings import Settings
from srcore.store.run import Run

T = TypeVar("T")
_MEMORIES: WeakKeyDictionary[Run, tuple[Settings, dict[Callable[[Run], Any], Any]]] = WeakKeyDictionary()


def kept_for(run: Run, make: Callable[[Run], T]) -> T:
    """Made once, and again when the settings change. It must not hold the run, which would never be freed."""
    settings = run.about.settings
    made_under, kept = _MEMORIES.get(run) or (None, {})
    if made_under != settings:
        _, kept = _MEMORIES[run] = settings, {}
    if make not in kept:
        kept[make] = make(run)
    return kept[make]
