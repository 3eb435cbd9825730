"""Ctrl-C, `kill` and a closed terminal, as requests to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@dataclass
class Interruption:
    requested: bool = False
    can_wait: bool = False
    """While true, the first signal only sets `requested`. Any other raises `KeyboardInterrupt`."""


@contextmanager
def catching_signals() -> Iterator[Interruption]:
    interruption = Interruption()

    def handle(number: int, frame: object) -> None:
        waits = interruption.can_wait and not interruption.requested
        interruption.requested = True
        if not waits:
            raise KeyboardInterrupt

    # Only the main thread may set handlers, and `nohup` ignores a signal on purpose.
    is_main = threading.current_thread() is threading.main_thread()
    heeded = [number for number in _SIGNALS if is_main and signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield interruption
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
