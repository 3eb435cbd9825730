"""Install all that the tests need, a browser included, and run them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import environment


def install_chromium() -> None:
    """From apt where that needs no password. Anywhere else Selenium fetches Chrome and its driver itself."""
    if shutil.which("chromedriver") or not shutil.which("apt-get") or os.geteuid() != 0:
        return
    print("Installing the packages chromium and chromium-driver for the browser tests.", file=sys.stderr)
    quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for step in (["update"], ["install", "--yes", "--no-install-recommends", "chromium", "chromium-driver"]):
        subprocess.run(["apt-get", "-qq", *step], env=quiet, stdout=subprocess.DEVNULL)


with ThreadPoolExecutor(1) as thread:
    browser = thread.submit(install_chromium)
    # Compiling every module ahead takes a minute, and most are never imported.
    environment.install("test", "--no-compile")
    browser.result()
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("SE_AVOID_STATS", "true")
# Each process has one core, and a library's idle threads would spin on the other's.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.chdir(environment.ROOT)
# Or the tests that come first would wait for their kernels.
subprocess.run([environment.PYTHON, "-m", "srcore.search.compilation"], check=True)
# tests/conftest.py orders the tests, and shares them out.
environment.become("-m", "pytest", "--numprocesses=2", "--no-loadscope-reorder", *sys.argv[1:])
