"""The made-up tables that the waits are timed on. Each is written when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Size:
    rows: int
    inputs: int
    times: int
    """The rows of a trajectory."""
    pooled: int
    """The runs of a library. They are on the small table."""
    listed: int
    """The runs in the store."""


SIZES = {"small": Size(1000, 4, 200, 3, 5), "large": Size(100_000, 9, 3000, 20, 300)}
_ROWS_A_GROUP = 100


@dataclass(frozen=True)
class Tables:
    folder: Path
    size: Size
    seed: int

    @cached_property
    def table(self) -> Path:
        return self._saved("table", self._columns(self.size))

    @cached_property
    def small(self) -> Path:
        return self._saved("small", self._columns(SIZES["small"]))

    @cached_property
    def classes(self) -> Path:
        columns = self._columns(self.size)
        return self._saved("classes", columns | {"y": columns["y"] > np.median(columns["y"])})

    @cached_property
    def groups(self) -> Path:
        columns = self._columns(self.size)
        group = np.arange(self.size.rows) // _ROWS_A_GROUP
        return self._saved("groups", {"group": group} | columns | {"y": columns["y"] + np.sin(group)})

    @cached_property
    def series(self) -> Path:
        """A damped oscillation."""
        t = np.linspace(0, 20, self.size.times)
        noise = np.random.default_rng(self.seed).normal(0, 0.005, (2, len(t)))
        u, v = np.exp(-t / 10) * np.array([np.cos(t), np.sin(t)]) + noise
        return self._saved("series", {"t": t, "u": u, "v": v})

    def _columns(self, size: Size) -> dict[str, np.ndarray]:
        random = np.random.default_rng(self.seed)
        a, b, c, d, *_ = x = random.uniform(0.5, 3, (size.inputs, size.rows))
        y = a * np.exp(-b / 2) + np.sin(2 * c) / d + random.normal(0, 0.05, size.rows)
        return dict(zip("abcdpqrsw", x, strict=False)) | {"y": y}

    def _saved(self, name: str, columns: dict[str, np.ndarray]) -> Path:
        file, rows = self.folder / f"{name}.csv", np.column_stack([*columns.values()])
        np.savetxt(file, rows, fmt="%.6g", delimiter=",", header=",".join(columns), comments="")
        return file
