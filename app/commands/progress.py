"""A search's progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from srcore.errors import UserError
from srcore.expressions.printing import short_number
from srcore.store.run import Run, Summary
from srcore.store.state import Phase, Status
from srcore.store.system import System, SystemSummary, equations_of

from .output import note, safe

_POLL_SECONDS = 0.25
_LOG_SECONDS = 5


@contextmanager
def showing_progress(run: Run | System) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        # The run may be deleted, or the terminal closed, while the search winds up.
        with suppress(UserError, OSError), (_bar if sys.stderr.isatty() else _log)() as show:
            while not done.wait(_POLL_SECONDS):
                show(run.summary())

    watcher = threading.Thread(target=watch, name="progress")
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


@contextmanager
def _bar() -> Iterator[Callable[[Summary], None]]:
    # Only a terminal needs Rich, which is slow to load.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(bar_width=20), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, auto_refresh=False, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda now: bar.update(
            task, description=safe(_words(now)), completed=_share_done(now), refresh=True
        )


@contextmanager
def _log() -> Iterator[Callable[[Summary], None]]:
    began = time.monotonic()
    due, told = float(_LOG_SECONDS), ""

    def show(summary: Summary) -> None:
        nonlocal due, told
        elapsed, state = time.monotonic() - began, summary.state
        if state.phase == Phase.COMPILING:
            if not told or (elapsed >= due and told != _words(summary)):
                note(told := _words(summary))
                due = elapsed + _LOG_SECONDS / 2
        elif state.status == Status.PAUSED:
            if told != _words(summary):
                note(told := _words(summary))
        elif state.rounds and state.phase == Phase.SEARCHING and elapsed >= due:
            note(told := f"{_share_done(summary):4.0%}  {_words(summary)}")
            due = elapsed + max(_LOG_SECONDS, elapsed / 10)  # so that a night's log stays short

    yield show


def _share_done(summary: Summary) -> float:
    if summary.state.phase == Phase.COMPILING:
        return summary.state.compiled
    if isinstance(summary, SystemSummary):
        return min((_share_done(each) for each in summary.members if each.state.live), default=1)
    settings, state = summary.about.settings, summary.state
    limits = (state.seconds, settings.seconds), (state.guesses, settings.guesses)
    return min(max((done / limit for done, limit in limits if limit), default=0), 1)


def _words(summary: Summary) -> str:
    state = summary.state
    if state.phase == Phase.COMPILING:
        return f"Compiling the search: {state.compiled:.0%}. This happens once."
    if state.phase == Phase.QUEUED:
        return "Queued."
    if state.status == Status.PAUSED:
        return f"Paused. 'paretoscope resume {summary.id}' lets it go on."
    # Until it searches, a resumed run still has its old limits and error.
    members = [each for each, _ in equations_of(summary)]
    if not all(each.front for each in members) or state.phase != Phase.SEARCHING:
        return "Starting."
    best = ", ".join(
        f"{each.about.settings.objective.name} {short_number(each.front[-1].train_error)}"
        + f" for {each.about.target}" * (each is not summary)
        for each in members
    )
    return f"{state.seconds:.0f} s, {state.guesses:,} guesses, best {best}"
