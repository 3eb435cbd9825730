import json
from types import SimpleNamespace

import pytest
from paretoscope.cli import main


@pytest.fixture
def cli(capfd):
    """Runs a command in this process, and returns its exit code and what it printed."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=lambda: json.loads(out))

    return run
