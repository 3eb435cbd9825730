"""How many cores there are to use, and giving way on them."""

import os
from contextlib import suppress

_NICENESS = 10


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def lower_priority(pid: int | None = None) -> None:
    """Of this process, unless another is named. It may take every core, and clicks must still get one."""
    import psutil  # most commands never need it

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else max(process.nice(), _NICENESS))
