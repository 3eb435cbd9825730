"""The folder of all runs: making, opening, listing and deleting them."""

import os
import shutil
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import platformdirs

from srcore.errors import UserError
from srcore.formulas.printing import short_text
from srcore.search.settings import Settings
from srcore.store import damage, ids, starter
from srcore.store.about import About, Source, write_dataset
from srcore.store.run import Run, Summary
from srcore.store.shelf import make_shelf
from srcore.store.state import State
from srcore.tables.classes import left_side
from srcore.tables.dataset import Dataset

_LEFTOVER_SECONDS = 86_400
_MOST_OPEN = 4
_open: dict[Path, Run] = {}
"""The runs opened last, oldest first. Each keeps its data loaded, and a connection for each thread."""
_open_guard = threading.Lock()


@dataclass(frozen=True)
class Unreadable:
    """A run that is damaged, or in a newer format."""

    id: str
    message: str


def home() -> Path:
    chosen = os.environ.get("PARETOSCOPE_HOME")
    return (
        Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("paretoscope", False)
    )


def add_run(dataset: Dataset, source: Source, settings: Settings) -> Run:
    held_out = int(dataset.held_out.sum())
    rows = len(dataset.y) - held_out, held_out
    with drafting() as draft:
        write_dataset(draft, dataset)
        with make_shelf(draft / "results") as results, make_shelf(draft / "user") as user:
            State().write(results)
            starter.note(user)
        About(time.time(), source, settings, dataset.inputs, dataset.target, *rows, dataset.notes).write(
            draft
        )
        id = publish(draft)
    return open_run(id)


@contextmanager
def drafting() -> Iterator[Path]:
    """A hidden folder in which to make a run. It gets its name last, so that nobody meets half of one."""
    runs = home() / "runs"
    try:
        runs.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(runs)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=runs) as scratch:
            draft = Path(scratch, "run")
            draft.mkdir(mode=0o700)
            yield draft
    except (OSError, sqlite3.OperationalError) as problem:
        reason = getattr(problem, "strerror", problem)
        raise UserError(
            f"Cannot store a run in {runs}: {reason}. Set PARETOSCOPE_HOME to use another folder."
        ) from problem


def publish(draft: Path, wanted: str = "") -> str:
    """List a finished draft, and return its id: the wanted one, if that is an id and is free."""
    runs = home() / "runs"
    id = next(id for id in chain([wanted], ids.candidates()) if ids.is_id(id) and not (runs / id).exists())
    draft.rename(runs / id)
    return id


def open_run(id: str) -> Run:
    folder = _folder(id)
    with _open_guard:
        # Another process may have deleted a run, and imported one under the same id.
        for path in [path for path, run in _open.items() if run.is_gone()]:
            del _open[path]
        run = _open[folder] = _open.pop(folder) if folder in _open else Run(folder)
        if len(_open) > _MOST_OPEN:
            del _open[next(iter(_open))]
    return run


def list_runs() -> list[Summary | Unreadable]:
    """The newest first, and unreadable ones last."""
    summaries, unreadable = [], []
    for folder in sorted((home() / "runs").glob("*")):
        if ids.is_id(folder.name) and folder.is_dir():
            try:
                with closing(Run(folder)) as run:
                    summaries.append(_printable(run))
            except UserError as problem:
                if folder.exists():
                    unreadable.append(Unreadable(folder.name, str(problem)))
    return [*sorted(summaries, key=lambda summary: -summary.about.created), *unreadable]


def delete_run(id: str) -> None:
    """Stops the run first if it is live. An unreadable run can be deleted too."""
    folder = _folder(id)
    if run := _live(id):
        run.stop()
    with _open_guard:
        _open.pop(folder, None)
    try:
        # Moving it aside first makes it vanish at once and whole.
        with tempfile.TemporaryDirectory(prefix=".deleted-", dir=folder.parent) as scratch:
            folder.rename(Path(scratch, id))
    except OSError as problem:
        raise UserError(f"Cannot delete the run {id}: {problem.strerror}.") from problem


def _printable(run: Run) -> Summary:
    """What lists print of a run. A damaged one must fail here, not there."""
    summary = run.summary()
    with damage.reported(run.folder):
        left_side(summary.about)
        if summary.recommended:
            short_text(summary.recommended.tree, summary.about.inputs)
    return summary


def _live(id: str) -> Run | None:
    """None for an unreadable run too. If it has a search, that stops when its folder is gone."""
    with suppress(UserError):
        run = open_run(id)
        if run.summary().state.live:
            return run
    return None


def _clear_leftovers(runs: Path) -> None:
    """Those of a process that was killed while it made, imported or deleted a run."""
    for path in chain(runs.glob(".new-*"), runs.glob(".deleted-*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _LEFTOVER_SECONDS:
                shutil.rmtree(path)


def _folder(id: str) -> Path:
    if not ids.is_id(id) or not (folder := home() / "runs" / id).is_dir():
        raise UserError(
            f"There is no run called {id!r}. Runs go by their ids, which 'paretoscope runs' lists."
        )
    return folder
