"""Test log loss on the tables in DATA/classify, beside gplearn's and a logistic regression's.

python -m benchmarks.classes DATA --python ENV/bin/python --seeds 41
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.engines import Peer, save
from benchmarks.problems import Problem
from srcore import ParetoGPClassifier


def split(file: Path, seed: int) -> Problem:
    rows = np.random.default_rng(seed).permutation(np.loadtxt(file, delimiter=",", skiprows=1))
    return Problem(file.stem, *np.split(rows, [len(rows) * 3 // 4]))


def losses(problem: Problem, peer: Peer | None, seconds: float, seed: int) -> list[float]:
    ours = ParetoGPClassifier(seconds=seconds, random_state=seed)
    logistic = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    probabilities = [
        model.fit(problem.train[:, :-1], problem.train[:, -1]).predict_proba(problem.test[:, :-1])
        for model in (ours, logistic)
    ]
    if peer:
        with tempfile.TemporaryDirectory() as folder:
            file, test = save(problem.train, Path(folder, "train.csv")), problem.test[:, :-1].tolist()
            probabilities.append(peer.ask("classify", file, test=test, seed=seed)["probabilities"])
    return [log_loss(problem.test[:, -1], each) for each in probabilities]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--python", help="gplearn's Python; without it, gplearn is left out")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    options = parser.parse_args()
    peer = Peer("gplearn", options.python) if options.python else None
    print("| Table | Seed | paretoscope | Logistic regression |" + " gplearn |" * bool(peer))
    for file in sorted((options.data / "classify").glob("*.csv")):
        found = [losses(split(file, seed), peer, options.seconds, seed) for seed in options.seeds]
        for seed, row in zip([*options.seeds, "mean"], [*found, np.mean(found, axis=0)], strict=True):
            print(f"| {file.stem} | {seed} |", *(f"{loss:.4f} |" for loss in row), flush=True)


if __name__ == "__main__":
    main()
