"""The groups as kernels take them: rows sorted by group, and samples that hold the first groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from srcore.kernels import layout

_LEAST_GROUPS = {layout.SCREEN: 6, layout.WORKING: 16, layout.WIDE: 64}
_MOST_GROUPS = {layout.SCREEN: layout.SCREEN_GROUPS, layout.WORKING: 48, layout.WIDE: 64}
_AMPLE_ROWS = 12
ROWS_A_GROUP = 100
"""However many groups there are, each is fitted to so many of its rows."""


@dataclass(frozen=True, eq=False)
class Groups:
    count: int
    """In the dataset, where some may have no training rows."""
    order: np.ndarray
    """The numbers of those that have. It is random, but that the small come last."""
    starts: np.ndarray
    """Of their rows, and the end."""
    sampled: int
    """How many are not small. Only those steer the search."""

    @classmethod
    def of(cls, group_of_row: np.ndarray, count: int, seed: int) -> tuple[Self, np.ndarray]:
        """And the rows in their new order."""
        sizes = np.bincount(group_of_row, minlength=count)
        order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes))
        is_small = sizes[order] < min(np.median(sizes[order]) / 2, _AMPLE_ROWS)
        order = order[np.argsort(is_small, kind="stable")]
        places = np.empty(count, dtype=int)
        places[order] = np.arange(len(order))
        groups = cls(count, order, np.r_[0, sizes[order].cumsum()], int(np.count_nonzero(~is_small)))
        return groups, np.argsort(places[group_of_row], kind="stable")

    @property
    def of_rows(self) -> np.ndarray:
        return np.repeat(self.order, np.diff(self.starts))

    def in_order(self, values: np.ndarray) -> np.ndarray:
        """From the kernels' order to the dataset's. A group without training rows gets the median."""
        ordered = np.full(self.count, np.median(values))
        ordered[self.order] = values
        return ordered

    def sample_sizes(self, sample: int, rows: int) -> np.ndarray:
        """How many rows each of the first groups gives to a sample of about so many."""
        sizes = np.diff(self.starts)
        if sample == layout.ALL_ROWS:
            return sizes.clip(max=max(rows // len(sizes), ROWS_A_GROUP))
        wanted = np.clip(
            rows // np.median(sizes[: self.sampled]), _LEAST_GROUPS[sample], _MOST_GROUPS[sample]
        )
        sizes = sizes[: min(int(wanted), self.sampled)]
        return sizes.clip(max=rows // len(sizes))

    def draw(
        self, sizes: np.ndarray, y: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Rows spread evenly over each group's target, and how many rows each stands for."""
        rows, whole = [], np.diff(self.starts)[: len(sizes)]
        for start, size, count in zip(self.starts, whole, sizes, strict=False):
            marks = (np.arange(count) + random.random()) * size / count
            rows.append(start + np.argsort(y[start : start + size], kind="stable")[marks.astype(int)])
        return np.concatenate(rows), np.repeat(whole / sizes, sizes)
