"""Running an engine on a file: ours through its command line, a peer through its own Python."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from srcore.search.settings import Settings

ONE_THREAD = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def save(rows: np.ndarray, file: Path) -> Path:
    header = ",".join([*(f"x{index}" for index in range(rows.shape[1] - 1)), "y"])
    np.savetxt(file, rows, fmt="%.17g", delimiter=",", header=header, comments="")
    return file


def paretoscope(file: Path, *options: object) -> dict[str, Any]:
    """The run document of a search whose store lies beside its file."""
    command = [sys.executable, "-m", "paretoscope", "search", str(file), "--json", *map(str, options)]
    environment = {**ONE_THREAD, "PARETOSCOPE_HOME": str(file.parent / "runs")}
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


class Peer:
    """A peer's process, which stays up between jobs so that it compiles once."""

    def __init__(self, name: str, python: str) -> None:
        script = Path(__file__).parent / "peers" / f"run_{name}.py"
        self.process = subprocess.Popen(
            [python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ONE_THREAD
        )

    def ask(self, task: str, file: Path, **job: object) -> dict[str, Any]:
        job = {"task": task, "file": str(file), "operators": Settings().operators, **job}
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())
