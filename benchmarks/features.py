"""Test R² of a linear regression on the measured tables: on the inputs, the transformer's features, and both.

python -m benchmarks.features DATA --seed 41
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.problems import Problem, problems
from srcore import ParetoGPTransformer


def scores(problem: Problem, transformer: ParetoGPTransformer) -> list[float]:
    inputs = [rows[:, :-1] for rows in (problem.train, problem.test)]
    features = [transformer.transform(each) for each in inputs]
    both = [np.hstack(pair) for pair in zip(inputs, features, strict=True)]
    line = make_pipeline(StandardScaler(), LinearRegression())
    return [
        line.fit(train, problem.train[:, -1]).score(test, problem.test[:, -1])
        for train, test in (inputs, features, both)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Table | Inputs | Features | Both |\n| --- | --- | --- | --- |")
    results = []
    for problem in problems("tables", options.data, options.seed):
        transformer = ParetoGPTransformer(seconds=options.seconds, random_state=options.seed)
        results.append(scores(problem, transformer.fit(problem.train[:, :-1], problem.train[:, -1])))
        print(f"| {problem.name} |", *(f"{score:.4f} |" for score in results[-1]), flush=True)
    table = np.array(results)
    print("| Mean |", *(f"{score:.4f} |" for score in table.mean(axis=0)))
    print(
        "| Improved | |",
        *(f"{count} of {len(table)} |" for count in (table[:, 1:] > table[:, :1]).sum(axis=0)),
    )


if __name__ == "__main__":
    main()
