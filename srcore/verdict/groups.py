"""What to say of the parameters that each group has for itself."""

import numpy as np

from srcore.expressions.tree import group_parameters
from srcore.tables.phrases import counted, listed, named
from srcore.verdict.case import Case


def own_parameters(case: Case) -> tuple[str | None, str | None]:
    """A reason, and a warning."""
    dataset, names = case.grounds.dataset, [each.name for each in group_parameters(case.model.tree)]
    if not dataset.groups:
        return None, None
    column, count = dataset.inputs[-1], len(dataset.groups)
    if not names:
        return f"It has the same numbers for all {count:,} groups of {column}.", None
    group_of_row = dataset.x[-1].astype(int)
    rows = np.bincount(group_of_row[~dataset.held_out], minlength=count)
    reason = f"Each of the {count:,} groups of {column} has its own {listed(names)}."
    if whole := int(np.count_nonzero(rows == 0)):
        reason += f" They were fitted to the {counted(whole, 'group')} held out too, which flatters a little."
    rows = np.where(rows, rows, np.bincount(group_of_row, minlength=count))
    small = [dataset.groups[group] for group in np.flatnonzero(rows <= len(names))]
    warning = f"Too few rows to settle {counted(len(names), 'parameter')}, in {column} {named(small, 12)}."
    return reason, warning if small else None
