"""The numbers that a search fits."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Dataset:
    """The usable rows of a table, in file order. Every value is a finite float64."""

    inputs: tuple[str, ...]
    target: str
    x: np.ndarray
    """Inputs by rows, so that one input is contiguous."""
    y: np.ndarray
    weights: np.ndarray
    """Positive; all ones when the user named no weights."""
    held_out: np.ndarray
    """True for validation rows."""
    row_numbers: np.ndarray
    """Where each row stands in the user's file, counting from 1."""
    notes: tuple[str, ...] = ()
    """What the user should know: rows and columns left out, no validation, and the like."""
    sigma: np.ndarray | None = None
    """The standard deviation of each row's target, in its units, if the user gave error bars. Positive."""
    groups: tuple[str, ...] = ()
    """Their labels, if each has parameters of its own. The last input is then each row's place among them."""

    @property
    def formula_inputs(self) -> tuple[str, ...]:
        """Those that a formula can name."""
        return self.inputs[:-1] if self.groups else self.inputs
