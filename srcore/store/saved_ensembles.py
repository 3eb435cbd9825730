"""Saved ensembles. Each has a folder of its own, with its members and its rows, and needs no run.

The run that it was saved with keeps a copy, which goes into that run's report and packed file.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.store import damage, ensembles, ids, lock
from srcore.store.about import About, read_dataset, write_dataset
from srcore.store.ensemble_rows import recovered_rows
from srcore.store.ensembles import Ensemble
from srcore.store.home import drafting, home, move, remove, storing
from srcore.store.run import Run, checked_name
from srcore.whole_file import whole_file

_PREFIX = "ensemble-"


@dataclass(frozen=True)
class SavedEnsemble:
    folder: Path
    name: str
    about: About
    """Of its library: the first run's file and settings, and the inputs and rows of all. Notes are doubts."""
    model: Ensemble

    @property
    def id(self) -> str:
        return self.folder.name

    @cached_property
    def dataset(self) -> Dataset | None:
        """None if it came from a run's copy, and the runs that had its inputs were gone."""
        with damage.reported(self.folder, "ensemble"):
            return read_dataset(self.folder, self.about) if self.about.train_rows else None

    def chosen(self, model_id: str | None) -> Ensemble:
        if model_id not in (None, self.id):
            raise UserError(f"{self.id} is an ensemble, and has no model {model_id!r} to choose.")
        return self.model


def is_id(text: str) -> bool:
    return re.fullmatch(_PREFIX + "[0-9]{1,9}", text) is not None


def save(ensemble: Ensemble, about: About, dataset: Dataset | None, name: str = "") -> SavedEnsemble:
    """One that was saved before is returned instead, under the new name if there is one."""
    name = checked_name(name, "An ensemble's")
    with _alone():
        saved = next((each for each in _readable() if ensembles.alike(each.model, ensemble)), None)
        id = saved.id if saved else _add(ensemble, about, dataset)
    if name:
        rename_ensemble(id, name)
    return open_ensemble(id)


def open_ensemble(id: str) -> SavedEnsemble:
    folder = _folder(id)
    with damage.reported(folder, "ensemble"):
        about = About.from_bytes((folder / "about.json").read_bytes(), f"The ensemble {id}")
        model = ensembles.from_json(id, json.loads((folder / "ensemble.json").read_bytes()))
        name = (folder / "name").read_text("utf-8")
    return SavedEnsemble(folder, name or about.target, about, model)


def list_ensembles() -> list[SavedEnsemble | damage.Unreadable]:
    """The newest first."""
    adopt_copies()
    return _all()


def rename_ensemble(id: str, name: str) -> None:
    """An empty name restores the default, which is the target's."""
    name = checked_name(name, "An ensemble's")
    with whole_file(_folder(id) / "name") as file:
        file.write(name.encode(errors="replace"))


def delete_ensemble(id: str) -> None:
    """The runs' copies go first, or they would bring it back. An unreadable one can be deleted too."""
    folder = _folder(id)
    if saved := next((each for each in _readable() if each.id == id), None):
        for run, copy in _copies():
            if ensembles.alike(copy, saved.model):
                with run.saving():
                    ensembles.remove(run.user, copy.id)
    remove(folder, f"the ensemble {id}")


def adopt_copies(needed_of: str | None = None) -> None:
    """Save each ensemble that only a run holds: one from an earlier release, or from a packed run.

    With `needed_of`, only a failure to save that run's is an error, so that a full disk can be cleared.
    """
    saved = [each.model for each in _readable()]
    for run, copy in _copies():
        if not any(ensembles.alike(copy, each) for each in saved):
            about = run.first
            with suppress(UserError):  # its results may be damaged
                about = run.about
            name = f"{run.first.target[:100]} ({copy.id} of {run.id})"
            try:
                save(copy, replace(about, notes=()), recovered_rows(copy, run), name)
            except UserError:
                if needed_of in (None, run.id):
                    raise
            saved.append(copy)


def _copies() -> Iterator[tuple[Run, Ensemble]]:
    """Those in the runs that can be read."""
    for folder in sorted((home() / "runs").glob("*")):
        if ids.is_id(folder.name):
            with suppress(UserError), damage.reported(folder), closing(Run(folder)) as run:
                for copy in ensembles.listed(run.user):
                    yield run, copy


def _all() -> list[SavedEnsemble | damage.Unreadable]:
    found: list[SavedEnsemble | damage.Unreadable] = []
    for number in sorted(_numbers(), reverse=True):
        try:
            found.append(open_ensemble(f"{_PREFIX}{number}"))
        except UserError as problem:
            found.append(damage.Unreadable(f"{_PREFIX}{number}", str(problem)))
    return found


def _readable() -> list[SavedEnsemble]:
    return [each for each in _all() if isinstance(each, SavedEnsemble)]


def _numbers() -> list[int]:
    return [int(path.name.removeprefix(_PREFIX)) for path in _parent().glob("*") if is_id(path.name)]


def _add(ensemble: Ensemble, about: About, dataset: Dataset | None) -> str:
    rows, held_out = (len(dataset.y), int(dataset.held_out.sum())) if dataset else (0, 0)
    source = replace(about.source, encoding=ensemble.encoding.to_json())
    about = replace(
        about,
        created=time.time(),
        source=source,
        inputs=ensemble.inputs,
        train_rows=rows - held_out,
        validation_rows=held_out,
    )
    with drafting(_parent(), "an ensemble") as draft:
        if dataset:
            write_dataset(draft, dataset)
        members = json.dumps(ensembles.to_json(ensemble)).encode()
        for name, content in ("about.json", about.to_bytes()), ("ensemble.json", members), ("name", b""):
            with whole_file(draft / name) as file:
                file.write(content)
        id = f"{_PREFIX}{_next_number()}"
        move(draft, _parent() / id)
    return id


def _next_number() -> int:
    """None is given twice, so a script that names a deleted ensemble cannot predict with another."""
    counter, made = _parent() / "made", 0
    with suppress(FileNotFoundError, ValueError):
        made = int(counter.read_bytes())
    number = max([made, *_numbers()]) + 1
    with whole_file(counter) as file:
        file.write(b"%d" % number)
    return number


@contextmanager
def _alone() -> Iterator[None]:
    try:
        with storing(_parent(), "an ensemble"), lock.held(_parent() / "lock", patience=60):
            yield
    except lock.Held:
        raise UserError("Another process is saving an ensemble. Try again when it has done.") from None


def _parent() -> Path:
    return home() / "ensembles"


def _folder(id: str) -> Path:
    if not is_id(id) or not (folder := _parent() / id).is_dir():
        raise UserError(f"There is no ensemble called {id!r}. 'paretoscope ensembles' lists their ids.")
    return folder
