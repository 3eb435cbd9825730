"""Reading a formula that was typed for a dataset."""

import difflib
import re
from collections.abc import Sequence

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError
from srcore.expressions.printing import quoted
from srcore.expressions.tree import size
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset

MOST_NODES = 500


def template_for(formula: str, dataset: Dataset, other_columns: Sequence[str] = ()) -> Template:
    """`TARGET =` may lead. The name of the target or of another column is never taken for a parameter."""
    try:
        template = Template.typed(without_target(formula, dataset.target), dataset.inputs)
    except FormulaError as fault:
        for name in {dataset.target, *other_columns}.difference(dataset.inputs):
            if re.match(rf"`{re.escape(name.replace('`', '``'))}`(?!`)", formula[fault.position :]):
                raise _not_an_input(name, dataset, formula, fault.position) from None
        raise
    if (nodes := size(template.tree)) > MOST_NODES:
        raise UserError(f"A formula may have up to {MOST_NODES} nodes, not {nodes:,}.")
    for name in template.names:
        if name == dataset.target or name in other_columns:
            *_, place = re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", formula)
            raise _not_an_input(name, dataset, formula, place.start())
    return template


def _not_an_input(name: str, dataset: Dataset, formula: str, position: int) -> FormulaError:
    role = "the target" if name == dataset.target else "a column"
    problem = f"{name!r} is {role}, but not an input of this run, so the formula cannot use it."
    return FormulaError(problem, formula, position)


def without_target(formula: str, target: str) -> str:
    """Blanks stand for a leading `TARGET =`, so that a fault keeps its place."""
    lead = re.match(rf"\s*({re.escape(quoted(target))}|{re.escape(target)})\s*=", formula)
    return " " * lead.end() + formula[lead.end() :] if lead else formula


def misspelt(parameters: Sequence[str], columns: Sequence[str]) -> list[str]:
    """A note for each parameter whose name is nearly a column's."""
    by_lower_case = {column.lower(): column for column in columns}
    return [
        f"{name!r} was fitted as a constant. Did you mean the column {by_lower_case[close]!r}?"
        for name in parameters
        for close in difflib.get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.8)
    ]
