"""Searches as Dash background callbacks, each in a process of its own."""

import gc
import importlib
import os
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache
import multiprocess
import psutil
from dash import DiskcacheManager, Input, callback

from srcore.cores import lower_priority
from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs.driving import drive, drive_in_turn
from srcore.store.catalog import open_any
from srcore.store.state import Phase

from ..pages import ids

_MOST_IDLE_BYTES = 500_000_000
"""After a large table, a process ends so as to give its memory back."""
_SPAWN = multiprocess.get_context("spawn")
"""A forked child can inherit a lock that another thread holds, and hang."""


# The pages read the store, so the browser has no need to ask after the job often.
@callback(Input(ids.LAUNCH, "data"), background=True, interval=3_600_000, prevent_initial_call=True)
def search(launched: str | list[str]) -> None:
    try:
        if isinstance(launched, str):
            drive(launched)
        else:
            drive_in_turn(launched)
    except Exception:
        traceback.print_exc()  # the run's page has the message; a bug report needs the rest


class SearchManager(DiskcacheManager):
    """Keeps one process ready, which loads the engine while the user chooses a table."""

    def __init__(self, folder: Path) -> None:
        super().__init__(diskcache.Cache(str(folder)))
        # A spawned process starts as `python -c`, which would import a `random.py` from the working folder.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._guard = threading.Lock()
        self._searches: dict[_Worker, list[str]] = {}
        self._spare: _Worker | None = _Worker()
        self._closed = False

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> int:
        with self._guard:
            worker = self._spare if self._spare and self._spare.process.is_alive() else _Worker()
            self._spare = None
            self._searches[worker] = [args[0]] if isinstance(args[0], str) else args[0]
        worker.jobs.send((job_fn, (key, self._make_progress_key(key), args, context)))
        threading.Thread(target=self._reap, args=(worker,), daemon=True).start()
        return worker.process.pid

    def terminate_job(self, job: Any) -> None:
        """Dash would kill a search when the next one starts. Only its own stop flag ends one."""

    def close(self) -> None:
        """Stop this server's searches, and wait until they have stored their last round."""
        with self._guard:
            self._closed = True
            searches = self._searches.copy()
            if self._spare:
                self._spare.process.terminate()
        for worker, run_ids in searches.items():
            # The last first, so that none starts in the place of one that has just stopped.
            searching = [_ask_to_stop(run_id) for run_id in reversed(run_ids)]
            if not any(searching):
                worker.process.terminate()
        for worker in searches:
            worker.process.join()
        self.handle.close()

    def _reap(self, worker: "_Worker") -> None:
        """A process that has ended its search is kept for the next, unless one is ready."""
        is_willing = False
        with suppress(EOFError, OSError):
            is_willing = worker.jobs.recv()
        with self._guard:
            if is_willing and not (self._closed or self._spare):
                del self._searches[worker]
                self._spare = worker
                return
        worker.jobs.close()
        worker.process.join()
        with self._guard:
            del self._searches[worker]
            if not (self._closed or self._spare or self._searches):
                self._spare = _Worker()


def _ask_to_stop(run_id: str) -> bool:
    """Whether the run has a round to store first."""
    with suppress(UserError):  # a deleted run stops by itself
        run = open_any(run_id)
        if run.summary().state.live:
            run.request_stop()
            return run.summary().state.phase == Phase.SEARCHING
    return False


class _Worker:
    def __init__(self) -> None:
        receiver, self.jobs = _SPAWN.Pipe()
        self.process = _SPAWN.Process(target=_work, args=(receiver,))
        self.process.start()
        receiver.close()


def _work(jobs: Any) -> None:
    lower_priority()
    with suppress(EOFError, OSError, KeyboardInterrupt):  # the server has gone, or has no more use for it
        _load_the_engine()
        gc.freeze()  # or the collector would halt the islands to look through the modules
        while True:
            job, arguments = jobs.recv()
            job(*arguments)
            jobs.send(psutil.Process().memory_info().rss < _MOST_IDLE_BYTES)


def _load_the_engine() -> None:
    """Unless it has to be compiled first: a search does that, since it can show how far it has come."""
    from srcore.search.compilation import compile_search

    def give_up(share: float) -> None:
        raise UserError("It is not compiled.")

    with suppress(UserError):
        compile_search(Settings(), give_up)
    for module in ("srcore.runs.session", "srcore.verdict.judging"):
        importlib.import_module(module)
