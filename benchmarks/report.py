"""Sum up a race's results as a Markdown table: `python -m benchmarks.report RESULTS...`"""

import sys
from collections import Counter
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

from benchmarks.race import results_in

GROUP = itemgetter("suite", "engine", "seconds", "seed")
CONTEST = itemgetter("suite", "seconds", "seed", "problem")


def summary(results: list[dict[str, Any]]) -> str:
    def column(name: str) -> list[float]:
        return [result[name] for result in results]

    if "recovered" in results[0]:
        return (
            f"{sum(column('recovered'))} of {len(results)} recovered, {sum(column('on_front'))} on the front"
        )
    line = f"mean R² {mean(column('r2')):.3f} at median size {median(column('size')):g}"
    if all("r2_small" in result for result in results):
        line += f", {mean(column('r2_small')):.3f} within size 20"
    if all("wave" in result for result in results):
        ratios = column("over_linear")
        line += (
            f", error {geometric_mean(min(max(each, 0.1), 10) for each in ratios):.2f} of a linear fit's, "
            f"{sum(each > 3 for each in ratios)} blow-ups, {sum(column('wave'))} waves, "
            f"{len(results) - sum(column('scaled'))} without a scale"
        )
    if all("r2_accurate" in result for result in results):
        near = sum(1 / 1.5 <= each <= 1.5 for each in column("over_expected"))
        line += f", {mean(column('r2_accurate')):.3f} for the most accurate, {near} errors as expected"
    if all("hypervolume" in result for result in results):
        line += f", hypervolume {mean(column('hypervolume')):.3f}"
    line += f", {sum(each <= 0 for each in column('r2'))} that score 0"
    return f"{line}, on {len(results)} tables"


def main(files: list[str]) -> None:
    results = sorted((result for file in files for result in results_in(Path(file))), key=GROUP)
    print("| Suite | Engine | Seconds | Seed | Result | Guesses a second |\n" + "| --- " * 6 + "|")
    for (suite, engine, seconds, seed), group in groupby(results, GROUP):
        own = list(group)
        rates = [result["guesses"] / result["took"] for result in own if "guesses" in result]
        rate = f"{geometric_mean(rates):,.0f}" if rates else ""
        print(f"| {suite} | {engine} | {seconds:g} | {seed} | {summary(own)} | {rate} |")
    volumes = sorted((result for result in results if "hypervolume" in result), key=CONTEST)
    contests = [[*group] for _, group in groupby(volumes, CONTEST)]
    winners = [GROUP(max(each, key=itemgetter("hypervolume"))) for each in contests if len(each) > 1]
    for (suite, engine, seconds, seed), wins in sorted(Counter(winners).items()):
        print(f"\n{engine} has the largest hypervolume on {wins} of {suite} ({seconds:g} s, seed {seed}).")


if __name__ == "__main__":
    main(sys.argv[1:])
