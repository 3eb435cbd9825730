"""The runs in order, at a cost that a thousand of them can bear. A page opens only those that it shows."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from srcore.errors import UserError
from srcore.store import damage, digests, ids
from srcore.store.home import home
from srcore.store.run import Run


@dataclass(frozen=True)
class Entry:
    """What can be told of a run without opening its databases. Only the folder, if it is damaged."""

    folder: Path
    created: float = 0.0
    file: str = ""
    target: str = ""
    columns: tuple[str, ...] = ()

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
    listed = (_entry(path, digests.file_stamp(f"{path}/run.json")) for path in sorted(found))
    return sorted(listed, key=lambda entry: -entry.created)


def matching(listed: list[Entry], words: str) -> list[Entry]:
    """Those with every word in their id, name, target or file."""
    if not (wanted := words.casefold().split()):
        return listed
    texts = (f"{each.id} {each.name} {each.target} {each.file}".casefold() for each in listed)
    return [each for each, text in zip(listed, texts, strict=True) if all(word in text for word in wanted)]


@lru_cache(maxsize=100_000)
def _entry(path: str, stamp: tuple[int, int]) -> Entry:
    folder = Path(path)
    with suppress(*damage.SYMPTOMS):
        stored = json.loads((folder / "run.json").read_bytes())
        file, columns = str(stored["source"]["file"]), tuple(stored["source"].get("columns", ()))
        return Entry(folder, float(stored["created"]), file, str(stored["target"]), columns)
    return Entry(folder)


def _name(run: Run) -> str:
    return str(run.user.get_json("name") or run.first.target)
