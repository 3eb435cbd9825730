"""Find formulas in a table of data, watch the search, and choose among its results."""

import argparse
import difflib
import gc
import importlib
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NoReturn

from srcore.errors import UserError

from .commands.output import flushed_output, note
from .commands.usage import COMMANDS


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
    is_the_program = arguments is None
    try:
        with flushed_output():
            with _loading() if is_the_program else nullcontext():
                options = _parse(list(sys.argv[1:] if arguments is None else arguments))
                # Arrow loads pandas if it can, which takes longer than reading most files. The dashboard
                # and Dask do use it.
                if is_the_program and options.command != "serve" and not getattr(options, "scheduler", None):
                    sys.meta_path.insert(0, _WithoutPandas())
                command = importlib.import_module(f".commands.{options.command}", __package__)
            command.main(options)
    except UserError as problem:
        note(f"paretoscope: {problem}")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        if is_the_program:
            gc.freeze()  # or Python would search all its modules for garbage as it exits
    return 0


@contextmanager
def _loading() -> Iterator[None]:
    """Modules are many objects and no garbage, so the collector need not look at them, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _WithoutPandas:
    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("The commands do without pandas.", name=name)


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
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, add_options in COMMANDS.items():
        text = add_options.__doc__ or ""
        command = commands.add_parser(
            name, help=text.partition("\n")[0], description=text, allow_abbrev=False
        )
        if name == arguments[0]:
            add_options(command)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        commands.choices[options.command].error(f"unrecognised arguments: {' '.join(unknown)}")
    return options


def _refuse_unknown_command(word: str) -> None:
    if word.isalpha() and len(word) < 100 and not Path(word).exists():
        close = difflib.get_close_matches(word, COMMANDS, 1)
        hint = f"Did you mean '{close[0]}'?" if close else f"The commands are {', '.join(COMMANDS)}."
        raise UserError(f"There is no command or file called {word!r}. {hint}")
