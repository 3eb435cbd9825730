"""The rows given to `fit`, in a form that hangs on neither their order nor how repeats were written."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from srcore.errors import UserError
from srcore.problem.error_bars import bar_weights
from srcore.problem.groups import hold_out_within
from srcore.tables.recipe import Recipe
from srcore.tables.validation import hold_out

MOST_REPEATS = 10
"""Whole weights that average more than this are taken to be shares, not counts of rows."""
MOST_REPEATED_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Rows:
    x: np.ndarray
    """Inputs by rows."""
    y: np.ndarray
    weights: np.ndarray
    numbers: np.ndarray
    """Where each row stood, counting from 1."""
    sigma: np.ndarray | None

    @classmethod
    def of(
        cls, table: np.ndarray, y: np.ndarray, weights: np.ndarray, sigma: np.ndarray | None = None
    ) -> Self:
        """A weight of 0 drops a row, and a small whole weight repeats it, as scikit-learn defines them."""
        if (endless := np.flatnonzero(~np.isfinite(y))).size:
            raise UserError(f"y must hold finite numbers, but is {y[endless[0]]} at position {endless[0]}.")
        rows = np.flatnonzero(weights)
        most = min(MOST_REPEATS * len(rows), MOST_REPEATED_CELLS / table.shape[1])
        if (weights % 1 == 0).all() and weights.sum() <= most:
            rows, weights = np.repeat(rows, weights[rows].astype(int)), np.ones(len(weights))
        if sigma is not None:
            weights = bar_weights(sigma)
        cells = np.empty((len(rows), table.shape[1] + 2))
        cells[:, :-2], cells[:, -2], cells[:, -1] = table[rows], y[rows], weights[rows]
        # Any fixed order will do, and that of the bytes is far quicker than one by column after column.
        order = np.argsort(cells.view(f"V{cells.strides[0]}").ravel(), kind="stable")
        rows = rows[order]
        x = np.ascontiguousarray(cells[order, :-2].T)
        return cls(x, y[rows], weights[rows], rows + 1, None if sigma is None else sigma[rows])

    def split(
        self, share: float | None, seed: int, stratified: bool, per: str | None = None
    ) -> tuple[np.ndarray, list[str]]:
        """A mask of the validation rows, and notes. Rows with the same inputs stay together."""
        if len(self.y) < 2:
            raise UserError("A search needs two rows, and there is only 1 sample.")
        if per:
            return hold_out_within(self.x[:-1], self.x[-1], None, Recipe(validation=share, per=per), seed)
        return hold_out(self.x, None, Recipe(validation=share), seed, self.y if stratified else None)
