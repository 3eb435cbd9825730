"""The folder of all runs: making, opening, listing and deleting them."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.store import damage, digests, ids, saved_ensembles, starter
from srcore.store.about import About, Source, write_dataset
from srcore.store.damage import Unreadable
from srcore.store.home import drafting, home, move, remove
from srcore.store.listing import Entry, entries
from srcore.store.run import Run, Summary
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.store.shelf import make_shelf
from srcore.store.state import State
from srcore.store.system import GIVEN, OUTLINE, Outline, System, equations_of, is_system, opened
from srcore.tables import phrases

Holder = Run | SavedEnsemble
"""Whatever has a model to predict with or export."""
_MOST_OPEN = 4
_open: dict[Path, Run] = {}
"""The runs opened last, oldest first. Each keeps its data loaded, and a connection for each thread."""
_open_guard = threading.Lock()


class Blueprint(NamedTuple):
    """All that a run is made of."""

    dataset: Dataset
    source: Source
    settings: Settings


def add_run(dataset: Dataset, source: Source, settings: Settings) -> Run:
    with drafting(home() / "runs", "a run") as draft:
        _write(draft, dataset, source, settings)
        id = publish(draft)
    return open_run(id)


def add_system(
    outline: Outline, members: Sequence[Blueprint], records: Mapping[str, bytes] | None = None
) -> System:
    """The records go into its results, with `GIVEN` before their keys."""
    with drafting(home() / "runs", "a run") as draft:
        for number, member in enumerate(members, 1):
            (folder := draft / ids.of_member(draft.name, number)).mkdir()
            _write(folder, *member)
        with make_shelf(draft / "results") as results, make_shelf(draft / "user"):
            for key, value in (records or {}).items():
                results.set(GIVEN + key, value)
        (draft / OUTLINE).write_bytes(outline.to_bytes())
        id = publish(draft)
    return System(_folder(id))


def _write(folder: Path, dataset: Dataset, source: Source, settings: Settings) -> None:
    held_out = int(dataset.held_out.sum())
    rows = len(dataset.y) - held_out, held_out
    about = About(time.time(), source, settings, dataset.inputs, dataset.target, *rows, dataset.notes)
    about.symbols()  # refuses bad ones
    write_dataset(folder, dataset)
    with make_shelf(folder / "results") as results, make_shelf(folder / "user") as user:
        State().write(results)
        starter.note(user)
    about.write(folder)


def publish(draft: Path, wanted: str = "") -> str:
    """List a finished draft, and return its id: the wanted one, if that is an id and is free."""
    runs = home() / "runs"
    id = next(id for id in chain([wanted], ids.candidates()) if ids.is_id(id) and not (runs / id).exists())
    for number in range(1, len(list(draft.glob(f"{draft.name}_*"))) + 1):
        move(draft / ids.of_member(draft.name, number), draft / ids.of_member(id, number))
    move(draft, runs / id)
    return id


def open_any(id: str) -> Run | System:
    return System(folder) if is_system(folder := _folder(id)) else open_run(id)


def open_run(id: str) -> Run:
    """One with a front of its own."""
    if is_system(folder := _folder(id)):
        names = enumerate(System(folder).outline.names, 1)
        members = phrases.listed((f"{ids.of_member(id, number)} for {name!r}" for number, name in names), 12)
        raise UserError(f"The run {id} has several fronts, and this takes one. Name a member: {members}.")
    with _open_guard:
        # Another process may have deleted a run, and imported one under the same id.
        for path in [path for path, run in _open.items() if run.is_gone()]:
            del _open[path]
        run = _open[folder] = _open.pop(folder) if folder in _open else Run(folder)
        if len(_open) > _MOST_OPEN:
            del _open[next(iter(_open))]
    return run


def has_run(id: str) -> bool:
    return ids.is_id(ids.parent_of(id) or id) and (home() / "runs" / ids.place_of(id)).is_dir()


def open_answer(id: str) -> Holder | System:
    """Whatever can predict or be exported."""
    return saved_ensembles.open_ensemble(id) if saved_ensembles.is_id(id) else open_any(id)


def open_holder(id: str) -> Holder:
    return saved_ensembles.open_ensemble(id) if saved_ensembles.is_id(id) else open_run(id)


def list_runs(listed: Iterable[Entry] | None = None) -> list[Summary | Unreadable]:
    """All of them, the newest first, or those that are `listed`. Unreadable ones come last."""
    summaries, unreadable = [], []
    for entry in entries() if listed is None else listed:
        try:
            summaries.append(_summary(entry.folder))
        except UserError as problem:
            if entry.folder.exists():
                unreadable.append(Unreadable(entry.id, str(problem)))
    return [*summaries, *unreadable]


def delete_run(id: str) -> None:
    """Stops the run first if it is live. An unreadable run can be deleted too. Ensembles stay."""
    folder = _folder(id)
    if parent := ids.parent_of(id):
        raise UserError(f"{id} is a member of the run {parent}, which can only be deleted whole.")
    saved_ensembles.adopt_copies(needed_of=id)
    if run := _live(id):
        run.stop()
    with _open_guard:
        _open.pop(folder, None)
    remove(folder, f"the run {id}")


def _summary(folder: Path) -> Summary:
    if digests.is_settled(stamp := digests.stamp(folder)):
        summary = _remembered(folder, stamp)
        if not summary.state.live:  # a live run's process can die without a write
            return summary
    return _printable(folder)


@lru_cache(maxsize=128)
def _remembered(folder: Path, stamp: digests.Stamp) -> Summary:
    return _printable(folder)


def _printable(folder: Path) -> Summary:
    """What lists print of a run. A damaged one must fail here, not there."""
    with closing(opened(folder)) as run, damage.reported(folder):
        summary = run.summary()
        for each, model in equations_of(summary):
            _ = each.about.left_side
            if model:
                short_text(model.tree, each.symbols.names)
    return summary


def _live(id: str) -> Run | System | None:
    """None for an unreadable run too. If it has a search, that stops when its folder is gone."""
    with suppress(UserError):
        run = open_any(id)
        if run.summary().state.live:
            return run
    return None


def _folder(id: str) -> Path:
    if not has_run(id):
        raise UserError(
            f"There is no run called {id!r}. Runs go by their ids, which 'paretoscope runs' lists."
        )
    return home() / "runs" / ids.place_of(id)
