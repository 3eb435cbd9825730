"""Loading the check for poles while the server is already answering."""

import importlib
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from srcore.search.compilation import is_compiled

from ..views.poles import loading

_KERNELS = "srcore.kernels.constraints.check"


@contextmanager
def warming() -> Iterator[None]:
    """Leaving waits for the thread, since Python can crash if it exits while one is inside LLVM."""
    quitting = threading.Event()
    thread = threading.Thread(target=_load, args=(quitting,), daemon=True)
    loading.set()
    thread.start()
    try:
        yield
    finally:
        quitting.set()
        thread.join()


def _load(quitting: threading.Event) -> None:
    try:
        if (is_compiled() or _compile(quitting)) and not quitting.is_set():
            importlib.import_module(_KERNELS)
    finally:
        loading.clear()


def _compile(quitting: threading.Event) -> bool:
    """Into the cache, and in another process: here it would slow every page, and could not be cut short.

    A search may be compiling too. Numba renames whole files into the cache, so each gains from the other.
    """
    command = [sys.executable, "-P", "-c", f"import {_KERNELS}"]
    # Ctrl-C reaches it too. A real failure comes again, with its traceback, when a page asks for poles.
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as compiler:
        while compiler.poll() is None:
            if quitting.wait(0.1):
                compiler.kill()
                break
    return compiler.returncode == 0
