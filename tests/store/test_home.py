"""Windows and network file systems are not at hand, so these test the causes of their failures."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs.creation import create
from srcore.runs.driving import drive
from srcore.store.catalog import delete_run, list_runs, open_run
from srcore.store.packing import pack, unpack
from srcore.store.run import Run
from srcore.store.shrinking import shrink
from srcore.tables.reading import read_table
from srcore.tables.recipe import Recipe


def open_within(path):
    return [each.path for each in psutil.Process().open_files() if Path(each.path).is_relative_to(path)]


@pytest.fixture
def moves(monkeypatch):
    """For each rename or removal, the files that were open in what it touched."""
    found = []

    def watching(act):
        def watched(path, *more, dir_fd=None):
            whole = Path(f"/proc/self/fd/{dir_fd}").readlink() / path if dir_fd else Path(path)
            found.append(open_within(whole))
            return act(path, *more, **({"dir_fd": dir_fd} if dir_fd else {}))

        return watched

    for name in "rename", "replace", "unlink", "rmdir":
        monkeypatch.setattr(os, name, watching(getattr(os, name)))
    return found


@pytest.fixture
def run(noisy_file):
    made = create(read_table(noisy_file), Recipe(), Settings(guesses=2000, workers=1), "noisy.csv")
    drive(made.id)
    return made


def test_nothing_is_open_in_what_is_renamed_or_removed(run, moves, tmp_path):
    file, other = tmp_path / "packed", Run(run.folder)
    with ThreadPoolExecutor(2) as threads:
        for each in run, other:
            each.summary()
            threads.submit(each.summary).result()
        pack(run, file)
        shrink(run)
        unpack(file).summary()
        file.write_bytes(file.read_bytes()[:-1])
        with pytest.raises(UserError, match="damaged"):
            unpack(file)
        assert open_within(run.folder)
        for listed in list_runs():
            delete_run(listed.id)
    assert moves and not any(moves)


def test_a_run_is_deleted_while_other_threads_read_it(run, moves):
    done, reading = threading.Event(), threading.Barrier(3)
    assert run.dataset

    def read():
        reading.wait()
        while not done.is_set():
            with suppress(UserError):
                run.summary()

    with ThreadPoolExecutor(2) as threads:
        readers = [threads.submit(read) for _ in range(2)]
        try:
            reading.wait()
            delete_run(run.id)
        finally:
            done.set()
    assert [each.exception() for each in readers] == [None, None]
    assert moves and not any(moves) and list_runs() == []


def test_a_search_that_has_ended_has_nothing_open(run):
    assert open_within(run.folder) == []


def test_a_run_that_another_program_has_open_is_named_and_stays_usable(run, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    front = run.summary().front
    monkeypatch.setattr(os, "rename", refuse)
    monkeypatch.setattr("srcore.store.home._PAUSE_SECONDS", 0)
    with pytest.raises(UserError, match="Access is denied.*has it open"):
        delete_run(run.id)
    assert run.summary().front == open_run(run.id).summary().front == front


def test_a_killed_pack_leaves_nothing_under_the_name(run, tmp_path):
    program = (
        "import os, signal; from srcore.store import pack_format; from paretoscope.cli import main\n"
        "def written(records):\n"
        "    yield bytes(100_000)\n"
        "    os.kill(os.getpid(), signal.SIGKILL)\n"
        "pack_format.written = written; main()"
    )
    file = tmp_path / "packed"
    killed = subprocess.run([sys.executable, "-c", program, "pack", run.id, "--output", file])
    assert killed.returncode == -signal.SIGKILL and not file.exists()
    pack(run, file)
    assert unpack(file).summary().front == run.summary().front


def mount(monkeypatch, *mounts):
    listed = [SimpleNamespace(mountpoint=str(place), fstype=kind, opts=opts) for place, kind, opts in mounts]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all=False: listed)


@pytest.mark.parametrize(
    ("kind", "opts"), [("nfs4", "rw"), ("cifs", "rw"), ("fuse.sshfs", "rw"), ("NTFS", "rw,remote")]
)
def test_a_home_on_a_network_is_refused_even_behind_a_link(new_run, home, tmp_path, monkeypatch, kind, opts):
    (share := tmp_path / "share").mkdir()
    home.symlink_to(share)
    mount(monkeypatch, ("/", "ext4", "rw"), (share, "autofs", "rw"), (share, kind, opts))
    for action in new_run, list_runs:
        with pytest.raises(UserError, match="network file system.*Set PARETOSCOPE_HOME"):
            action()
    assert list(share.iterdir()) == []


def test_a_local_disk_within_or_beside_a_network_one_is_taken(new_run, tmp_path, monkeypatch):
    mount(monkeypatch, ("/", "nfs", "rw"), (tmp_path, "ext4", "rw"), (tmp_path / "hom", "nfs", "rw"))
    assert new_run().id == list_runs()[0].id


def test_a_new_home_is_for_its_owner_alone(new_run, home):
    new_run()
    assert [path.stat().st_mode & 0o077 for path in (home, home / "runs")] == [0, 0]
