"""Reading the form that was typed for a dataset, and first guesses at its parts."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.forms import Form, Parts, of_all_inputs
from srcore.expressions.limits import MAX_ARGUMENTS, MAX_PARTS, MAX_REQUIRED
from srcore.expressions.operators import OPERATORS, is_hole
from srcore.expressions.parsing import FormulaError, parse, place_of
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import (
    Call,
    Constant,
    Parameter,
    Tree,
    Variable,
    call,
    columns_used,
    evaluate,
    height,
    in_group,
    nodes,
    rebuilt,
    size,
)
from srcore.fitting.typed import misspelt, parsed_for
from srcore.problem.dataset import Dataset
from srcore.problem.settings import Settings
from srcore.tables.phrases import counted, listed, named
from srcore.units.typed import check

_MOST_NODES = 120


def form_for(dataset: Dataset, settings: Settings, other_columns: Sequence[str] = ()) -> Form | None:
    """None for a plain search. Groups without a form have one hole, of all inputs."""
    if settings.form is None:
        if settings.per is None:
            return None
        if (inputs := len(dataset.formula_inputs)) > MAX_ARGUMENTS:
            raise UserError(
                f"--per takes up to {MAX_ARGUMENTS} inputs, not {inputs:,}. Choose some (--inputs)."
            )
        return Form(call("exp", of_all_inputs(inputs)) if settings.log_target else of_all_inputs(inputs))
    form, limits = Form(parsed_for(settings.form, dataset, other_columns, holes=True)), settings.limits
    for name in limits.keys() - form.parameters.keys():
        known = f"Its parameters are {named(form.parameters, 20)}." if form.parameters else "It has none."
        raise UserError(f"The form has no parameter {name!r} to limit. {known}")

    def limited(_: int, node: Tree) -> Tree:
        if not isinstance(node, Parameter) or node.name not in limits:
            return node
        return replace(node, value=_inside(*limits[node.name]), bounds=limits[node.name])

    return Form(rebuilt(form.tree, limited))


def _inside(low: float, high: float) -> float:
    if np.isfinite(high - low):
        return low / 2 + high / 2
    return 1.0 if low < 1 < high else low + abs(low) / 2 if high == np.inf else high - max(abs(high), 1) / 2


def check_form(dataset: Dataset, settings: Settings, other_columns: Sequence[str] = ()) -> list[str]:
    """Refuses what no search could give. Returns notes on how the form was read."""
    inputs, form = dataset.formula_inputs, form_for(dataset, settings, other_columns)
    if settings.limit and settings.form is None:
        raise UserError("--limit bounds a parameter that a form names. Give the form too (--form).")
    confining = [name for names in settings.confinements.values() for name in names]
    for option, names in (("--require", settings.require), ("--only-in", confining)):
        for name in set(names).difference(inputs):
            raise UserError(
                f"{option} names {name[:80]!r}, which is not an input. They are {named(inputs, 20)}."
            )
    if len(settings.require) > MAX_REQUIRED:
        raise UserError(f"Up to {MAX_REQUIRED} inputs can be required, not {len(settings.require)}.")
    if form is None or settings.form is None:
        return []
    _check_holes(form, settings.form, inputs)
    _check_size(form, dataset, settings)
    _check_values(form.tree, dataset)
    if units := settings.units_of(dataset):
        check(form.filled(form.blank), units)
    for name in set(settings.require).difference(inputs[column] for column in columns_used(form.tree)):
        raise UserError(f"{name!r} is required, but the form has no place for it.")
    return list(_notes(form, (*dataset.inputs, *other_columns)))


def _check_holes(form: Form, typed: str, inputs: Sequence[str]) -> None:
    if not form.names:
        raise UserError("The form has no hole and no parameter, so there is nothing to find. Use 'fit'.")
    for name, uses in form.holes.items():
        if name in form.parameters:
            raise FormulaError(f"{name} is both a hole and a parameter.", typed, place_of(name, typed, False))
        for use, arguments in enumerate(uses):
            if problem := _fault_in_use(name, arguments, len(uses[0]), inputs):
                raise FormulaError(problem, typed, place_of(name, typed, True, use))


def _fault_in_use(name: str, arguments: Sequence[Tree], arity: int, inputs: Sequence[str]) -> str | None:
    inside = [node for argument in arguments for node in nodes(argument)]
    if any(map(_is_hole, inside)):
        return f"{name} has a hole inside it. Give it the inputs themselves, and it can find that part too."
    if len(arguments) != arity:
        return f"{name} takes {counted(arity, 'value')} where it first stands, and {len(arguments)} here."
    if arity > MAX_ARGUMENTS:
        return f"A hole takes up to {MAX_ARGUMENTS} values."
    for argument in arguments:
        if isinstance(argument, Parameter):
            by_lower_case = {each.lower(): each for each in inputs}
            close = difflib.get_close_matches(argument.name.lower(), by_lower_case, n=1)
            hint = (
                f"Did you mean `{by_lower_case[close[0]]}`?"
                if close
                else f"The inputs are {named(inputs, 12)}."
            )
            return f"{name} is given {argument.name!r}, which is no column. {hint}"
    if not all(map(columns_used, arguments)):
        return f"{name} is given a value that holds no input. A hole finds its own numbers."
    return None


def _check_size(form: Form, dataset: Dataset, settings: Settings) -> None:
    if len(form.names) > MAX_PARTS:
        raise UserError(f"A form may have up to {MAX_PARTS} holes and parameters, not {len(form.names)}.")
    least = form.filled(form.blank | dict.fromkeys(form.holes, Variable(0)))
    if size(least) > (most := settings.max_size):
        raise UserError(f"The form has {size(least):,} nodes, and the largest size is {most} (--max-size).")
    if (count := size(form.tree)) > _MOST_NODES:
        raise UserError(f"A form may have up to {_MOST_NODES} nodes with its holes' values, not {count:,}.")
    if height(least) > settings.max_height:
        raise UserError(f"The form is {height(least)} levels high, over the limit (--max-height).")
    if (rows := int(np.count_nonzero(~dataset.held_out))) < 2 * len(form.parameters):
        raise UserError(f"{counted(rows, 'row')} cannot settle the form's {len(form.parameters)} parameters.")


def _check_values(tree: Tree, dataset: Dataset) -> None:
    """What has no hole and no parameter is the same in every model."""
    calls = [node for node in nodes(tree) if isinstance(node, Call)]
    for part in calls + [call("inverse", each.operands[1]) for each in calls if each.operator.name == "div"]:
        if any(isinstance(node, Parameter) or _is_hole(node) for node in nodes(part)):
            continue
        if (rows := dataset.row_numbers[np.isnan(evaluate(part, dataset.x))]).size:
            raise UserError(
                f"The form cannot be fitted: {short_text(part, dataset.inputs)} has no value in "
                f"{counted(rows.size, 'row')}, from row {rows[0]}. Change it, or leave such rows out."
            )


def _is_hole(node: Tree) -> bool:
    return isinstance(node, Call) and is_hole(node.operator)


def _notes(form: Form, columns: Sequence[str]) -> Iterator[str]:
    jobs = [f"fills {listed(form.holes)}"] * bool(form.holes)
    jobs += [f"fits {listed(form.parameters)}"] * bool(form.parameters)
    yield f"The search keeps the form as it is written, and {' and '.join(jobs)}."
    yield from misspelt(list(form.parameters), columns)
    for hole in form.holes:
        for close in difflib.get_close_matches(hole.lower(), [each.name for each in OPERATORS], 1, 0.8):
            yield f"{hole} is no known function, so it is a hole. Did you mean {close}?"


def filling(typed: str, form: Form, inputs: Sequence[str]) -> dict[str, Tree]:
    """A first guess at some parts, as in `k = 0.3; f = exp(-time)`. The others are as simple as can be."""
    parts = form.blank
    for found in re.finditer(r"(?:`[^`]*`|[^;])+", typed):
        name, equals, _ = found[0].partition("=")
        if not equals or (key := name.partition("(")[0].strip()) not in parts:
            raise UserError(
                f"Under a form, a first guess gives its parts ({listed(form.names)}), each after its name "
                f"and parted by semicolons, as in '{form.names[-1]} = 2.5'."
            )
        start, names = (
            found.start() + len(name) + 1,
            form.argument_names(key, inputs) if key in form.holes else (),
        )
        parts[key] = parse(" " * start + typed[start : found.end()], names, lambda _: Parameter(1.1))
        if key in form.parameters:
            if not isinstance(value := parts[key], Constant):
                raise UserError(f"{key} is a parameter, so its first guess is a number.")
            parts[key] = Parameter(value.value)
    return parts


def filling_text(parts: Parts, form: Form, inputs: Sequence[str]) -> str:
    """What `filling` reads. A parameter that is each group's own has its median."""
    names = {hole: form.argument_names(hole, inputs) for hole in form.holes}
    return "; ".join(
        f"{name} = {text(in_group(parts[name], None), names.get(name, ()))}" for name in form.names
    )


def seed_text(tree: Tree, dataset: Dataset, settings: Settings) -> str:
    """A model as a first guess for a search with these settings."""
    if not (settings.form and (form := form_for(dataset, settings))):
        return text(tree, dataset.inputs)
    if (parts := form.parts_of(tree)) is None:
        raise UserError("The model does not have the run's form, so a search under it cannot start there.")
    return filling_text(parts, form, dataset.inputs)
