"""Which of a formula's constants the data pin down."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from srcore.fitting.template import Template
from srcore.fitting.uncertainty import uncertainty
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings

LOOSE = 0.5
"""A margin of this share of the value leaves its first digit open."""
TIED = 0.99
"""The correlation beyond which the data fix a combination of two constants far better than either."""


class Doubt(Enum):
    REDUNDANT = auto()
    UNKNOWN = auto()
    MAY_BE_ZERO = auto()
    LOOSE = auto()
    OWN = auto()
    """It differs between groups, and the value is their median."""


@dataclass(frozen=True)
class Estimate:
    value: float
    stderr: float
    margin: float
    """Half the width of the 95% interval."""
    doubt: Doubt | None
    partner: int | None
    """The constant to which it is tied most closely, if any."""


def estimates(
    template: Template, dataset: Dataset, settings: Settings, balanced: bool = False
) -> list[Estimate]:
    found = uncertainty(template, dataset, settings, balanced)
    with np.errstate(all="ignore"):
        directions = np.nan_to_num(found.root / found.stderr[:, None])
        margins = found.margins()
    ties = np.abs(directions @ directions.T)
    np.fill_diagonal(ties, 0)
    return [
        Estimate(
            value,
            stderr,
            margin,
            Doubt.OWN if name in found.by_group else _doubt(value, stderr, margin),
            int(row.argmax()) if row.max() > TIED else None,
        )
        for name, value, stderr, margin, row in zip(
            template.names, found.values.tolist(), found.stderr.tolist(), margins.tolist(), ties, strict=True
        )
    ]


def _doubt(value: float, stderr: float, margin: float) -> Doubt | None:
    if np.isinf(stderr):
        return Doubt.REDUNDANT
    if np.isnan(margin):
        return Doubt.UNKNOWN
    if margin > abs(value):
        return Doubt.MAY_BE_ZERO
    return Doubt.LOOSE if margin > LOOSE * abs(value) else None
