import gc
import os
import random
import secrets
import shutil
import tempfile
import time

import numpy as np
import pytest
from xdist.scheduler import LoadFileScheduling

from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe

_MEMORY = "/dev/shm"
_IN_THE_BROWSER = ("tests/app/pages/", "tests/app/report/", "tests/app/server/test_guards.py")


class _OneBrowser(LoadFileScheduling):
    """One process takes all these tests, so that the other keeps a core busy while they wait."""

    def _split_scope(self, nodeid):
        return "browser" if nodeid.startswith(_IN_THE_BROWSER) else super()._split_scope(nodeid)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Keeps the tests' files in memory, where no write waits for a disk. Some of them are programs."""
    if config.option.basetemp or not os.access(_MEMORY, os.W_OK):
        return
    if shutil.disk_usage(_MEMORY).free > 4e9 and not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC:
        folder = config.option.basetemp = tempfile.mkdtemp(prefix="pytest-", dir=_MEMORY)
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


def pytest_xdist_make_scheduler(config, log):
    return _OneBrowser(config, log)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(_IN_THE_BROWSER))  # they take longest
    gc.freeze()  # or the collector would walk through every library again and again


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test keeps its runs in a folder of its own."""
    monkeypatch.setenv("PARETOSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def drawn_seeds(monkeypatch):
    """A search that is given no seed draws the same one whenever its test runs."""
    monkeypatch.setattr(secrets, "randbelow", random.Random(0).randrange)


@pytest.fixture(autouse=True)
def short_random_level(monkeypatch):
    """At its usual length, the yardstick takes as many guesses as most searches here."""
    monkeypatch.setattr("srcore.search.random_level.GUESSES", 1000)


@pytest.fixture
def noisy_file(tmp_path):
    """A table that no formula fits exactly, so that a search on it goes on until it is ended."""
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 100))
    path = tmp_path / "noisy.csv"
    np.savetxt(path, np.column_stack([a, b, a * b + noise / 10]), delimiter=",", header="a,b,y", comments="")
    return path


@pytest.fixture
def growing_file(tmp_path):
    """A small table whose noise is 5% of its value, over several decades."""
    x, noise = np.linspace(0, 10, 80), np.random.default_rng(0).normal(1, 0.05, 80)
    path = tmp_path / "growing.csv"
    np.savetxt(path, np.column_stack([x, np.exp(x) * noise]), delimiter=",", header="x,y", comments="")
    return path


@pytest.fixture
def wait_for():
    """Polls until a function returns something true, and returns that. The first search may compile."""

    def wait(condition):
        deadline = time.monotonic() + 300
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.04)
        return result

    return wait


@pytest.fixture
def new_run(noisy_file):
    def make(file=noisy_file, recipe=None, **settings):
        recipe = recipe or Recipe(validation=0.2)
        return create(read_table(file), recipe, Settings(**{"workers": 2} | settings), file.name)

    return make
