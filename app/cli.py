"""Find formulas in a table of data, watch the search, and choose among its results."""

import argparse
import difflib
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from srcore.errors import UserError

from .commands.output import flushed_output, note

COMMANDS = (
    "serve",
    "search",
    "runs",
    "show",
    "symbols",
    "stop",
    "pause",
    "resume",
    "delete",
    "predict",
    "simulate",
    "score",
    "export",
    "report",
    "inspect",
    "fit",
    "library",
    "ensemble",
    "ensembles",
    "pack",
    "unpack",
    "shrink",
)
"""Each is a module in `commands`, with `add_options`, `main`, and its help as its docstring."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Or a value such as -1..1 would be taken for an option.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See '{self.prog} --help'.")


def main(arguments: Sequence[str] | None = None) -> int:
    # Read when NumPy loads. The islands use the cores, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with flushed_output():
            options = _parse(list(sys.argv[1:] if arguments is None else arguments))
            options.main(options)
    except UserError as problem:
        note(f"paretoscope: {problem}")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="paretoscope",
        description=__doc__,
        epilog="With no command, paretoscope serves the dashboard. Runs are kept under PARETOSCOPE_HOME.",
    )
    first = arguments[0] if arguments else "--"
    if first == "--version":
        from importlib.metadata import version  # slow to load, and no command needs it

        print(f"paretoscope {version('paretoscope')}")
        parser.exit()
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if first not in (*COMMANDS, "-h", "--help"):
        _refuse_unknown_command(first)
        arguments = ["serve", *arguments]
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    # Only the chosen command is imported, so that each starts quickly.
    for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
        module = importlib.import_module(f".commands.{name}", __package__)
        summary = (module.__doc__ or "").partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=module.__doc__, allow_abbrev=False)
        command.set_defaults(main=module.main)
        module.add_options(command)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        command.error(f"unrecognised arguments: {' '.join(unknown)}")
    return options


def _refuse_unknown_command(word: str) -> None:
    if word.isalpha() and len(word) < 100 and not Path(word).exists():
        close = difflib.get_close_matches(word, COMMANDS, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"The commands are {', '.join(COMMANDS)}."
        raise UserError(f"There is no command or file called {word!r}. {hint}")
