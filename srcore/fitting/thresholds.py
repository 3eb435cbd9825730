"""The place of a step has no gradient. It is found by trying the gaps between the rows."""

import math
from dataclasses import replace

import numpy as np

from srcore.expressions.tree import Call, Tree, columns_used, nodes
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.residuals import FitProblem
from srcore.fitting.starts import descended
from srcore.fitting.template import Template

_TRIED_AT_ONCE = 12
_LEAST_GAIN = 1e-9


def thresholds(template: Template) -> list[tuple[int, Tree]]:
    """Each parameter that stands inside a step, with that step's operand."""
    return [
        (column - template.inputs, node.operands[0])
        for node in nodes(template.tree)
        if isinstance(node, Call) and node.operator.name == "step"
        for column in columns_used(node)
        if column >= template.inputs
    ]


def with_steps_placed(problem: FitProblem, values: np.ndarray) -> np.ndarray:
    """One such parameter after another goes to its best gap. One that gains nothing stays where it is."""
    for number, operand in thresholds(problem.template):
        levels, slopes = values_and_jacobian(replace(problem.template, tree=operand), problem.x, values)
        with np.errstate(all="ignore"):
            crossings = values[number] - levels / slopes[number]
        crossings = np.unique(crossings[np.isfinite(crossings)])
        gaps = crossings[:-1] + np.diff(crossings) / 2
        while len(gaps):
            stride = math.ceil(len(gaps) / _TRIED_AT_ONCE)
            costs, tried = zip(*(_moved(problem, values, number, gap) for gap in gaps[::stride]), strict=True)
            best = int(np.argmin(costs))
            if costs[best] < (1 - _LEAST_GAIN) * problem.cost(values):
                values = tried[best]
            gaps = gaps[max(best - 1, 0) * stride : (best + 1) * stride] if stride > 1 else gaps[:0]
    return values


def _moved(problem: FitProblem, values: np.ndarray, number: int, gap: float) -> tuple[float, np.ndarray]:
    """Levels that suit the old place would speak against any other, so they are also tried solved anew."""
    moved = np.where(np.arange(len(values)) == number, gap, values)
    solved = descended(problem, moved[None], 0)[0][0]
    return min(((problem.cost(each), each) for each in (moved, solved)), key=lambda pair: pair[0])
