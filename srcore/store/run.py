"""One stored run, as pages and commands read and steer it."""

import math
import sqlite3
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from srcore.errors import UserError
from srcore.expressions.origins import Origin
from srcore.expressions.printing import quoted
from srcore.expressions.tokens import from_tokens
from srcore.expressions.tree import Tree
from srcore.fitting.groups import with_all_groups
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.left_out import rows_left
from srcore.problem.model import Model
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbols, symbols_for
from srcore.selection.pick_names import PICKS, accurate_by_scores
from srcore.store import damage, lock, marks, models, own, requests, starter
from srcore.store.about import FORMAT, About, format_of, read_dataset
from srcore.store.history import History, staircase
from srcore.store.models import Arrival
from srcore.store.own import OwnModel, Pin
from srcore.store.samples import Kept, Samples, guess_id
from srcore.store.shelf import Shelf
from srcore.store.spots import Spot
from srcore.store.state import Phase, State, Status
from srcore.store.stream import Stream

LONGEST_NAME = 200
LONGEST_NOTE = 10_000
_LATEST_ARRIVALS = 300


@dataclass(frozen=True)
class Summary:
    """A run at one moment. It is cheap to poll: making one touches neither the data nor the stream."""

    id: str
    name: str
    about: About
    state: State
    front: tuple[Model, ...]
    stopping: bool
    """Stop was asked for, and the last round is still under way."""
    pausing: bool = False
    """Likewise for Pause."""
    disk_bytes: int = field(default=0, compare=False)
    renamed: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def symbols(self) -> Symbols:
        return self.about.symbols(self.renamed)

    @property
    def recommended(self) -> Model | None:
        return next((model for model in self.front if model.id == self.state.recommended), None)


