"""Where compiled code is kept: a file for each kernel, in a folder for this processor and these sources."""

import hashlib
import os
import platform
import shutil
import stat
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from llvmlite import binding
from platformdirs import user_cache_path

from srcore.problem.losses import Penalty

PROCESSOR_VARIABLES = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")
"""Of Numba's settings, these alone are heeded."""
_KEPT_SECONDS = 30 * 24 * 3600
_DIGITS = 16


@cache
def key() -> str:
    kernels, numba = Path(__file__).resolve().parents[1], find_spec("numba")
    assert numba and numba.origin
    shared = ("limits", "literals", "operators", "origins", "prices")
    sources = [
        *sorted(kernels.rglob("*.py")),
        *(kernels.with_name("expressions") / f"{name}.py" for name in shared),
        Path(numba.origin).with_name("_version.py"),
    ]
    # Machines that share a home folder may differ in their processors.
    processor = [platform.machine(), binding.get_host_cpu_name(), *map(os.getenv, PROCESSOR_VARIABLES)]
    with suppress(RuntimeError):  # some systems do not tell
        processor.append(binding.get_host_cpu_features().flatten())
    digest = hashlib.sha256(repr([sys.version, binding.llvm_version_info, processor, *Penalty]).encode())
    for source in sources:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:_DIGITS]


@cache
def folder() -> Path:
    """In the user's cache. If that cannot be written, a copy of it among the temporary files."""
    usual = user_cache_path("paretoscope") / key()
    if _take_up(usual):
        return usual
    with suppress(OSError):
        if _take_up(spare := _private_folder() / key()):
            for file in usual.glob("*.o"):
                if not (spare / file.name).exists():
                    _replace(spare / file.name, file.read_bytes())
            return spare
    return usual


def _take_up(place: Path) -> bool:
    """Whether it can be written. Its time then says when it was last used."""
    with suppress(OSError):
        place.mkdir(parents=True, exist_ok=True)
        os.utime(place)
        return os.access(place, os.W_OK)
    return False


def _private_folder() -> Path:
    """What it holds is run, so nobody else may have made it or be able to write to it."""
    user = os.getuid() if hasattr(os, "getuid") else 0  # on Windows each user has a temporary folder
    path = Path(tempfile.gettempdir(), f"paretoscope-{user}")
    with suppress(OSError):
        path.mkdir(0o700, exist_ok=True)
        found = path.lstat()
        if os.name == "nt" or (found.st_uid, found.st_mode) == (user, stat.S_IFDIR | 0o700):
            return path
    return Path(tempfile.mkdtemp(prefix="paretoscope-"))


def read(name: str) -> bytes | None:
    """A kernel's object code. None if it is missing or damaged, as it may be after a power cut."""
    with suppress(OSError):
        stored = (folder() / f"{name}.o").read_bytes()
        if stored[:-4] and stored[-4:] == _checksum(stored[:-4]):
            return stored[:-4]
    return None


def write(place: Path, name: str, code: bytes) -> None:
    _replace(place / f"{name}.o", code + _checksum(code))


def _checksum(code: bytes) -> bytes:
    return zlib.crc32(code).to_bytes(4)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.urandom(4).hex()}.part")
    draft.write_bytes(content)
    draft.replace(path)


def delete_unused() -> None:
    """Other versions' folders, a month after they were last used."""
    for other in folder().parent.glob("[0-9a-f]" * _DIGITS):
        with suppress(OSError):
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(other)
