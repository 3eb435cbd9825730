"""The project's own Python environment, in `.venv`, made on first use with only the standard library."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extra: str = "", *options: str) -> None:
    """Install paretoscope, with an extra if one is named, unless that is done for this `pyproject.toml`."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs on whatever Python the user has
        sys.exit(f"paretoscope needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    stamp = FOLDER / f"installed-{extra or 'base'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing paretoscope into {FOLDER}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(FOLDER, clear=True, symlinks=os.name != "nt")
    command = [*_installer(), *options, "--quiet", "--editable", f".[{extra}]" if extra else "."]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed. The messages above say why.")
    stamp.write_text(wanted)


def become(*arguments: str) -> None:
    """Go on as the environment's Python, so that signals and the exit code need no passing on."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":  # its exec returns to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _installer() -> "list[str]":
    if _works(str(PYTHON), "-m", "pip", "--version") or _works(str(PYTHON), "-m", "ensurepip"):
        return [str(PYTHON), "-m", "pip", "install"]
    # Debian and Ubuntu ship ensurepip in a package of its own, which is often missing.
    outer_pip = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
    if _works(*outer_pip, "--version"):
        return [*outer_pip, "install"]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--python", str(PYTHON)]
    sys.exit(
        "This Python has no pip. On Debian or Ubuntu, run 'sudo apt install python3-venv' and try again."
    )


def _works(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
