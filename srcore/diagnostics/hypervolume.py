"""How much the front has gained over time, which says whether a search is worth going on with."""

from dataclasses import dataclass

import numpy as np

STEPS = 120


@dataclass(frozen=True, eq=False)
class Progress:
    times: np.ndarray
    """Evenly spaced. The one in the middle is half way."""
    hypervolumes: np.ndarray
    """The area between the front and its simplest model's error, in decades, for each unit of complexity.

    So it is by how many decades the front lies lower, on average over all complexities.
    """
    least_log_errors: np.ndarray

    @property
    def recent_gain(self) -> float:
        """The share by which the front's errors fell in the later half of the time, on average."""
        return float(1 - 10 ** (self.hypervolumes[STEPS // 2] - self.hypervolumes[-1]))

    @property
    def recent_gain_of_best(self) -> float:
        return float(1 - 10 ** (self.least_log_errors[-1] - self.least_log_errors[STEPS // 2]))


def progress_of(
    times: np.ndarray, complexities: np.ndarray, errors: np.ndarray, span: tuple[float, float], floor: float
) -> Progress:
    """From the time, complexity and error of each model that reached the front. There must be one."""
    moments = np.linspace(*span, STEPS + 1)
    levels, columns = np.unique(complexities, return_inverse=True)
    least = np.full((len(moments), len(levels)), np.inf)
    steps = np.minimum(np.searchsorted(moments, times), STEPS)
    np.minimum.at(least, (steps, columns), np.log10(np.maximum(errors, floor)))
    least = np.minimum.accumulate(np.minimum.accumulate(least, axis=0), axis=1)
    top = least[-1, 0]
    least = np.minimum(least, top)
    widths = np.diff(levels, append=levels[-1] + 1)
    return Progress(moments, (top - least) @ widths / widths.sum(), least[:, -1])
