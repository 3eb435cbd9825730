"""The runs in order, at a cost that a thousand of them can bear. A page opens only those that it shows."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from srcore.errors import UserError
from srcore.store import damage, digests, ids
from srcore.store.home import home
from srcore.store.run import Run
from srcore.store.system import OUTLINE, Outline, System, is_system


@dataclass(frozen=True)
class Entry:
    """What can be told of a run without opening its databases. Only the folder, if it is damaged."""

    folder: Path
    created: float = 0.0
    file: str = ""
    target: str = ""
    columns: tuple[str, ...] = ()
    members: tuple["Entry", ...] = ()
    """Of a parent."""

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def name(self) -> str:
        """This does open the run, the first time that it is asked for."""
        with suppress(UserError):
            return digests.digest(self.folder, _name)
        return self.target


def entries() -> list[Entry]:
    """The newest first."""
    found = []
    with suppress(OSError), os.scandir(home() / "runs") as folders:
        found = [each.path for each in folders if ids.is_id(each.name) and each.is_dir()]
    listed = (_entry(path, _stamp(path)) for path in sorted(found))
    return sorted(listed, key=lambda entry: -entry.created)


def with_fronts() -> list[Entry]:
    """With each parent's members in its place."""
    return [each for entry in entries() for each in entry.members or (entry,)]


def matching(listed: list[Entry], words: str) -> list[Entry]:
    """Those with every word in their id, name, target or file."""
    if not (wanted := words.casefold().split()):
        return listed
    texts = (f"{each.id} {each.name} {each.target} {each.file}".casefold() for each in listed)
    return [each for each, text in zip(listed, texts, strict=True) if all(word in text for word in wanted)]


def _stamp(path: str) -> tuple[int, int]:
    return max(digests.file_stamp(f"{path}/{name}") for name in ("run.json", OUTLINE))


@lru_cache(maxsize=100_000)
def _entry(path: str, stamp: tuple[int, int]) -> Entry:
    folder = Path(path)
    with suppress(UserError, *damage.SYMPTOMS):
        if is_system(folder):
            outline = Outline.read(folder)
            numbers = range(1, len(outline.names) + 1)
            members = tuple(_entry(f"{path}/{ids.of_member(folder.name, each)}", stamp) for each in numbers)
            return replace(members[0], folder=folder, target=outline.title, members=members)
        stored = json.loads((folder / "run.json").read_bytes())
        file, columns = str(stored["source"]["file"]), tuple(stored["source"].get("columns", ()))
        return Entry(folder, float(stored["created"]), file, str(stored["target"]), columns)
    return Entry(folder)


def _name(run: Run | System) -> str:
    return str(
        run.user.get_json("name") or (run.outline.title if isinstance(run, System) else run.first.target)
    )
