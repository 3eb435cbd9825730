import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def run(search, noisy_file):
    return search(noisy_file, guesses=1000)


def test_output_holds_what_would_be_printed_and_replaces_no_file_unasked(cli, run, noisy_file, tmp_path):
    for command, *arguments in [("predict", run.id, noisy_file), ("export", run.id, "--format=python")]:
        path, printed = tmp_path / command, cli(command, *arguments).out
        result = cli(command, *arguments, "--output", path)
        assert (result.code, result.out) == (0, "") and path.read_bytes() == printed.encode()
        path.write_text("mine")
        assert "--force" in cli(command, *arguments, "--output", path).err and path.read_text() == "mine"
        assert cli(command, *arguments, "--model=m9999", "--output", path, "--force").code == 2
        assert path.read_text() == "mine"
        assert cli(command, *arguments, "--output", path, "--force").code == 0
        assert path.read_bytes() == printed.encode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_one_message(cli, run, noisy_file):
    for arguments in [("predict", run.id, noisy_file), ("export", run.id), ("report", run.id)]:
        result = cli(*arguments, "--output=/dev/full")
        assert result.code == 2 and result.err.endswith("Cannot write /dev/full: No space left on device.\n")
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    for arguments in [("predict", run.id, noisy_file), ("runs", "--json")]:
        with Path("/dev/full").open("wb") as full:
            command = [sys.executable, "-m", "paretoscope", *arguments]
            done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, env=buffered)
        assert done.returncode == 2 and "Traceback" not in done.stderr
        assert done.stderr.endswith("paretoscope: Cannot write the output: No space left on device.\n")
