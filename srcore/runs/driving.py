"""Taking up a stored run, searching in it, and recording how that ended."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from srcore.diagnostics.baselines import constant_error, linear_error
from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings
from srcore.runs.document import keep_for_lists
from srcore.runs.endings import NOTHING_OBEYS, SENTENCES
from srcore.runs.failures import explained
from srcore.runs.signals import Interruption, catching_signals
from srcore.runs.threads import Pool, shared_pool, tuned_for_islands
from srcore.runs.verdicts import keep_verdict
from srcore.store import ids, lock
from srcore.store.catalog import open_any, open_run
from srcore.store.home import home
from srcore.store.rates import has_rates
from srcore.store.run import Run
from srcore.store.state import Phase, State, Status
from srcore.store.system import System
from srcore.store.writer import Writer, writing

_STOPPED = Status.STOPPED, "Stopped on request."
_QUEUE_POLL_SECONDS = 0.2
_COMPILING_STEP = 0.05
"""The page draws its plots anew at each, which takes time from the compilers."""
_Held = Sequence[tuple[Run, Writer]]
Review = Callable[[bool], None]
"""Works on a parent's members together: several times a second, and with True once they have ended."""


def drive(id: str) -> None:
    """Search in a run that was just created or resumed, until it ends. Its state then says how and why.

    A failure is recorded there and raised too.
    """
    run = open_any(ids.parent_of(id) or id)
    if isinstance(run, System):
        _drive_together(run, _review_of(run))
    else:
        with catching_signals() as interruption, _taking_up(run) as writer:
            _drive(run, writer, interruption)
    keep_for_lists(run)


def _review_of(system: System) -> Review | None:
    if not has_rates(system):
        return None
    from srcore.runs.reviewing import Reviewer  # this loads SciPy

    return Reviewer(system)


def _drive_together(system: System, review: Review | None = None) -> None:
    """Each member that waits gets a thread. They share the cores and the clock, and fail one by one."""
    with catching_signals() as interruption, ExitStack() as stack:
        stack.enter_context(closing(system))
        stack.enter_context(lock.held(system.folder / "lock"))
        waiting = [run for run in system.members if _waits(State.read(run.results))] or system.members
        members = [(run, stack.enter_context(_taking_up(run)), Interruption()) for run in waiting]
        # On this thread, Ctrl-C can cut compiling short. Each member meets a failure again, and records it.
        with suppress(KeyboardInterrupt, Exception):
            _compile([member[:2] for member in members])
        interruption.can_wait = True
        with shared_pool() as pool, ThreadPoolExecutor(len(members), "member") as threads:
            if interruption.requested:
                system.request_stop()
            searches = [threads.submit(_drive, *member, pool=pool) for member in members]
            try:
                while wait(searches, _QUEUE_POLL_SECONDS).not_done and not interruption.requested:
                    if review:
                        review(False)
            finally:
                if not all(each.done() for each in searches):
                    system.request_stop()
        if review and system.folder.exists():
            review(True)
        for each in searches:
            each.result()


def _waits(state: State) -> bool:
    return state.live and state.phase == Phase.WAITING


def drive_in_turn(run_ids: Sequence[str]) -> None:
    """Drive a race's runs one after another, and after any other race, so that each has the cores to itself.

    A signal stops them all. After a failure the others go on, and the first failure is raised at the end.
    """
    if len(run_ids) == 1:
        drive(run_ids[0])
        return
    failures = []
    with catching_signals() as interruption, ExitStack() as stack:
        interruption.can_wait = True
        queue = []
        for run in map(open_run, run_ids):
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
            keep_for_lists(run)
    if failures:
        raise failures[0]


@contextmanager
def _taking_up(run: Run) -> Iterator[Writer]:
    with writing(run) as writer:
        if not _waits(writer.state):
            raise UserError(f"The run {run.id} has already been searched. Resume it to go on.")
        yield writer


def _drive(
    run: Run, writer: Writer, interruption: Interruption, rivals: _Held = (), pool: Pool | None = None
) -> None:
    try:
        with writer.keeping_room():
            status, message = _search(run, writer, interruption, rivals, pool)
    except KeyboardInterrupt:
        status, message = _STOPPED
    except Exception as problem:
        # An interrupt can surface as another error from inside an import.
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


def _search(
    run: Run, writer: Writer, interruption: Interruption, rivals: _Held, pool: Pool | None
) -> tuple[Status, str]:
    def should_stop() -> bool:
        return interruption.requested or run.stop_requested()

    interruption.can_wait = False
    if should_stop():
        return _STOPPED
    _compile([(run, writer)])
    run.results.delete_stray_files()

    # Only a process that searches needs these.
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
        ending = Session(run, writer, should_stop, pool).search()
    keep_verdict(run)
    status, message = (Status.FINISHED, SENTENCES[ending]) if ending else _STOPPED
    return status, message + f" {NOTHING_OBEYS}" * bool(run.about.settings.rules and not writer.state.front)


def _compile(runs: _Held) -> None:
    """Their states show how far it has come. A request to stop them all ends it, as Ctrl-C does."""
    from srcore.search.compilation import compile_search  # only a process that searches needs this

    def tell(share: float) -> None:
        if all(run.stop_requested() for run, _ in runs):
            raise KeyboardInterrupt
        for _, writer in runs:
            writer.update(phase=Phase.COMPILING, compiled=share // _COMPILING_STEP * _COMPILING_STEP)

    for run, writer in runs:
        compile_search(run.about.settings, tell)
        writer.update(phase=Phase.STARTING, compiled=0.0)


def _hand_on_noise_model(settings: Settings, rivals: _Held) -> None:
    """A race is run on one error, and its runs must share axes while some still wait."""
    for run, writer in rivals:
        with suppress(UserError, sqlite3.Error):  # a deleted or damaged rival must not end this run
            if run.about.settings.loss == Loss.AUTO:
                writer.set_settings(replace(run.about.settings, **settings.noise_model))
