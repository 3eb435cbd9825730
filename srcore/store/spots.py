"""Where guesses lie in the plots, and which is nearest to a click."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from srcore.store.models import Arrival
from srcore.store.samples import guess_id


@dataclass(frozen=True)
class Spot:
    """Where a guess with a formula lies in the plots."""

    id: str
    time: float
    complexity: int
    log_error: float
    exact: bool = True
    """If not, the error is an estimate from a sample of the rows."""

    @classmethod
    def of_sample(cls, sample: np.void) -> "Spot":
        return cls(
            guess_id(sample),
            float(sample["time"]),
            int(sample["complexity"]),
            float(sample["log_error"]),
            False,
        )


def nearest(
    arrivals: Sequence[Arrival],
    samples: np.ndarray,
    axis: str,
    click: tuple[float, float],
    spans: tuple[float, float],
    floor: float,
) -> Spot | None:
    """The axis is `time` or `complexity`. Lower logarithms of errors are drawn at the floor."""
    spots = [
        Spot(each.id, each.time, each.complexity, math.log10(each.train_error or math.ulp(0)))
        for each in arrivals
    ]
    samples = samples[~np.isnan(samples["log_error"])]
    if not spots and not len(samples):
        return None
    xs = np.concatenate([[getattr(spot, axis) for spot in spots], samples[axis]])
    ys = np.maximum(np.concatenate([[spot.log_error for spot in spots], samples["log_error"]]), floor)
    best = int(np.hypot((xs - click[0]) / (spans[0] or 1), (ys - click[1]) / (spans[1] or 1)).argmin())
    spot = spots[best] if best < len(spots) else Spot.of_sample(samples[best - len(spots)])
    return replace(spot, log_error=float(ys[best]))
