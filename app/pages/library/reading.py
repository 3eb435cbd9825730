"""The library behind a page. It is pooled once, and kept for the page's sections."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dash.exceptions import PreventUpdate

from srcore.errors import UserError
from srcore.library.models import Library, Pooled, Region
from srcore.library.pooling import pool as pool_runs
from srcore.store.catalog import has_run
from srcore.store.digests import stamp
from srcore.store.home import home

Pool = dict[str, Any]
"""`runs`, and a `token` that changes when they are to be read again."""
_guard = threading.Lock()


def named_in(text: str) -> list[str]:
    """The runs of an address's `runs=`."""
    return [id for id in dict.fromkeys(text.split(",")) if id]


def pool_of(run_ids: Sequence[str]) -> Pool:
    """The same for as long as none of the runs changes."""
    stamps = [stamp(home() / "runs" / id) for id in run_ids if has_run(id)]
    return {"runs": list(run_ids), "token": key_of(repr(stamps))}


def library_of(pool: Pool | None) -> Library:
    if not pool:
        raise PreventUpdate
    with _guard:
        return _pooled(tuple(pool["runs"]), pool["token"])


def narrowed(pool: Pool | None, region: list[float] | None) -> tuple[Library, tuple[Pooled, ...]]:
    """The library, and its models in the selected region."""
    library = library_of(pool)
    return library, library.within(Region(*region) if region else None)


def counted(pool: Pool | None, region: list[float] | None) -> tuple[Library, tuple[Pooled, ...]]:
    """Likewise, but with no region the overgrown models are left out."""
    library = library_of(pool)
    return library, library.counted(Region(*region) if region else None)


def key_of(formula: str) -> str:
    """For a component's id, which cannot hold any text."""
    return hashlib.sha256(formula.encode()).hexdigest()[:16]


def leave_as_it_is(error: Exception) -> None:
    """For a section whose runs cannot be pooled any more. The page's head says so when it next tries."""
    if not isinstance(error, UserError):
        raise error


@lru_cache(maxsize=3)
def _pooled(run_ids: tuple[str, ...], token: str) -> Library:
    return pool_runs(run_ids)
