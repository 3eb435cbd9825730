import subprocess
import sys

import pytest
from paretoscope.cli import COMMANDS, main

from srcore.store.catalog import list_runs


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serach FILE", "Did you mean 'search'"),
        ("search", "FILE"),
        ("search absent.csv", "absent.csv"),
        ("search FILE --target z", "'z'"),
        ("search FILE --seconds soon", "'soon' is not a number"),
        ("search FILE --seconds nan", "Seconds must be"),
        ("search FILE --guesses 1.5", "whole number"),
        ("search FILE --guesses inf", "whole number"),
        ("search FILE --guesses 1e999999999", "whole number"),
        ("search FILE --workers 0", "Workers must be"),
        ("search FILE --operators add,erf", "'erf'"),
        ("search FILE --loss cubic", "squared"),
        ("search FILE --costs sin=many", "'sin'"),
        ("search FILE --colour", "--colour"),
        ("--port many", "--port"),
        ("show calm-heron", "'paretoscope runs'"),
        ("stop calm-heron --json", "no run called"),
        ("delete ..", "no run called"),
        ("predict calm-heron FILE", "no run called"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(line, cause, noisy_file, capsys):
    assert main([str(noisy_file) if word == "FILE" else word for word in line.split()]) == 2
    out, err = capsys.readouterr()
    assert out == "" and cause in err and err.count("\n") == 1
    assert list_runs() == []


def test_the_help_lists_every_command(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    text = capsys.readouterr().out
    assert all(f"\n    {command}" in text for command in COMMANDS)


def test_only_searching_loads_the_kernels_and_only_serving_loads_dash():
    program = f"""
import importlib, sys
for name in {set(COMMANDS) - {"serve"}}:
    importlib.import_module("paretoscope.commands." + name)
print(sorted({{"dash", "llvmlite"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_help_loads_nothing_slow_and_reading_a_file_no_pandas(noisy_file):
    program = """
import contextlib, io, sys
from paretoscope.cli import COMMANDS, main

def loaded(*arguments):
    sys.argv[1:] = arguments
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
        assert main() == 0
    return {"numpy", "scipy", "pyarrow", "pandas", "sympy", "dash", "sqlite3"} & set(sys.modules)

file = sys.argv[1]
assert not loaded("--help")
assert set().union(*(loaded(name, "--help") for name in COMMANDS)) == {"numpy"}
assert loaded("inspect", file) == {"numpy", "pyarrow"}
"""
    subprocess.run([sys.executable, "-c", program, noisy_file], check=True)
