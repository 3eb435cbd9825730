"""Reading a formula that was typed for a dataset."""

import difflib
import re
from collections.abc import Sequence

from srcore.errors import UserError
from srcore.expressions.parsing import FormulaError, parse, place_of
from srcore.expressions.printing import quoted
from srcore.expressions.tree import GroupParameter, Parameter, Tree, nodes, rebuilt, size
from srcore.fitting.template import Template
from srcore.problem.dataset import Dataset

MOST_NODES = 500


def template_for(formula: str, dataset: Dataset, other_columns: Sequence[str] = ()) -> Template:
    """Where there are groups, each named parameter is every group's own."""

    def own(_: int, node: Tree) -> Tree:
        if isinstance(node, Parameter) and dataset.groups:
            return GroupParameter(1.0, node.name, column=len(dataset.inputs) - 1)
        return node

    return Template.of(rebuilt(parsed_for(formula, dataset, other_columns), own), len(dataset.inputs))


def parsed_for(
    formula: str, dataset: Dataset, other_columns: Sequence[str] = (), holes: bool = False
) -> Tree:
    """`TARGET =` may lead. The name of the target or of another column is never taken for a parameter."""
    inputs = dataset.formula_inputs
    barred = {dataset.target, *other_columns, *dataset.inputs}.difference(inputs)
    try:
        tree = parse(
            without_target(formula, dataset.target), inputs, lambda name: Parameter(1.0, name), holes=holes
        )
    except FormulaError as fault:
        for name in barred:
            if re.match(rf"`{re.escape(name.replace('`', '``'))}`(?!`)", formula[fault.position :]):
                raise _not_an_input(name, dataset, formula, fault.position) from None
        raise
    if size(tree) > MOST_NODES:
        raise UserError(f"A formula may have up to {MOST_NODES} nodes, not {size(tree):,}.")
    for node in nodes(tree):
        if isinstance(node, Parameter) and node.name in barred:
            raise _not_an_input(node.name, dataset, formula, place_of(node.name, formula, False, -1))
    return tree


def _not_an_input(name: str, dataset: Dataset, formula: str, position: int) -> FormulaError:
    role = (
        "the target"
        if name == dataset.target
        else "the groups' label"
        if name in dataset.inputs
        else "a column"
    )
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
