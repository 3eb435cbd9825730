"""Settings of the whole process that a search needs, and that searches in several threads share."""

import gc
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

Pool = Callable[[int | None], Executor]
"""Gives threads for so many islands."""
_pools = cache(ThreadpoolController)
"""Finding the pools takes longer than a small search."""
_program_freezes = cache(gc.get_freeze_count)
"""So does counting what the program keeps frozen itself. Python 3.12 always has some."""
_guard = Lock()
_undo = ExitStack()
_searches = 0


@contextmanager
def tuned_for_islands() -> Iterator[None]:
    """The first search to begin makes the changes, and the last to end undoes them."""
    global _searches
    with _guard:
        if not _searches:
            # BLAS threads would fight the islands for the cores.
            _undo.enter_context(_pools().select(user_api="blas").limit(limits=1))
            # Between rounds an island needs the GIL several times. By default each wait for it can take 5 ms.
            _undo.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(1e-4)
            # Finds soon set off a full collection, which would halt every island to look through the modules.
            # Thawing is all or nothing, and what stayed frozen would never be collected.
            if not _program_freezes():
                _undo.callback(gc.unfreeze)
                gc.freeze()
        _searches += 1
    try:
        yield
    finally:
        with _guard:
            _searches -= 1
            if not _searches:
                _undo.close()


@contextmanager
def shared_pool() -> Iterator[Pool]:
    """Searches that queue their rounds here take turns on the same cores."""
    threads: dict[int | None, Executor] = {}
    try:
        yield lambda workers: threads.setdefault(workers, ThreadPoolExecutor(workers, "island"))
    finally:
        for each in threads.values():
            each.shutdown()
