"""Ctrl-C, `kill` and a closed terminal, as requests to stop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
_ECHO_SECONDS = 2
"""One Ctrl-C can arrive twice: from the terminal, and passed on by a parent process."""


@dataclass
class Interruption:
    requested_at: float | None = None
    can_wait: bool = False
    """While true, a signal is only noted, unless it is repeated. Otherwise it raises `KeyboardInterrupt`."""

    @property
    def requested(self) -> bool:
        return self.requested_at is not None


@contextmanager
def catching_signals() -> Iterator[Interruption]:
    interruption = Interruption()

    def handle(number: int, frame: object) -> None:
        if interruption.requested_at is None:
            interruption.requested_at = time.monotonic()
            if not interruption.can_wait:
                raise KeyboardInterrupt
        elif time.monotonic() - interruption.requested_at > _ECHO_SECONDS:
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
