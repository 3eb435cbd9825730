"""A run as one file, to move it to another machine. Unpacking replays its values into a fresh store."""

import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.store import catalog, damage, ids, pack_format, vetting
from srcore.store.about import About, write_dataset
from srcore.store.home import drafting, home
from srcore.store.pack_format import Reader, Record
from srcore.store.run import Run
from srcore.store.shelf import Shelf, make_shelf
from srcore.store.state import State, Status
from srcore.store.system import GIVEN, OUTLINE, Outline, System, opened
from srcore.whole_file import whole_file

LONGEST_VALUE = 2**28
_LONGEST_JSON = 2**25
_ARRAYS = {"x": "<f8", "y": "<f8", "weights": "<f8", "held_out": "u1", "row_numbers": "<i8"}
_NOT_CARRIED = ("user/stop", "user/pause", "user/requests", "user/starter")
"""These speak to a process on the machine that the run comes from."""
_KEY = re.compile(r"(results|user)/([A-Za-z0-9_./-]{1,200})")
_SMALLEST_FILE = 4096
"""A file takes a whole block, so smaller values stay in the database."""
_BYTES_AT_ONCE = 2**23
_MEMBER_ENDS = "end"


def packed(run: Run | System) -> Iterator[bytes]:
    """The file, piece by piece. A live run is packed as it stands, and goes on."""
    return pack_format.written(_system_records(run) if isinstance(run, System) else _records(run))


def pack(run: Run | System, path: Path) -> None:
    """No file is overwritten, and half of one never has the name."""
    with whole_file(path, if_exists=f"{path} exists already. Remove it, or choose another name.") as file:
        file.writelines(packed(run))


def unpack(path: Path, title: str | None = None) -> Run | System:
    """Add a packed run to the list, under its old id if that is free. Messages call the file `title`."""
    title = title or str(path)
    try:
        if not path.is_file():
            raise UserError(f"There is no file called {title}.")
        file, size = path.open("rb"), path.stat().st_size
    except OSError as problem:
        raise UserError(f"Cannot read {title}: {problem.strerror}.") from problem
    with file:
        reader = Reader(file, size, title)
        with drafting(home() / "runs", "a run") as draft:
            if size > shutil.disk_usage(draft).free:
                raise UserError(f"The disk has no room for {title}, which takes {size / 1e6:,.0f} MB.")
            try:
                wanted = _replay(reader, draft)
            except (OSError, sqlite3.OperationalError):
                raise  # the disk's fault, not the file's
            except (UserError, *damage.SYMPTOMS) as problem:
                reason = str(problem).rstrip(".")[:300]
                raise UserError(f"{title} is damaged, so nothing was imported: {reason}.") from problem
            id = catalog.publish(draft, wanted)
    return catalog.open_any(id)


def _arrays_of(about: About) -> dict[str, str]:
    return _ARRAYS if about.source.recipe.get("sigma") is None else _ARRAYS | {"sigma": "<f8"}


def _records(shared: Run) -> Iterator[Record]:
    # Connections of its own, since the snapshots last for as long as a download does.
    with closing(Run(shared.folder)) as run, run.snapshot(), run.user.snapshot():
        yield "id", run.id.encode()
        yield "run.json", run.first.to_bytes()
        for name, dtype in _arrays_of(run.first).items():
            yield f"data/{name}", np.asarray(getattr(run.stored_dataset, name), dtype).tobytes()
        yield from _shelved(run)


def _system_records(shared: System) -> Iterator[Record]:
    with closing(System(shared.folder)) as system, system.results.snapshot():
        yield "id", system.id.encode()
        yield OUTLINE, system.outline.to_bytes()
        for run in system.members:
            yield from _records(run)
            yield _MEMBER_ENDS, b""
        yield from _shelved(system)


def _shelved(run: Run | System) -> Iterator[Record]:
    for folder, shelf in ("results", run.results), ("user", run.user):
        for key in shelf.all_keys():
            # A live run may have folded these single guesses meanwhile. Their counts are here.
            if (name := f"{folder}/{key}") not in _NOT_CARRIED and (value := shelf.get(key)) is not None:
                yield name, value


