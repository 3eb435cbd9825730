"""Kill searches outright at random moments, and check that each run opens and resumes.

Every sixth kill falls in the start-up.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from srcore.runs import steering
from srcore.runs.document import document
from srcore.runs.driving import drive
from srcore.store import islands
from srcore.store.catalog import list_runs, open_run
from srcore.store.run import Run
from srcore.store.state import Phase, Status

MORE_GUESSES = 3000


@dataclass(frozen=True)
class Kill:
    phase: Phase
    noticed: float
    """Seconds until the run said that it was interrupted."""
    models_lost: float
    """Seconds of searching since the last round was stored."""
    populations_lost: float
    is_sound: bool


def killed(file: Path, workers: int, after: float, in_start_up: bool) -> Kill:
    """`after` counts from when the run is first listed, or else from when it begins to search."""
    command = ["search", str(file), "--seconds", "600", "--workers", str(workers), "--disk-budget", "20"]
    with subprocess.Popen(
        [sys.executable, "-m", "paretoscope", *command], stderr=subprocess.DEVNULL
    ) as search:
        while not ((listed := list_runs()) and (in_start_up or _is_searching(listed[0].id))):
            if search.poll() is not None:
                raise SystemExit(f"The search ended by itself, with code {search.returncode}.")
            time.sleep(0.1)
        run = open_run(listed[0].id)
        round_at, snapshot_at = _watch(run, time.monotonic() + after)
        search.kill()
        killed_at = time.monotonic()
    while run.summary().state.status != Status.INTERRUPTED:
        time.sleep(0.1)
    noticed, phase = time.monotonic() - killed_at, run.summary().state.phase
    return Kill(phase, noticed, killed_at - round_at, killed_at - snapshot_at, _resumes(run))


def _is_searching(id: str) -> bool:
    return open_run(id).summary().state.phase == Phase.SEARCHING


def _watch(run: Run, until: float) -> tuple[float, float]:
    """When a round, and when a snapshot, was last seen to be stored."""
    rounds, snapshots = 0, islands.read(run.results)
    round_at = snapshot_at = time.monotonic()
    while (now := time.monotonic()) < until:
        state, latest = run.summary().state, islands.read(run.results)
        is_starting = state.phase != Phase.SEARCHING
        round_at = now if is_starting or state.rounds != rounds else round_at
        snapshot_at = now if is_starting or latest != snapshots else snapshot_at
        rounds, snapshots = state.rounds, latest
        time.sleep(min(0.1, until - now))
    return round_at, snapshot_at


def _resumes(run: Run) -> bool:
    before, front = document(run), run.summary().front
    steering.resume(run, None, {"guesses": MORE_GUESSES})
    drive(run.id)
    after, newer = document(run), run.summary().front
    return (
        before["guesses"] == before["guesses_plotted"]
        and after["guesses"] == after["guesses_plotted"] == before["guesses"] + MORE_GUESSES
        and all(
            any(new.complexity <= old.complexity and new.train_error <= old.train_error for new in newer)
            for old in front
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--kills", type=int, default=30)
    parser.add_argument("--within", type=float, default=6, help="the latest moment of a kill, in seconds")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    moments, kills = random.Random(0), []
    for number in range(options.kills):
        with tempfile.TemporaryDirectory() as home:
            os.environ["PARETOSCOPE_HOME"] = home
            in_start_up = number % 6 == 0
            after = moments.uniform(0, 1 if in_start_up else options.within)
            kills.append(killed(options.file, options.workers, after, in_start_up))
            print(kills[-1], flush=True)
    sound = sum(kill.is_sound for kill in kills)
    searching = sum(kill.phase == Phase.SEARCHING for kill in kills)
    print(f"{sound} of {len(kills)} opened and resumed; {searching} were searching")
    for name in ("noticed", "models_lost", "populations_lost"):
        print(f"{name}: at most {max(getattr(kill, name) for kill in kills):.1f} s")


if __name__ == "__main__":
    main()
