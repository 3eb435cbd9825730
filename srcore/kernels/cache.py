"""Where compiled code is kept. Importing this module compiles nothing."""

import hashlib
import platform
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path


def _processor() -> str:
    """What Numba compiles for. Machines that share a home folder may differ in it."""
    from llvmlite import binding  # these take a while to load
    from numba import config
    from numba.core.codegen import get_host_cpu_features

    name, features = config.CPU_NAME or binding.get_host_cpu_name(), config.CPU_FEATURES
    return f"{platform.machine()} {name} {get_host_cpu_features() if features is None else features}"


@cache
def cache_folder() -> Path:
    """For this processor and these very sources: Numba's own check misses edits to a callee elsewhere."""
    kernels = Path(__file__).resolve().parent
    expressions = kernels.parent / "expressions"
    sources = [
        *kernels.rglob("*.py"),
        *(expressions / f"{name}.py" for name in ("limits", "literals", "operators", "origins", "prices")),
    ]
    digest = hashlib.sha256(f"{kernels} {sys.version} {version('numba')} {_processor()}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return user_cache_path("paretoscope") / digest.hexdigest()[:16]


def completion_mark() -> Path:
    """A file that exists once every kernel has been compiled."""
    return cache_folder() / "complete"
