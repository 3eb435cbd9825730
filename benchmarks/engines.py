"""Running an engine on a file: ours through its command line, a peer through its own Python."""

import io
import json
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from paretoscope.cli import main

PEER_OPERATORS = ("add", "sub", "mul", "div", "square", "sqrt", "exp", "log", "sin", "cos")
ONE_THREAD = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def save(rows: np.ndarray, file: Path) -> Path:
    header = ",".join([*(f"x{index}" for index in range(rows.shape[1] - 1)), "y"])
    np.savetxt(file, rows, fmt="%.17g", delimiter=",", header=header, comments="")
    return file


def paretoscope(file: Path, *options: object, command: str | None = None) -> dict[str, Any]:
    """The run document of a search whose store lies beside its file. `command` is another release's."""
    os.environ["PARETOSCOPE_HOME"] = str(file.parent / "runs")
    arguments = ["search", str(file), "--json", *map(str, options)]
    if command:
        return json.loads(subprocess.run([command, *arguments], capture_output=True, check=True).stdout)
    # In this process, so that the kernels load once for all problems.
    with redirect_stdout(io.StringIO()) as document, redirect_stderr(io.StringIO()) as notes:
        status = main(arguments)
    if status:
        raise RuntimeError(notes.getvalue())
    return json.loads(document.getvalue())


class Peer:
    """A peer's process, which stays up between jobs so that it compiles once."""

    def __init__(self, name: str, python: str) -> None:
        script = Path(__file__).parent / "peers" / f"run_{name}.py"
        self.process = subprocess.Popen(
            [python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ONE_THREAD
        )

    def ask(self, task: str, file: Path, **job: object) -> dict[str, Any]:
        job = {"task": task, "file": str(file), "operators": PEER_OPERATORS, **job}
        print(json.dumps(job), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())
