"""Where guesses lie in the plots."""

from dataclasses import dataclass

import numpy as np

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
