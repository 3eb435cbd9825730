"""The fixed bins in which errors and complexities are counted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

_PER_OCTAVE = 256
_NEAREST = 2.0**-3
_SIDE = 10 * _PER_OCTAVE

FAILED = 2 * _SIDE
"""The bin of failed guesses, after all bins of errors."""


@dataclass(frozen=True)
class ErrorBins:
    """Bins of log error that widen with their distance from the error of a constant.

    A plot spans from about that error down to the best one, so it crosses some hundreds of bins
    whether the best is half as large or 1e-12 times. Bins never change, so counts always add up.
    """

    anchor: float
    floor: float
    """Lower log errors are rounding noise, and are drawn here."""

    def of(self, log_errors: np.ndarray) -> np.ndarray:
        offset = np.maximum(log_errors, np.float32(self.floor))
        offset -= np.float32(self.anchor)
        # The exponent and leading mantissa bits of a float are its place on such a scale.
        steps = (np.abs(offset) + np.float32(_NEAREST)).view(np.int32) >> 15
        steps -= np.float32(_NEAREST).view(np.int32) >> 15
        np.minimum(steps, _SIDE - 1, out=steps)
        steps ^= offset.view(np.int32) >> 31  # below the anchor, step k becomes -1 - k
        steps += _SIDE
        steps[np.isnan(offset)] = FAILED
        return steps

    @cached_property
    def edges(self) -> np.ndarray:
        octave, step = np.divmod(np.arange(_SIDE + 1), _PER_OCTAVE)
        distances = _NEAREST * (2.0**octave * (1 + step / _PER_OCTAVE) - 1)
        return self.anchor + np.concatenate([-distances[:0:-1], distances])


COMPLEXITY_EDGES = np.concatenate(
    [
        np.arange(128),
        *(np.arange(2**power, 2 ** (power + 1), 2 ** (power - 5)) for power in range(7, 16)),
        [2**16],
    ]
)
"""A bin for each complexity below 128, then 32 for each doubling."""

_COMPLEXITY_BINS = np.repeat(np.arange(len(COMPLEXITY_EDGES) - 1, dtype=np.int32), np.diff(COMPLEXITY_EDGES))


def complexity_bins(complexities: np.ndarray) -> np.ndarray:
    return _COMPLEXITY_BINS.take(complexities)
