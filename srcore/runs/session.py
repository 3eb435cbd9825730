"""One process's turn at a run: the loop of rounds, and what the user asks for between them."""

import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from srcore.errors import UserError
from srcore.problem.settings import Strategy
from srcore.runs import changes
from srcore.runs.cluster.islands import RemoteIslands
from srcore.runs.cluster.placement import Cluster, cluster_at
from srcore.runs.cluster.workers import Cancelled
from srcore.runs.loop import Engine, Loop, engine_for
from srcore.runs.recording import Recorder
from srcore.runs.steering import LIMITS
from srcore.runs.threads import Pool
from srcore.search.random_level import random_level
from srcore.search.search import Search
from srcore.selection.rule_costs import rule_costs
from srcore.store import requests
from srcore.store.marks import Kind
from srcore.store.run import Run
from srcore.store.state import Phase, Status
from srcore.store.writer import Writer

SNAPSHOT_SECONDS = 2.0
"""A kill costs the populations this and the rounds under way. Models are stored with every round."""
_SNAPSHOT_ISLANDS = 8
"""More islands than this take snapshots that much more rarely, so that storing them costs no more."""
_PAUSED_POLL_SECONDS = 0.1
_FIRST_COSTING = 15.0
"""When the rules' cost is first worked out, in seconds. Then ever more rarely, and at the end."""


class _Stretch:
    """The engine and all that serves it, for as long as the way of searching stays the same."""

    def __init__(
        self, run: Run, writer: Writer, should_stop: Callable[[], bool], stack: ExitStack, pool: Pool | None
    ) -> None:
        dataset, settings = run.dataset, run.about.settings
        checkpoint = changes.stored_checkpoint(run) if writer.state.rounds else None
        self.cluster: Cluster | None = None
        self.engine: Engine
        if settings.scheduler and settings.strategy == Strategy.BOOSTING:
            raise UserError("Boosting runs on one machine. Leave the scheduler out.")
        if settings.scheduler:
            self.cluster = stack.enter_context(cluster_at(settings.scheduler, should_stop))
            if settings.workers is None:
                settings = replace(settings, workers=min(self.cluster.threads, 256))
                writer.set_settings(settings)
            self.engine = Search(dataset, settings, checkpoint, partial(RemoteIslands, self.cluster))
        else:
            self.engine = engine_for(dataset, settings, checkpoint)
        self.loop = Loop(self.engine, writer.state.seconds)
        self.costing_due = self.loop.seconds + _FIRST_COSTING
        self.lacks_level = not writer.state.random_guesses
        store_thread = stack.enter_context(ThreadPoolExecutor(1, "store"))
        self.recorder = Recorder(writer, store_thread, dataset, settings)
        self.threads: Executor = (
            pool(settings.workers)
            if pool and not self.cluster
            else stack.enter_context(ThreadPoolExecutor(settings.workers, "island"))
        )


class Session:
    def __init__(
        self, run: Run, writer: Writer, should_stop: Callable[[], bool], pool: Pool | None = None
    ) -> None:
        self._run, self._writer, self._should_stop, self._pool = run, writer, should_stop, pool
        self._stack = ExitStack()
        self._stretch: _Stretch | None = None
        self._snapshot_due: float | None = None
        """None while the stored snapshots are the latest."""

    def search(self) -> str | None:
        """Returns the ending, or None if it was asked to stop."""
        with self._stack, suppress(Cancelled):
            ending = None
            while not self._should_stop():
                if self._serve():
                    ending = None  # time may have been added at the last moment
                if ending:
                    break
                if requests.pause_requested(self._run.user):
                    self._pause()
                else:
                    ending = self._round()
            self._settle()
            return ending
        return None

    def _round(self) -> str | None:
        stretch = self._stretch = self._stretch or _Stretch(
            self._run, self._writer, self._should_stop, self._stack, self._pool
        )
        if stretch.loop.is_paused:
            self._hand_over(stretch.engine)
            self._writer.update(phase=Phase.SEARCHING)
        interval = SNAPSHOT_SECONDS * max((stretch.engine.settings.workers or 1) / _SNAPSHOT_ISLANDS, 1)
        self._snapshot_due = self._snapshot_due or stretch.loop.seconds + interval
        round, seconds = stretch.loop.advance(stretch.threads), stretch.loop.seconds
        # A boosted sum is small, and must match the stored front.
        is_due = seconds >= self._snapshot_due or not isinstance(stretch.engine, Search)
        snapshots = stretch.engine.checkpoint().snapshots if is_due else None
        self._snapshot_due = None if is_due else self._snapshot_due
        stretch.recorder.record(round, seconds, snapshots, stretch.cluster.news() if stretch.cluster else ())
        if stretch.lacks_level:  # only now, so that the first models do not wait for it
            self._settle()
            level, stretch.lacks_level = random_level(self._run.dataset, stretch.engine.settings), False
            self._writer.update(random_error=level.error, random_guesses=level.guesses)
        if stretch.engine.settings.rules and (stretch.loop.ending or seconds >= stretch.costing_due):
            self._settle()
            self._writer.update(
                rule_costs=rule_costs(round.front, self._run.dataset, stretch.engine.settings)
            )
            stretch.costing_due = 4 * seconds
        return stretch.loop.ending

    def _hand_over(self, engine: Engine) -> None:
        for formula in self._writer.state.handed:
            try:
                assert isinstance(engine, Search)
                engine.hand([formula])
            except UserError as problem:
                self._writer.mark(Kind.REFUSED, str(problem))

    def _settle(self) -> None:
        """Store all there is, and stop the clock. Until the next round, this thread may write."""
        if self._stretch:
            self._stretch.loop.pause()
            self._stretch.recorder.finish()
            if self._snapshot_due:
                self._writer.keep_islands(self._stretch.engine.checkpoint().snapshots)
        self._snapshot_due = None

    def _serve(self) -> bool:
        asked = requests.pending(self._run.user, self._writer.state)
        if not asked:
            return False
        self._settle()
        before = self._run.about.settings
        for request in asked:
            changes.serve(self._run, self._writer, request)
        after = self._run.about.settings
        if replace(before, **{name: getattr(after, name) for name in LIMITS}) != after:
            self._stretch = None
            self._stack.close()
        elif self._stretch:
            self._stretch.engine.settings = after
        return True

    def _pause(self) -> None:
        self._settle()
        with self._writer.transaction():
            self._writer.mark(Kind.PAUSED, "Paused.")
            self._writer.update(status=Status.PAUSED, phase=Phase.SEARCHING)
        while not self._should_stop():
            self._serve()
            if not requests.pause_requested(self._run.user):
                self._writer.update(status=Status.RUNNING)
                return
            time.sleep(_PAUSED_POLL_SECONDS)
