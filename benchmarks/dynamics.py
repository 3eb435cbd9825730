"""Find differential equations from one trajectory each, and count those that also hold from a new start.

python -m benchmarks.dynamics DATA RESULTS odebench own --noise 0 0.05 --seed 7
python -m benchmarks.dynamics DATA RESULTS odebench own --noise 0 0.05 --seed 7 --pysindy ENV/bin/python
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.engines import Peer, paretoscope
from benchmarks.odes import GOOD, Motion, motions, r_squared, trajectory
from benchmarks.race import results_in


def found_for(motion: Motion, rows: np.ndarray, peer: Peer | None, seconds: float, seed: int) -> list[str]:
    states = [f"x{at}" for at in range(len(motion.formulas))]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "series.csv"
        np.savetxt(file, rows, fmt="%.17g", delimiter=",", header=",".join(["t", *states]), comments="")
        if peer:
            systems = dict.fromkeys(map(tuple, peer.ask("search", file)["systems"]))
            return list(
                max(systems, key=lambda each: r_squared(trajectory(each, motion.starts[0]), rows.T[1:]))
            )
        limits = ("--workers", 1, "--seconds", seconds * len(states), "--seed", seed)
        equations = paretoscope(file, "--time", "t", "--rates", ",".join(states), *limits)["equations"]
    is_first_order = list(equations) == states and all(equations.values())
    return list(equations.values()) if is_first_order else ["nan"] * len(states)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path, help="systems that it already holds are skipped")
    parser.add_argument("suites", nargs="+", choices=["odebench", "own"])
    parser.add_argument("--noise", nargs="+", type=float, default=[0, 0.05], help="relative")
    parser.add_argument("--seconds", type=float, default=5, help="for each equation")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="SYSTEM")
    parser.add_argument("--pysindy", metavar="PYTHON", help="race this peer instead")
    options = parser.parse_args()
    peer = Peer("pysindy", options.pysindy) if options.pysindy else None
    for suite in options.suites:
        for noise in options.noise:
            race = {"engine": "PySINDy" if peer else "paretoscope", "suite": suite, "noise": noise}
            race |= {"seconds": options.seconds, "seed": options.seed}
            done = [each for each in results_in(options.results) if race.items() <= each.items()]
            for motion in motions(suite, options.data):
                if motion.name in {each["system"] for each in done} or motion.name not in (
                    options.only or [motion.name]
                ):
                    continue
                rows, began = motion.rows(noise, options.seed), time.monotonic()
                found = found_for(motion, rows, peer, options.seconds, options.seed)
                took = round(time.monotonic() - began, 1)
                done.append(
                    race | {"system": motion.name, "r2": motion.scores(found), "took": took, "found": found}
                )
                with options.results.open("a") as file:
                    print(json.dumps(done[-1]), file=file)
            same, new = (sum(each["r2"][start] > GOOD for each in done) for start in (0, 1))
            print(f"{race['engine']}, {suite}, noise {noise:.0%}: {same} / {new} of {len(done)}")


if __name__ == "__main__":
    main()
