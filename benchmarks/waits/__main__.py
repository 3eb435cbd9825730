"""Time every feature through the command line, Python and the page, and print the worst gap first.

    pip install --target OLD paretoscope-0.3.1-py3-none-any.whl
    python -m benchmarks.waits --beside OLD
    python -m benchmarks.waits search "page: Start" --size small --without "first start"

The page needs the `test` extra, Chromium and chromedriver. A search makes 1,000 guesses on one core, so it
shows what surrounds the guesses. A short wait is the median of several.
"""

import argparse
import math
import sys
import tempfile
import traceback
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.waits import commands, estimators, page
from benchmarks.waits.bench import Bench, Refused, Wait
from benchmarks.waits.tables import SIZES, Tables

WAITS = (*commands.WAITS, *estimators.WAITS, *page.WAITS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "names", nargs="*", default=[""], help="only the waits with one of these in their name"
    )
    parser.add_argument("--without", nargs="+", default=[], metavar="NAME", help="likewise, to leave out")
    parser.add_argument("--beside", type=Path, help="a folder with another release's packages, or its Python")
    parser.add_argument("--size", choices=SIZES)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen = [each for each in WAITS if _named(each, options.names) and not _named(each, options.without)]
    if not chosen:
        parser.error(f"the waits are: {'; '.join(wait.name for wait in WAITS)}")
    if options.beside and not (
        options.beside.is_file() or (options.beside / "paretoscope" / "assets").is_dir()
    ):
        parser.error(f"{options.beside} is no Python, and lacks the package paretoscope with its assets")
    times: dict[tuple[str, str], list[float | None]] = {}
    for size in [options.size] if options.size else SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            tables = Tables(Path(scratch), SIZES[size], options.seed)
            for other in (None, options.beside.absolute()) if options.beside else (None,):
                with closing(Bench(tables, other)) as bench:
                    for wait in (each for each in chosen if each.has_sizes or size == "small"):
                        row = wait.name, size * wait.has_sizes
                        times.setdefault(row, [None, None])[bool(other)] = seconds = _measured(wait, bench)
                        print(other or "this one", *row, _cell(seconds), sep=", ", file=sys.stderr)
    _print(times)


def _named(wait: Wait, names: list[str]) -> bool:
    return any(name.casefold() in wait.name.casefold() for name in names)


def _measured(wait: Wait, bench: Bench) -> float | None:
    """None where the other release lacks the feature. A failure is NaN, and the other waits go on."""
    try:
        return wait.measure(bench)
    except Exception as problem:
        if isinstance(problem, Refused) and bench.other:
            return None
        traceback.print_exc()
        return math.nan


def _print(times: dict[tuple[str, str], list[float | None]]) -> None:
    rows = [(*row, own, other, other and own / other) for row, (own, other) in times.items()]
    print("| Wait | Input | Seconds | Beside | Ratio |\n| --- | --- | --: | --: | --: |")
    for name, size, *figures in sorted(
        rows, key=lambda row: np.nan_to_num([row[4] or 0, row[2]], nan=math.inf).tolist(), reverse=True
    ):
        print(f"| {' | '.join([name, size, *map(_cell, figures)])} |")


def _cell(figure: float | None) -> str:
    if figure is None:
        return "–"
    return "failed" if math.isnan(figure) else f"{figure:.{2 if figure >= 0.1 else 3}f}"


if __name__ == "__main__":
    main()
