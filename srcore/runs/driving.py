"""The loop that joins a search to the store."""

import errno
import sqlite3
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from threadpoolctl import threadpool_limits

from srcore.analysis.baselines import constant_error, linear_error
from srcore.errors import UserError
from srcore.runs.clock import Clock
from srcore.runs.recording import Recorder
from srcore.runs.signals import Interruption, catching_signals
from srcore.search.compilation import is_compiled
from srcore.search.scoring import error_floor
from srcore.store.catalog import open_run
from srcore.store.run import Run
from srcore.store.state import Phase, Status
from srcore.store.writer import Writer, writing

_STOPPED = Status.STOPPED, "Stopped on request."
_ENDINGS = {
    "time": "The time is up.",
    "guesses": "All the guesses asked for are made.",
    "exact": "A formula fits exactly, and no simpler one turned up.",
    "exhausted": "The limits leave no more formulas to try.",
}


def drive(id: str) -> None:
    """Search in a newly created run until it ends. Its state then says how and why.

    A failure is recorded there and raised too.
    """
    run = open_run(id)
    with catching_signals() as interruption, writing(run) as writer:
        if writer.state.phase != Phase.WAITING:
            raise UserError(f"The run {id} has already been searched.")
        try:
            status, message = _search(run, writer, interruption)
        except KeyboardInterrupt:
            status, message = _STOPPED
        except Exception as problem:
            # An interrupt can surface as another error from inside an import or the compiler.
            if not interruption.requested and run.folder.exists():
                _fail(writer, problem)
                raise
            status, message = _STOPPED
        interruption.can_wait = True
        if run.folder.exists():
            writer.update(status=status, message=message)


def _search(run: Run, writer: Writer, interruption: Interruption) -> tuple[Status, str]:
    def should_stop() -> bool:
        return interruption.requested or run.stop_requested()

    writer.update(phase=Phase.STARTING if is_compiled() else Phase.COMPILING)
    if should_stop():
        return _STOPPED
    dataset, settings = run.dataset, run.about.settings
    writer.set_scale(constant_error(dataset, settings), error_floor(dataset, settings))
    writer.update(linear_error=linear_error(dataset, settings))

    # Importing the search compiles or loads the kernels, which only this process needs.
    from srcore.search.search import Search

    with (
        _quick_handover(),
        threadpool_limits(1),  # BLAS threads would fight the islands for the cores
        ThreadPoolExecutor(1, "store") as store_thread,
        ThreadPoolExecutor(settings.workers, "island") as islands,
    ):
        search, recorder = Search(dataset, settings), Recorder(writer, store_thread, dataset, settings)
        interruption.can_wait = True
        if should_stop():
            return _STOPPED
        writer.update(phase=Phase.SEARCHING)
        clock, ending = Clock(), None
        while ending is None and not should_stop():
            round = search.advance(islands)
            seconds = clock.read()
            recorder.record(round, seconds)
            out_of_time = settings.seconds is not None and seconds >= settings.seconds
            ending = search.ending or ("time" if out_of_time else None)
        recorder.finish()
    return (Status.FINISHED, _ENDINGS[ending]) if ending else _STOPPED


@contextmanager
def _quick_handover() -> Iterator[None]:
    """Between rounds an island needs the GIL several times. By default each wait for it can take 5 ms."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def _fail(writer: Writer, problem: Exception) -> None:
    if isinstance(problem, UserError):
        message = str(problem)
    elif isinstance(problem, MemoryError):
        message = "The search ran out of memory. Try fewer rows, inputs or workers."
    elif _is_full_disk(problem):
        message = "The disk is full. All that was stored before is kept."
    else:
        message = f"The search hit a fault in paretoscope: {type(problem).__name__}: {problem}"
    with suppress(sqlite3.Error):  # a disk that is full may not even take this
        writer.update(status=Status.FAILED, message=message)
    if isinstance(problem, MemoryError) or _is_full_disk(problem):
        raise UserError(message) from problem


def _is_full_disk(problem: Exception) -> bool:
    if isinstance(problem, sqlite3.OperationalError):
        return problem.sqlite_errorcode == sqlite3.SQLITE_FULL
    return isinstance(problem, OSError) and problem.errno in (errno.ENOSPC, errno.EDQUOT)
