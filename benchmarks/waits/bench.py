"""One installation with one size of input, and the runs that its waits need."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.waits.tables import Tables

BRIEFLY = "--guesses 1000 --workers 1 --seed 1"
_REPEATS, _REPEAT_SECONDS = 5, 1.2
_MAIN = "import sys; from paretoscope.cli import main; sys.exit(main())"


class Refused(Exception):
    """The installation has no such command, option or name."""


@dataclass(frozen=True)
class Wait:
    name: str
    measure: Callable[["Bench"], float]
    has_sizes: bool = True


class Bench:
    def __init__(self, tables: Tables, other: Path | None) -> None:
        self.tables, self.other, self.stack = tables, other, ExitStack()
        self.folder = Path(tempfile.mkdtemp(dir=tables.folder))
        self.environment = os.environ | {"PARETOSCOPE_HOME": str(self.folder / "home")}
        if other and other.is_dir():
            self.environment["PYTHONPATH"] = str(other)
        self.python = [str(other) if other and other.is_file() else sys.executable, "-P"]
        self.kept: dict[Any, Any] = {}
        """What several waits share."""
        self.output(f"search {{small}} {BRIEFLY}")  # it compiles, if it has to

    def close(self) -> None:
        self.stack.close()

    def __getitem__(self, name: str) -> str:
        """What stands for `{name}` in a command: one of the tables, or of the runs below."""
        value = getattr(self.tables if hasattr(Tables, name) else self, name)
        return shlex.join(map(str, value if isinstance(value, list) else [value]))

    def command(self, line: str) -> list[str]:
        return [*self.python, "-c", _MAIN, *shlex.split(line.format_map(self))]

    def output(self, line: str | list[str], **environment: str) -> bytes:
        command = self.command(line) if isinstance(line, str) else line
        done = subprocess.run(
            command, capture_output=True, cwd=self.folder, env=self.environment | environment
        )
        if done.returncode:
            raise (Refused if done.returncode == 2 else RuntimeError)(done.stderr.decode())
        return done.stdout

    def once(self, command: list[str], **environment: str) -> float:
        start = time.perf_counter()
        self.output(command, **environment)
        return time.perf_counter() - start

    def timed(self, command: Callable[[], list[str]], **environment: str) -> float:
        seconds: list[float] = []
        while len(seconds) < _REPEATS and sum(seconds) < _REPEAT_SECONDS:
            seconds.append(self.once(command(), **environment))
        return statistics.median(seconds)

    @cached_property
    def run(self) -> str:
        return self._searched("{table} --guesses 20000 --workers 1 --seed 1")["id"]

    @cached_property
    def rates(self) -> str:
        return self._searched(f"{{series}} --time t --rates u,v {BRIEFLY}")["id"]

    @cached_property
    def pooled(self) -> list[str]:
        runs = self._searched(f"{{small}} --replicates {self.tables.size.pooled} --guesses 10000 --workers 1")
        return [run["id"] for run in runs]

    @cached_property
    def pack(self) -> str:
        self.output("pack {run} --output packed")
        return "packed"

    @cached_property
    def crowded_home(self) -> str:
        """With the pooled runs and copies of them, none of which was ever listed."""
        runs = self.folder / "crowded" / "runs"
        for number in range(self.tables.size.listed):
            round, place = divmod(number, len(self.pooled))
            name = self.pooled[place] + f"-{round + 1}" * bool(round)
            shutil.copytree(self.folder / "home" / "runs" / self.pooled[place], runs / name)
        return str(runs.parent)

    @property
    def new_file(self) -> str:
        return f"output-{time.monotonic_ns()}"

    def _searched(self, options: str) -> Any:
        return json.loads(self.output(f"search {options} --json"))
