"""Plot the quick set's recovered laws against seconds: `python -m benchmarks.recovery_plot IMAGE RESULTS...`

Needs Matplotlib.
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.race import results_in

LAWS = 30


def main(image: str, *files: str) -> None:
    recovered: dict[str, dict[float, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for result in (result for file in files for result in results_in(Path(file))):
        if result["suite"] == "quick":
            recovered[result["engine"]][result["seconds"]].append(result["recovered"])
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Seconds on one core", ylabel=f"Laws recovered, of {LAWS}")
    for (engine, by_time), marker in zip(recovered.items(), "osD", strict=False):
        times = sorted(by_time)
        axes.plot(times, [LAWS * mean(by_time[time]) for time in times], marker=marker, label=engine)
    ticks = sorted({time for by_time in recovered.values() for time in by_time})
    axes.set_xticks(ticks, [f"{time:g}" for time in ticks])
    axes.set_ylim(0, LAWS + 1)
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(image, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
