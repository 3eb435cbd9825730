"""Several runs from one command, and their standings."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from srcore.errors import UserError
from srcore.expressions.printing import short_number
from srcore.library.standings import Entrant, Spread, entrants_of, outcome
from srcore.runs.document import document
from srcore.runs.driving import drive_in_turn
from srcore.store.run import Run

from .output import note, print_json, print_table, safe
from .progress import showing_progress

_POLL_SECONDS = 0.1


def race(runs: Sequence[Run], as_json: bool) -> None:
    note(f"Searching for {runs[0].about.explained}. Ctrl-C stops every run and keeps what they have found.")
    with _following(runs):
        drive_in_turn([run.id for run in runs])
    runs = [run for run in runs if run.folder.exists()]
    if as_json:
        print_json(list(map(document, runs)))
    elif runs:
        _print_standings(runs)


@contextmanager
def _following(runs: Sequence[Run]) -> Iterator[None]:
    """Names each run as its turn comes, and shows its progress."""
    done = threading.Event()

    def follow() -> None:
        for number, run in enumerate(runs, 1):
            with suppress(UserError, OSError):  # it may be deleted meanwhile
                if (state := run.summary().state).live or state.guesses:
                    note(f"Run {number} of {len(runs)}, {run.id}: {run.about.settings.strategy}.")
                with showing_progress(run):
                    while run.summary().state.live and not done.wait(_POLL_SECONDS):
                        pass

    follower = threading.Thread(target=follow, name="race")
    follower.start()
    try:
        yield
    finally:
        done.set()
        follower.join()


def _print_standings(runs: Sequence[Run]) -> None:
    entrants = entrants_of([run.summary() for run in runs])
    entrants.sort(key=lambda entrant: entrant.best_error.median if entrant.best_error else math.inf)
    validated = bool(runs[0].about.validation_rows)
    errors = ["Best training error", *["Validation error"] * validated]
    rows = (_row(entrant, validated) for entrant in entrants)
    print_table(["Strategy", "Runs", *errors, "Complexity", "Guesses"], rows, right=[1])
    print()
    if verdict := outcome(entrants):
        print(safe(verdict))
    print(
        f"Medians, with the least and most in brackets. Errors are {runs[0].about.settings.objective.name}."
    )
    picked = "Validation error and complexity are those" if validated else "Complexity is that"
    print(f"{picked} of each run's recommended model.")
    print(f"To pool their models: paretoscope library {' '.join(run.id for run in runs)}")


def _row(entrant: Entrant, validated: bool) -> list[str]:
    def error(value: float) -> str:
        return short_number(value) if math.isfinite(value) else "fails"

    return [
        entrant.name,
        str(len(entrant.counted)),
        _spread(entrant.best_error, error),
        *[_spread(entrant.validation_error, error)] * validated,
        _spread(entrant.complexity, "{:g}".format),
        _spread(entrant.guesses, "{:,.0f}".format),
    ]


def _spread(spread: Spread | None, word: Callable[[float], str]) -> str:
    if spread is None:
        return "-"
    least, most = word(spread.least), word(spread.most)
    return word(spread.median) + ("" if least == most else f" ({least} to {most})")
