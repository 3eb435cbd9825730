"""Searches as Dash background callbacks, each in a process of its own."""

import os
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache
import multiprocess
from dash import DiskcacheManager, Input, callback

from srcore.errors import UserError
from srcore.runs.driving import drive
from srcore.search.compilation import is_compiled
from srcore.store.catalog import open_run
from srcore.store.state import Phase

from .. import ids

_NICENESS = 10


# The pages read the store, so the browser has no need to ask after the job often.
@callback(Input(ids.LAUNCH, "data"), background=True, interval=3_600_000, prevent_initial_call=True)
def search(run_id: str) -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # the search takes every core, and clicks must still get one
    try:
        drive(run_id)
    except Exception:
        traceback.print_exc()  # the run's page has the message; a bug report needs the rest


class SearchManager(DiskcacheManager):
    def __init__(self, folder: Path) -> None:
        # A forked child can inherit a lock that another thread holds, and hang.
        multiprocess.set_start_method("spawn", force=True)
        super().__init__(diskcache.Cache(str(folder)))
        self._searches: dict[Any, str] = {}
        self._compiler: subprocess.Popen[bytes] | None = None

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> int:
        process = multiprocess.Process(target=job_fn, args=(key, self._make_progress_key(key), args, context))
        process.start()
        self._searches[process] = args[0]
        threading.Thread(target=self._reap, args=(process,), daemon=True).start()
        return process.pid

    def terminate_job(self, job: Any) -> None:
        """Dash would kill a search when the next one starts. Only its own stop flag ends one."""

    def compile_ahead(self) -> None:
        """Compile the kernels while the user is still choosing a table. A search reports any failure."""
        if not is_compiled():
            command = [sys.executable, "-P", "-c", "import srcore.search.search"]
            self._compiler = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            threading.Thread(target=self._compiler.wait, daemon=True).start()

    def close(self) -> None:
        """Stop this server's searches, and wait until they have stored their last round."""
        if self._compiler:
            self._compiler.terminate()
        searches = self._searches.copy()
        for process, run_id in searches.items():
            with suppress(UserError):  # a deleted run stops by itself
                run = open_run(run_id)
                run.request_stop()
                if run.summary().state.phase != Phase.SEARCHING:
                    process.terminate()
        for process in searches:
            process.join()
        self.handle.close()

    def _reap(self, process: Any) -> None:
        process.join()
        del self._searches[process]
