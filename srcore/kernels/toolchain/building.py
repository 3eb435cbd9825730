"""Filling the cache, with a compiler's process on each core.

They are plain subprocesses, which a script without a main guard, a notebook and a cluster's worker can all
start, and which can be killed at any moment: a kernel's file is there whole or not at all.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from srcore.cores import lower_priority, usable_cores
from srcore.errors import UserError
from srcore.kernels.toolchain import cache

Progress = Callable[[float], None]
"""It is told the share that is done, several times a second. It may raise, to end the work."""

_ROOT = str(Path(__file__).parents[3])
_TICK_SECONDS = 0.1
_SILENT_SECONDS = 3
"""After so long without a sign of life, the process that was compiling is taken for dead."""
_KERNELS_A_COMPILER = 30
"""With fewer, one more process costs more to start than it saves."""


def build(names: Collection[str], progress: Progress = lambda share: None, politely: bool = False) -> None:
    """Compile those of these kernels that the cache lacks, or wait while another process does.

    `politely` lets other work go first.
    """
    missing = [name for name in names if not cache.read(name)]
    total, beacon = len(missing), cache.folder() / "compiling"

    def is_done() -> bool:
        missing[:] = [name for name in missing if not cache.read(name)]
        if missing:
            progress(1 - len(missing) / total)
        return not missing

    while not is_done():
        if _is_lit(beacon):
            time.sleep(_TICK_SECONDS)
            continue
        try:
            _light(beacon)
            cache.delete_unused()
            with _compilers(missing[:], politely) as are_working:
                while not is_done():
                    _light(beacon)
                    if not are_working():
                        break
                    time.sleep(_TICK_SECONDS)
        finally:
            with suppress(OSError):
                beacon.unlink()


def _light(beacon: Path) -> None:
    """No lock: a race only doubles the work, and a lock could hang on a network disk or a suspended job."""
    with suppress(OSError):
        beacon.touch()


def _is_lit(beacon: Path) -> bool:
    with suppress(OSError):
        return abs(time.time() - beacon.stat().st_mtime) < _SILENT_SECONDS
    return False


@contextmanager
def _compilers(names: Collection[str], politely: bool) -> Iterator[Callable[[], bool]]:
    """Yields whether they are still at work, which raises if one has failed."""
    queue, count = deque(sorted(names)), min(usable_cores(), 1 + len(names) // _KERNELS_A_COMPILER)
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        compilers = [stack.enter_context(_start(log)) for _ in range(count)]
        # From both ends, since neighbours share inlined functions, which each process must compile.
        for number, compiler in enumerate(compilers):
            stack.callback(compiler.kill)
            if politely:
                lower_priority(compiler.pid)
            take = queue.pop if number % 2 else queue.popleft
            threading.Thread(target=_feed, args=(compiler, take), daemon=True).start()

        def are_working() -> bool:
            codes = [each.poll() for each in compilers]
            if any(codes) or (None not in codes and not any(map(cache.read, names))):
                log.seek(0)
                raise _failure(log.read().decode(errors="replace").strip())
            return None in codes

        yield are_working


def _start(log: IO[bytes]) -> "subprocess.Popen[bytes]":
    heeded = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("NUMBA_") or name in cache.PROCESSOR_VARIABLES
    }
    fixed = {
        "PYTHONPATH": os.pathsep.join(str(Path(each).absolute()) for each in (*sys.path, _ROOT)),
        "PYTHONHASHSEED": "0",  # the order of a set must not show in the code
        "NUMBA_DISABLE_INTEL_SVML": "1",  # the process that links would lack that library
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "srcore.kernels.toolchain.backend", cache.folder()],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=heeded | fixed,
        # Ctrl-C is for this process to answer. If it is killed, they end at the closed pipe.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _feed(compiler: "subprocess.Popen[bytes]", take: Callable[[], str]) -> None:
    """Until the queue is empty, or the pipes are broken or closed."""
    assert compiler.stdin and compiler.stdout
    with suppress(IndexError, OSError, ValueError), compiler.stdin:
        while compiler.stdin.write(f"{take()}\n".encode()) and compiler.stdout.readline():
            pass


def _failure(said: str) -> Exception:
    if "Traceback" in said:
        return RuntimeError(f"A kernel does not compile.\n{said}")
    return UserError(f"The search could not be compiled. {said or 'Memory may be short.'}")
