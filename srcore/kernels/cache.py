"""Where compiled code is kept. Importing this module compiles nothing."""

import hashlib
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


@cache
def cache_folder() -> Path:
    """A folder for these very sources: Numba's own check misses edits to a callee in another file."""
    kernels = Path(__file__).resolve().parent
    formulas = kernels.parent / "formulas"
    sources = [
        *kernels.glob("*.py"),
        *(formulas / f"{name}.py" for name in ("limits", "operators", "origins")),
    ]
    digest = hashlib.sha256(f"{kernels} {sys.version} {version('numba')} {platform.machine()}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return user_cache_path("paretoscope") / digest.hexdigest()[:16]


def completion_mark() -> Path:
    """A file that exists once every kernel has been compiled."""
    return cache_folder() / "complete"