class Run:
    """Get one from `catalog.open_run`. Threads may share it. Unreadable files raise `UserError`."""

    def __init__(self, folder: Path) -> None:
        self.id, self.folder = folder.name, folder
        with damage.reported(folder):
            self.first = About.read(folder)
            """With the settings that the run began with."""
            self._birth = self._stamp()
        self.results = Shelf(folder / "results")
        """Written by the search alone."""
        self.user = Shelf(folder / "user")
        """Written by pages and commands, which so never wait for the search."""
        self.stream = Stream(folder, self.results)
        self._history = History(self.results)
        self._left: tuple[tuple[str, ...], Dataset] | None = None
        self._wholes: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()

    @property
    def about(self) -> About:
        """With the settings as they are now."""
        with damage.reported(self.folder):
            settings = marks.current_settings(self.results, self.first.settings)
        if settings.without_rows:
            held_out = self.dataset_under(settings).held_out
            held = int(held_out.sum())
            return replace(
                self.first, settings=settings, train_rows=len(held_out) - held, validation_rows=held
            )
        return self.first if settings is self.first.settings else replace(self.first, settings=settings)

    def is_gone(self) -> bool:
        """Deleted, even if another run has its id now."""
        try:
            return self._stamp() != self._birth
        except OSError:
            return True

    def upgrade(self) -> None:
        """Call before writing what an older format lacks, so that older releases refuse the run by name."""
        if format_of(self.folder) < FORMAT:
            self.first.write(self.folder)

    def expect_search(self) -> None:
        """This process is about to have the run searched. If it dies first, the run is interrupted."""
        starter.note(self.user)

    def close(self) -> None:
        self.results.close()
        self.user.close()

    @cached_property
    def stored_dataset(self) -> Dataset:
        """With the rows that the user has left out."""
        with damage.reported(self.folder):
            return read_dataset(self.folder, self.first)

    @property
    def dataset(self) -> Dataset:
        return self.dataset_under(self.about.settings)

    def dataset_under(self, settings: Settings) -> Dataset:
        if not (texts := settings.without_rows):
            return self.stored_dataset
        if not (left := self._left) or left[0] != texts:
            left = self._left = texts, rows_left(self.stored_dataset, texts)
        return left[1]

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """All results read inside are of one round."""
        with damage.reported(self.folder), self.results.snapshot():
            yield

    def summary(self) -> Summary:
        with damage.reported(self.folder):
            state, stop = State.read(self.results), self.stop_requested()
            if state.live:
                state = self._as_it_really_is(state, stop)
            name = self.user.get_json("name") or self.first.target
            front = tuple(map(self.as_stored, state.front))
            if state.recommended and not state.accurate:  # formats 1 and 2 had two picks
                state = replace(state, accurate=accurate_by_scores(front, state.recommended))
            pausing = state.status == Status.RUNNING and requests.pause_requested(self.user)
            more = self.disk_bytes(), self.renamed()
            return Summary(self.id, name, self.about, state, front, stop and state.live, pausing, *more)

    def disk_bytes(self) -> int:
        with damage.reported(self.folder):
            total = self.results.disk_bytes() + self.user.disk_bytes()
            for path in self.folder.iterdir():
                with suppress(FileNotFoundError):
                    total += path.stat().st_size if path.is_file() else 0
            return total

    def model(self, id: str) -> Model:
        """A model that reached the front (`m41`), the user's own (`u3`), or a sampled guess (`g7-12`).

        A pick's name stands for its id.
        """
        if id in PICKS:
            id = self.summary().state.picks[id] or id
        with self.snapshot():
            model = models.find(self.results, id) or own.find(self.user, id) or self._guess(id)
            return self._as_scored_now(model)

    def as_stored(self, id: str) -> Model:
        """Quicker than `model`, for one that has reached the front since that was last scored anew."""
        return models.find(self.results, id) or self.model(id)

    def _as_scored_now(self, model: Model) -> Model:
        return models.as_scored_now(self.results, model, lambda: self.dataset_for(model), self.about.settings)

    def _guess(self, id: str) -> Model:
        kept = self._sample(id)
        if kept is None:
            raise UserError(f"The run {self.id} has no model {id!r}.")
        tree = with_all_groups(from_tokens(kept.tokens), self.dataset, self.about.settings.objective)
        return Model(
            id, tree, Scorer(self.dataset, self.about.settings).scores(tree), Origin(kept.origin), 0.0
        )

    def dataset_for(self, model: Model) -> Dataset:
        """The data to judge a model on. Nothing is held out from one that was fitted on all rows."""
        return self.dataset_whole if own.has_seen_all_rows(model) else self.dataset

    @property
    def dataset_whole(self) -> Dataset:
        dataset = self.dataset
        if dataset not in self._wholes:
            self._wholes[dataset] = replace(dataset, held_out=np.zeros_like(dataset.held_out))
        return self._wholes[dataset]

    def own_models(self) -> list[OwnModel]:
        """Those that the user has not discarded, the oldest first."""
        with damage.reported(self.folder):
            return [cast(OwnModel, self._as_scored_now(model)) for model in own.listed(self.user)]

    def add_own(self, model: OwnModel) -> OwnModel:
        with self.saving():
            if model.parent:
                self._keep_sample(model.parent)
            self.upgrade()
            return own.add(self.user, model)

    def discard_own(self, id: str) -> None:
        with self.saving():
            own.unlist(self.user, id)

    def pins(self) -> list[Pin]:
        """In the order in which they were pinned."""
        with damage.reported(self.folder):
            return [Pin(self.model(id), self.user.get_json(f"note/{id}", "")) for id in self.pinned()]

    def pinned(self) -> list[str]:
        with damage.reported(self.folder):
            return own.pinned(self.user)

    def pin(self, id: str) -> None:
        with self.saving():
            self._keep_sample(id)
            own.set_pinned(self.user, self.model(id).id, True)

    def unpin(self, id: str) -> None:
        """The note is kept, and is back when the model is pinned again."""
        with self.saving():
            own.set_pinned(self.user, id, False)

    def set_note(self, id: str, note: str) -> None:
        if len(note) > LONGEST_NOTE:
            raise UserError(f"A note can have up to {LONGEST_NOTE:,} characters, not {len(note):,}.")
        with self.saving():
            self.user.set_json(f"note/{id}", note)

    def found_at(self, id: str) -> float | None:
        """The time of a model or a sampled guess."""
        with self.snapshot():
            if stored := self.results.get_json(f"model/{id}"):
                return stored["time"]
            kept = self._sample(id)
            return None if kept is None else kept.time

    def arrivals(self) -> list[Arrival]:
        """Every model that reached the front, in order of time."""
        with self.snapshot():
            return self._history.arrivals()

    def comparable_arrivals(self, time: float = math.inf) -> list[Arrival]:
        """The arrivals up to a time, since the last change of settings that had the front scored anew."""
        with self.snapshot():
            arrivals, since = self.arrivals(), marks.scored_since(self.results, time)
        return arrivals[_place(arrivals, since) : _place(arrivals, math.nextafter(time, math.inf))]

    def best_so_far(self) -> list[Arrival]:
        """The models that lowered the least error, in order of time. It starts anew with each rescoring."""
        return [step for span in self._between_rescorings() for step in staircase(span)]

    def ended_fronts(self) -> list[str]:
        """The ids of the models that were on the front when a change had it start anew."""
        return [arrival.id for span in self._between_rescorings()[:-1] for arrival in front_of(span)]

    def _between_rescorings(self) -> list[list[Arrival]]:
        with self.snapshot():
            arrivals = self.arrivals()
            cuts = [_place(arrivals, mark.time) for mark in marks.read(self.results) if mark.rescored]
        return [arrivals[first:last] for first, last in pairwise([0, *cuts, len(arrivals)])]

    def front_at(self, time: float) -> tuple[Model, ...]:
        """The front as it stood at a time, from simple to complex."""
        with self.snapshot():
            state = State.read(self.results)
            if time >= state.improved_at:
                return tuple(map(self.model, state.front))
            return tuple(self.model(arrival.id) for arrival in front_of(self.comparable_arrivals(time)))

    def near_misses(self) -> list[Spot]:
        """The best few guesses behind the front at each complexity."""
        with self.snapshot():
            return [Spot.of_sample(each) for each in Samples(self.results).near_misses()]

    def runners_up(self) -> list[tuple[str, Tree]]:
        """The ids and formulas of the near misses, and of the latest models that the front has dropped."""
        with self.snapshot():
            samples, front = Samples(self.results), State.read(self.results).front
            near = {id: samples.find(id) for id in map(guess_id, samples.near_misses())}
            dropped = [each.id for each in self.arrivals()[-_LATEST_ARRIVALS:] if each.id not in front]
            found = [(id, self.model(id).tree) for id in dropped]
            return found + [
                (id, from_tokens(kept.tokens)) for id, kept in near.items() if kept and not self.first.groups
            ]

    def keep(self, ids: Iterable[str]) -> None:
        """Make the ids of sampled guesses valid for good."""
        with self.saving():
            for id in ids:
                self._keep_sample(id)

    def rename(self, name: str) -> None:
        """An empty name restores the default, which is the target's."""
        name = checked_name(name, "A run's")
        with self.saving():
            self.user.set_json("name", name)

    def symbols(self) -> Symbols:
        return self.first.symbols(self.renamed())

    def symbols_over(self, inputs: Sequence[str]) -> Symbols:
        """For an ensemble or a formula with derived columns written out, which may have further inputs."""
        about, own = self.first, self.symbols()
        if tuple(inputs) == about.inputs:
            return own
        columns = (*inputs, about.target)
        kept = {
            each.column: each.name for each in own.all if each.column in columns and each.name not in inputs
        }
        return symbols_for(inputs, about.target, kept, about.source.all_columns, about.source.units)

    def renamed(self) -> dict[str, str]:
        """The symbols that were set after the run was made, by column."""
        with damage.reported(self.folder):
            return self.user.get_json("symbols", {})

    def set_symbols(self, names: Mapping[str, str]) -> None:
        """By column. The others stay, and an empty name restores the default."""
        with self.saving(), self.user.transact():
            renamed = self.renamed() | {key: name.strip() for key, name in names.items()}
            self.first.symbols(renamed)
            self.user.set_json("symbols", renamed)

    def left_side(self) -> str:
        """What its formulas are equal to, in symbols."""
        name, classes = self.symbols().target.name, self.first.classes
        return f"log-odds({name} = {classes.positive})" if classes else quoted(name)

    def chosen(self) -> str | None:
        """The id of the model that the user last chose."""
        with damage.reported(self.folder):
            return self.user.get_json("chosen") or None

    def choose(self, id: str | None) -> None:
        with self.saving():
            if id:
                self._keep_sample(id)
            self.user.set_json("chosen", self.model(id).id if id else "")

    def request_stop(self) -> None:
        with self.saving():
            self.user.set_json("stop", True)

    def stop_requested(self) -> bool:
        return not self.folder.exists() or self.user.get_json("stop", False)

    def stop(self, patience: float = 60) -> None:
        """Ask the search to stop, and wait until it has stored its last round."""
        deadline = time.monotonic() + patience
        if self.summary().state.live:
            self.request_stop()
        while self.summary().state.live:
            if time.monotonic() > deadline:
                raise UserError(
                    f"The run {self.id} was asked to stop, but is still running after {patience:g} seconds. "
                    "If its process is suspended, let it go on or end it."
                )
            time.sleep(0.05)

    def _as_it_really_is(self, state: State, stop: bool) -> State:
        if stop and state.phase != Phase.SEARCHING:
            return replace(state, status=Status.STOPPED, message="Stopped before the search began.")
        if lock.is_held(self.folder / "lock"):
            return state
        # The search may have ended since its state was read, which a snapshot under way would not show.
        with Shelf(self.folder / "results") as latest:
            if State.read(latest) != state:
                return state
        waited = time.time() - (state.waiting_since or self.first.created)
        if state.phase == Phase.WAITING and starter.may_still_start(self.user, waited):
            return state
        message = "The search's process ended unexpectedly. All that it had stored is kept."
        return replace(state, status=Status.INTERRUPTED, message=message)

    def _stamp(self) -> tuple[int, int]:
        status = (self.folder / "data.npz").stat()
        return status.st_ino, status.st_mtime_ns

    def _sample(self, id: str) -> Kept | None:
        opened = self.user.get_json(f"guess/{id}")
        return Kept(**opened) if opened else Samples(self.results).find(id)

    def _keep_sample(self, id: str) -> None:
        """Samples thin out, but an id that someone has seen must go on working."""
        with self.snapshot():
            if kept := Samples(self.results).find(id):
                self.user.set_json(f"guess/{id}", asdict(kept))

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A write inside that fails is an error that the user can mend."""
        try:
            yield
        except (OSError, sqlite3.Error) as problem:
            raise UserError(f"Cannot store this with the run {self.id}: {problem}.") from problem


def checked_name(name: str, whose: str) -> str:
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise UserError(f"{whose} name can have up to {LONGEST_NAME} characters, not {len(name):,}.")
    return name


def _place(arrivals: list[Arrival], time: float) -> int:
    return bisect_left(arrivals, time, key=lambda arrival: arrival.time)
