"""What each part of a formula is worth, and what it looks like."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from srcore.diagnostics.fit import MOST_ROWS
from srcore.expressions.paths import Path, part_at
from srcore.expressions.tree import Call, Tree, columns_used, evaluate, is_plain_number
from srcore.problem.dataset import Dataset
from srcore.problem.rows import some_rows, subset, training_sample
from srcore.problem.settings import Settings

_NEUTRAL = {"add": 0.0, "sub": 0.0, "mul": 1.0, "div": 1.0}


@dataclass(frozen=True)
class Worth:
    error: float
    """On the training rows, without the part and with no refit."""
    growth: float
    """As a multiple of the formula's own error."""
    share: float
    """From 0 if the error stays, to 1 if it is a constant's or worse. Logarithmic."""


@dataclass(frozen=True, eq=False)
class PartValues:
    rows: Dataset
    values: np.ndarray
    input: int | None
    """The only input in the part, if it has just one."""
    curve: tuple[np.ndarray, np.ndarray] | None


def worths(tree: Tree, dataset: Dataset, settings: Settings, floor: float) -> dict[Path, Worth]:
    """A part is held at its mean, or dropped from its sum or product if that harms less.

    A constant can only be dropped, and anywhere else becomes 1.
    """
    rows = training_sample(dataset)
    values: dict[Path, np.ndarray] = {}

    def fill(node: Tree, path: Path) -> np.ndarray:
        if isinstance(node, Call):
            operands = [fill(operand, (*path, position)) for position, operand in enumerate(node.operands)]
            values[path] = node.operator.value(np, operands[0], operands[-1])
        else:
            values[path] = evaluate(node, rows.x)
        return values[path]

    def error_with(path: Path, replacement: float) -> float:
        value = np.full(len(rows.y), replacement)
        while path:
            path, position = path[:-1], path[-1]
            parent = part_at(tree, path)
            assert isinstance(parent, Call)
            operands = [values[(*path, other)] for other in range(parent.operator.arity)]
            operands[position] = value
            value = parent.operator.value(np, operands[0], operands[-1])
        return max(settings.objective.error(value, rows.y, rows.weights), floor)

    def stand_ins(path: Path) -> Iterator[float]:
        parent = part_at(tree, path[:-1])
        neutral = _NEUTRAL.get(parent.operator.name) if path and isinstance(parent, Call) else None
        if neutral is not None:
            yield neutral
        if not path or not is_plain_number(part_at(tree, path)):
            yield float(np.average(values[path], weights=rows.weights))
        elif neutral is None:
            yield 1.0

    with np.errstate(all="ignore"):
        own = max(settings.objective.error(fill(tree, ()), rows.y, rows.weights), floor)
        if not math.isfinite(own):
            return {}
        errors = {path: min(error_with(path, each) for each in stand_ins(path)) for path in values}
    most = math.log(max(min(errors[()] / own, 1e300), 1.1))
    return {
        path: Worth(without, without / own, min(math.log(max(without / own, 1)) / most, 1))
        for path, without in errors.items()
    }


def part_values(part: Tree, dataset: Dataset) -> PartValues:
    rows, used = subset(dataset, some_rows(len(dataset.y), MOST_ROWS)), columns_used(part)
    if len(used) != 1:
        return PartValues(rows, evaluate(part, rows.x), None, None)
    x = np.union1d(rows.x[used[0]], np.linspace(rows.x[used[0]].min(), rows.x[used[0]].max(), 300))
    curve = x, evaluate(part, np.broadcast_to(x, (len(dataset.inputs), len(x))))
    return PartValues(rows, evaluate(part, rows.x), used[0], curve)
