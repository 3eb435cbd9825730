"""Taking up a stored run, searching in it, and recording how that ended."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from srcore.diagnostics.baselines import constant_error, linear_error
from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from srcore.runs.endings import SENTENCES
from srcore.runs.failures import explained
from srcore.runs.signals import Interruption, catching_signals
from srcore.runs.threads import tuned_for_islands
from srcore.runs.verdicts import keep_verdict
from srcore.search.compilation import is_compiled
from srcore.store import lock
from srcore.store.catalog import open_run
from srcore.store.home import home
from srcore.store.run import Run
from srcore.store.state import Phase, Status
from srcore.store.writer import Writer, writing

_STOPPED = Status.STOPPED, "Stopped on request."
_QUEUE_POLL_SECONDS = 0.2
_Rivals = Sequence[tuple[Run, Writer]]


def drive(id: str) -> None:
    """Search in a run that was just created or resumed, until it ends. Its state then says how and why.

    A failure is recorded there and raised too.
    """
    run = open_run(id)
    with catching_signals() as interruption, _taking_up(run) as writer:
        _drive(run, writer, interruption)


def drive_in_turn(ids: Sequence[str]) -> None:
    """Drive a race's runs one after another, and after any other race, so that each has the cores to itself.

    A signal stops them all. After a failure the others go on, and the first failure is raised at the end.
    """
    if len(ids) == 1:
        drive(ids[0])
        return
    failures = []
    with catching_signals() as interruption, ExitStack() as stack:
        interruption.can_wait = True
        queue = []
        for run in map(open_run, ids):
            hold = stack.enter_context(ExitStack())
            writer = hold.enter_context(_taking_up(run))
            writer.update(phase=Phase.QUEUED)
            queue.append((run, writer, hold))
        while not (interruption.requested or all(run.stop_requested() for run, _, _ in queue)):
            with suppress(lock.Held):
                stack.enter_context(lock.held(home() / "queue", patience=0))
                break
            time.sleep(_QUEUE_POLL_SECONDS)
        while queue:
            run, writer, hold = queue.pop(0)
            with hold:
                try:
                    _drive(run, writer, interruption, [each[:2] for each in queue])
                except Exception as problem:
                    failures.append(problem)
    if failures:
        raise failures[0]


@contextmanager
def _taking_up(run: Run) -> Iterator[Writer]:
    with writing(run) as writer:
        if writer.state.phase != Phase.WAITING or not writer.state.live:
            raise UserError(f"The run {run.id} has already been searched. Resume it to go on.")
        yield writer


def _drive(run: Run, writer: Writer, interruption: Interruption, rivals: _Rivals = ()) -> None:
    try:
        with writer.keeping_room():
            status, message = _search(run, writer, interruption, rivals)
    except KeyboardInterrupt:
        status, message = _STOPPED
    except Exception as problem:
        # An interrupt can surface as another error from inside an import or the compiler.
        if not interruption.requested and run.folder.exists():
            status, message, is_mendable = explained(problem)
            with suppress(sqlite3.Error):  # others may have taken the room that was kept for this
                writer.update(status=status, message=message)
            if is_mendable and message != str(problem):
                raise UserError(message) from problem
            raise
        status, message = _STOPPED
    finally:
        interruption.can_wait = True
    if run.folder.exists():
        writer.update(status=status, message=message)


def _search(run: Run, writer: Writer, interruption: Interruption, rivals: _Rivals) -> tuple[Status, str]:
    def should_stop() -> bool:
        return interruption.requested or run.stop_requested()

    interruption.can_wait = False
    if should_stop():
        return _STOPPED
    writer.update(phase=Phase.STARTING if is_compiled() else Phase.COMPILING)
    run.results.delete_stray_files()

    # Importing these compiles or loads the kernels, which only this process needs.
    from srcore.runs.session import Session
    from srcore.selection.noise import with_noise_model

    if not writer.state.rounds:
        dataset, asked = run.dataset, run.about.settings
        settings = with_noise_model(asked, dataset)
        with writer.transaction():
            writer.set_settings(settings)
            writer.set_scale(constant_error(dataset, settings.objective), settings.objective.floor(dataset))
            writer.update(linear_error=linear_error(dataset, settings.objective))
        if asked.loss == Loss.AUTO:
            _hand_on_noise_model(settings, rivals)
    interruption.can_wait = True
    with tuned_for_islands():
        ending = Session(run, writer, should_stop).search()
    keep_verdict(run)
    return (Status.FINISHED, SENTENCES[ending]) if ending else _STOPPED


def _hand_on_noise_model(settings: Settings, rivals: _Rivals) -> None:
    """A race is run on one error, and its runs must share axes while some still wait."""
    for run, writer in rivals:
        with suppress(UserError, sqlite3.Error):  # a deleted or damaged rival must not end this run
            if run.about.settings.loss == Loss.AUTO:
                writer.set_settings(replace(run.about.settings, **settings.noise_model))
