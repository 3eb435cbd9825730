"""Least squares in which some parameters are each group's own. They are eliminated group by group."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from srcore.expressions.tree import GroupParameter
from srcore.fitting.template import Template

_FLAT = 1e-13


@dataclass(frozen=True, eq=False)
class Blocks:
    own: np.ndarray
    """True for each of a template's parameters that has a value for each group."""
    group_of_row: np.ndarray
    count: int

    @classmethod
    def of(cls, template: Template, x: np.ndarray) -> Self | None:
        own = [isinstance(each, GroupParameter) for each in template.parameters]
        for each in template.parameters:
            if isinstance(each, GroupParameter):
                groups = x[each.column].astype(np.intp)
                return cls(np.array(own), groups, max(len(each.values), groups.max(initial=0) + 1))
        return None

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group_of_row, values, self.count)

    def products(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Groups, by the lines of the first, by those of the second."""
        sums = [self.sums(one * other) for one in first for other in second]
        return np.reshape(sums, (len(first), len(second), self.count)).transpose(2, 0, 1)

    def eliminated(
        self, own: np.ndarray, others: np.ndarray, damping: np.ndarray | None = None
    ) -> "Elimination":
        """The regression of some lines on the `own` lines of a Jacobian, in each group alone."""
        scales = np.abs(own).max(axis=1, initial=0)[:, None] + 1e-300
        gram = self.products(own / scales, own / scales)
        lengths = np.sqrt(np.diagonal(gram, axis1=1, axis2=2))[:, :, None]
        factors = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-100)
        gram = gram * factors * factors.mT + (
            0 if damping is None else damping[:, :, None] * np.eye(len(own))
        )
        strengths, directions = np.linalg.eigh(gram)
        is_held = strengths > _FLAT
        root = factors / scales * directions * (is_held / np.sqrt(strengths.clip(min=_FLAT)))[:, None, :]
        slopes = root @ (root.mT @ self.products(own, others))
        is_loose = (np.abs(directions) * ~is_held[:, None, :]).max(axis=2, initial=0) > 1e-6
        return Elimination(self, own, others, root, slopes, is_loose, int(is_held.sum()))


@dataclass(frozen=True, eq=False)
class Elimination:
    blocks: Blocks
    own: np.ndarray
    others: np.ndarray
    root: np.ndarray
    """For each group, `root @ root.T` is the inverse of its normal equations."""
    slopes: np.ndarray
    """Groups, by own parameters, by the other lines."""
    is_loose: np.ndarray
    """Groups by own parameters: true where the group's rows do not determine it."""
    rank: int

    def left(self) -> np.ndarray:
        """What the own parameters cannot explain of the other lines."""
        left = self.others.copy()
        for line, slopes in zip(self.own, self.slopes.transpose(1, 2, 0), strict=True):
            left -= line * slopes[:, self.blocks.group_of_row]
        sizes = [np.abs(each).max(axis=1, initial=0) for each in (left, self.others)]
        return left * (sizes[0] > 1e-7 * sizes[1])[:, None]

    def leverages(self) -> np.ndarray:
        """The share of each row that its group's own parameters follow."""
        return (np.einsum("or,rod->rd", self.own, self.root[self.blocks.group_of_row]) ** 2).sum(axis=1)