def _replay(reader: Reader, draft: Path) -> str:
    """Returns the id that the run had."""
    id = reader.value_of("id", 100).decode()
    name, description = reader.next(_LONGEST_JSON) or ("", b"")
    if name == OUTLINE:
        _replay_system(reader, draft, Outline.from_bytes(description, "The run"))
    elif name == "run.json":
        _replay_run(reader, draft, description)
    else:
        raise ValueError("the record 'run.json' is missing")
    if not reader.has_ended:
        raise ValueError("it has records past its end")
    with closing(opened(draft)) as run:
        if isinstance(run, System):
            vetting.check_system(run)
        else:
            vetting.check_run(run)
    return id


def _replay_system(reader: Reader, draft: Path, outline: Outline) -> None:
    vetting.check_outline(outline)
    (draft / OUTLINE).write_bytes(outline.to_bytes())
    for number in range(1, len(outline.names) + 1):
        (member := draft / ids.of_member(draft.name, number)).mkdir()
        reader.value_of("id", 100)
        _replay_run(reader, member, reader.value_of("run.json", _LONGEST_JSON))
    with make_shelf(draft / "results") as results, make_shelf(draft / "user") as user:
        while _replay_some(reader, {"results": results, "user": user}):
            pass


def _replay_run(reader: Reader, draft: Path, description: bytes) -> None:
    about = About.from_bytes(description, "The run")
    vetting.check_about(about)
    # A search must never connect to an address that came in a file.
    about = replace(about, settings=replace(about.settings, scheduler=None).resolved())
    about.write(draft)
    write_dataset(draft, _dataset(reader, about))
    with make_shelf(draft / "results") as results, make_shelf(draft / "user") as user:
        while _replay_some(reader, {"results": results, "user": user}):
            pass
        if settings := results.get_json("settings"):
            here = {"scheduler": None, "workers": settings.get("workers") or about.settings.workers}
            results.set_json("settings", settings | here)
        state = replace(State.read(results), requests=0)
        if state.live:
            state = replace(
                state, status=Status.STOPPED, message="It was packed before its search had ended."
            )
        state.write(results)


def _dataset(reader: Reader, about: About) -> Dataset:
    rows, arrays = about.train_rows + about.validation_rows, {}
    for name, dtype in _arrays_of(about).items():
        shape = (len(about.inputs), rows) if name == "x" else (rows,)
        value = reader.value_of(f"data/{name}", int(np.prod(shape)) * np.dtype(dtype).itemsize)
        arrays[name] = np.frombuffer(value, dtype).reshape(shape)
    arrays["held_out"] = arrays["held_out"] != 0
    dataset = Dataset(
        inputs=about.inputs, target=about.target, notes=about.notes, groups=about.groups, **arrays
    )
    vetting.check_dataset(dataset, about)
    return dataset


def _replay_some(reader: Reader, shelves: dict[str, Shelf]) -> bool:
    """One transaction's worth, which keeps the journal short. False once the run has ended."""
    taken = 0
    with shelves["results"].transact(), shelves["user"].transact():
        while taken < _BYTES_AT_ONCE:
            if (record := reader.next(LONGEST_VALUE)) is None or record[0] == _MEMBER_ENDS:
                return False
            name, value = record
            if not (match := _KEY.fullmatch(name)):
                raise ValueError(f"no record can be called {json.dumps(name[:80])}")
            shelf, key = shelves[match[1]], match[2]
            taken += len(value) + 200
            if key.startswith("guesses/") and len(value) >= _SMALLEST_FILE:
                shelf.set_file(key, value)
            elif len(value) > _LONGEST_JSON and not key.startswith(GIVEN):
                raise ValueError(f"the record {name!r} is too long")
            elif name not in _NOT_CARRIED:
                shelf.set(key, value)
    return True
