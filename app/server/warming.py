"""Compiling the default search, and with it the check for poles, while the server starts and answers."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.search.compilation import compile_search

from ..views.poles import loading


@contextmanager
def warming() -> Iterator[None]:
    """Leaving waits for the thread, which ends the compilers' processes."""
    quitting = threading.Event()
    thread = threading.Thread(target=_compile, args=(quitting,), daemon=True)
    loading.set()
    thread.start()
    try:
        yield
    finally:
        quitting.set()
        thread.join()


def _compile(quitting: threading.Event) -> None:
    def heed_quitting(share: float) -> None:
        if quitting.is_set():
            raise KeyboardInterrupt

    try:
        # A failure comes again, and is shown, when a search starts.
        with suppress(KeyboardInterrupt, UserError):
            compile_search(Settings(), heed_quitting, politely=True)
    finally:
        loading.clear()
