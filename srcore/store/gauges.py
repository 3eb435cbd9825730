"""Readings of a batch as a whole. They are kept as counts of guesses, so that they add up over time."""

import math
from enum import IntEnum

import numpy as np

from srcore.search.rounds import Batch
from srcore.store.counts import Counts

SAMPLE = 500
"""Variety is read on so many successive guesses, since a longer stretch repeats itself more."""
_FEWEST = 100
_DECIMALS = 5
_VARIETY_BINS = 1000
_BINS_PER_HALVING = 64
_MOST_HALVINGS = 64


class Gauge(IntEnum):
    """The rows of the layer."""

    VARIETY = 0
    """The share of distinct errors. Formulas that predict the same values have the same error."""
    MUTATION_RATE = 1


def readings(batch: Batch) -> Counts:
    """A count of one for each gauge that the batch has a reading of."""
    bins = {}
    errors = batch.guesses["log_error"][-4 * SAMPLE :]
    errors = errors[~np.isnan(errors)][-SAMPLE:].astype(float)
    if len(errors) >= _FEWEST:
        bins[Gauge.VARIETY] = round(_VARIETY_BINS * len(np.unique(errors.round(_DECIMALS))) / len(errors))
    if batch.mutation_rate:
        halvings = min(-math.log2(batch.mutation_rate), _MOST_HALVINGS)
        bins[Gauge.MUTATION_RATE] = round(_BINS_PER_HALVING * halvings)
    one = np.ones((1, 1), np.int64)
    return Counts.sum(Counts(np.array([int(gauge)]), np.array([bin]), one) for gauge, bin in bins.items())


def values(gauge: Gauge, bins: np.ndarray) -> np.ndarray:
    """What bins stand for: a share, or the logarithm of a rate."""
    return bins / _VARIETY_BINS if gauge == Gauge.VARIETY else bins * (-math.log10(2) / _BINS_PER_HALVING)
