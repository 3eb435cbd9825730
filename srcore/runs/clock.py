"""The seconds that a run has searched."""

import time

_STARVED = 10
"""How many times longer than its processor time a round may take on a busy machine."""
_SLACK_SECONDS = 5


class Clock:
    """Wall time, less nearly all of any stretch for which the process was suspended or asleep."""

    def __init__(self, seconds: float = 0.0) -> None:
        self._seconds = seconds
        self._wall, self._processor = time.perf_counter(), time.process_time()

    def read(self) -> float:
        wall, processor = time.perf_counter(), time.process_time()
        self._seconds += min(wall - self._wall, _SLACK_SECONDS + _STARVED * (processor - self._processor))
        self._wall, self._processor = wall, processor
        return self._seconds
