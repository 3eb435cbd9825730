"""A parabola fits a bend well, and then turns back where no row says that it should."""

import numpy as np

from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.problem.domain import Domain, widened

REACH = 1.0
"""How far beyond the rows to look, in each input's ranges."""
_STEPS = 12


def turns_back(tree: Tree, rows: Domain, error: float) -> bool:
    """Whether, as one input leaves its range, the formula goes on for a while and then reverses."""
    columns = [column for column in columns_used(tree) if not rows.switches[column]]
    ends, lines = widened(rows, REACH), []
    for column in columns:
        values = rows.points[column]
        for row, end in ((values.argmin(), ends[0, column]), (values.argmax(), ends[1, column])):
            line = np.repeat(rows.points[:, row, None], _STEPS, axis=1)
            line[column] = np.linspace(values[row], end, _STEPS)
            lines.append(line)
    if not lines:
        return False
    curves = evaluate(tree, np.hstack(lines)).reshape(-1, _STEPS)
    onward = curves * np.sign(curves[:, 1:2] - curves[:, :1])
    return bool((np.maximum.accumulate(onward, axis=1) - onward > error).any())
