"""How the guesses change over time, worked out from their counts."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from srcore.store import gauges
from srcore.store.bins import FAILED, ErrorBins
from srcore.store.counts import Counts
from srcore.store.gauges import Gauge
from srcore.store.timeline import Layer, Timeline

MOST_STEPS = 160


@dataclass(frozen=True, eq=False)
class Trend:
    """A number for each step of time, which is NaN where there were no guesses."""

    mean: np.ndarray
    spread: np.ndarray
    """The standard deviation."""
    least: np.ndarray
    most: np.ndarray


@dataclass(frozen=True, eq=False)
class Trends:
    edges: np.ndarray
    """Of the steps of time."""
    log_error: Trend
    """Without the guesses that failed."""
    size: Trend
    height: Trend
    variety: Trend
    log_mutation_rate: Trend


def read(timeline: Timeline, bins: ErrorBins, start: float, end: float) -> Trends:
    edges, errors = timeline.steps(Layer.ALL, start, end, MOST_STEPS)
    shapes, readings = (
        timeline.steps(layer, start, end, MOST_STEPS)[1] for layer in (Layer.SHAPE, Layer.GAUGE)
    )
    middles = (bins.edges[:-1] + bins.edges[1:]) / 2

    def scored(counts: Counts) -> tuple[np.ndarray, np.ndarray]:
        wanted = counts.bins != FAILED
        return middles[counts.bins[wanted]], counts.table.sum(axis=0)[wanted]

    def reading(gauge: Gauge) -> Trend:
        return _trend(
            (gauges.values(gauge, each.bins), each.table[each.rows == gauge].sum(axis=0)) for each in readings
        )

    return Trends(
        edges,
        _trend(map(scored, errors)),
        _trend((each.rows, each.table.sum(axis=1)) for each in shapes),
        _trend((each.bins, each.table.sum(axis=0)) for each in shapes),
        reading(Gauge.VARIETY),
        reading(Gauge.MUTATION_RATE),
    )


def _trend(steps: Iterable[tuple[np.ndarray, np.ndarray]]) -> Trend:
    return Trend(*np.array([_statistics(*step) for step in steps]).reshape(-1, 4).T)


def _statistics(values: np.ndarray, counts: np.ndarray) -> tuple[float, ...]:
    if not (total := counts.sum()):
        return (np.nan,) * 4
    mean, seen = values @ (counts / total), values[counts > 0]
    return mean, np.sqrt((values - mean) ** 2 @ (counts / total)), seen.min(), seen.max()
