"""The user's own formulas as first guesses. One that the settings bar is refused, never dropped."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from srcore.errors import UserError
from srcore.expressions.forms import Form
from srcore.expressions.outputs import logarithm
from srcore.expressions.tree import Call, Tree, call, size
from srcore.fitting.forms import filling, form_for
from srcore.kernels.constraints import demands
from srcore.problem.dataset import Dataset
from srcore.problem.settings import LARGEST_SIZE, Settings
from srcore.problem.symbols import Symbols

BARRED_AS_REWRITTEN = (
    "As the search writes it, it has too many terms, or breaks the limits on size, height or operators. "
    "Raise those, or simplify it."
)


def seed_trees(dataset: Dataset, settings: Settings, other_columns: Sequence[str] = ()) -> list[Tree]:
    """The settings' seed formulas, with their named constants fitted."""
    if not settings.seed_formulas:
        return []
    # SciPy takes a while to load, and most searches never need it.
    from srcore.fitting.in_units import fit_typed
    from srcore.fitting.typed import template_for

    trees, form = [], form_for(dataset, settings, other_columns)
    for formula in settings.seed_formulas:
        try:
            if form and settings.form:
                trees.append(form.filled(filling(formula, form, dataset.inputs)))
                continue
            template = template_for(formula, dataset, other_columns)
            shape = template.filled([2.0] * len(template.names))
            _check_size(shape)
            if changes := _needs(shape, settings):
                raise UserError(f"The settings bar it. It needs {_described(changes, options=True)}.")
            tree = fit_typed(template, dataset, settings, {}).tree
            trees.append(call("exp", logarithm(tree)) if form and settings.log_target else tree)
        except UserError as problem:
            raise refusal(formula, str(problem)) from problem
    return trees


def spelt_out(settings: Settings, symbols: Symbols) -> Settings:
    """With the form and the seed formulas in the columns' own names, which no later renaming changes."""
    form = settings.form and symbols.spelt_out(settings.form).strip()
    return replace(settings, form=form, seed_formulas=tuple(map(symbols.spelt_out, settings.seed_formulas)))


def refusal(formula: str, reason: str) -> UserError:
    return UserError(f"Cannot start from the formula {formula[:60] + '…' * (len(formula) > 60)!r}. {reason}")


def widened(settings: Settings, trees: Sequence[Tree]) -> tuple[Settings, list[str]]:
    """Settings that allow these formulas, and a note for each change."""
    notes = []
    for tree in trees:
        _check_size(tree)
        if changes := _needs(tree, settings):
            notes.append(
                f"To start from a chosen formula, this search has {_described(changes, options=False)}."
            )
            operators = (*settings.operators, *changes.pop("operators", ()))
            settings = replace(settings, operators=operators, **changes)
    return settings, notes


def is_within_limits(tree: Tree, settings: Settings, form: Form | None = None) -> bool:
    """Whether a search with these settings could have found a model, just as it is written.

    A form's own text may hold any operators.
    """
    parts = form.parts_of(tree) if form else {"": tree}
    if parts is None or size(tree) > settings.max_size:
        return False
    return not any(_needs(each, settings, respelt=False) for each in parts.values())


def _described(changes: dict[str, Any], options: bool) -> str:
    labels = {entry.name: entry.metadata["label"].lower() for entry in fields(Settings)}
    return " and ".join(
        (f"{', '.join(value)} among the operators" if name == "operators" else f"a {labels[name]} of {value}")
        + f" (--{name.replace('_', '-')})" * options
        for name, value in changes.items()
    )


def _check_size(tree: Tree) -> None:
    if size(tree) > LARGEST_SIZE:
        raise UserError(f"A search takes formulas of up to {LARGEST_SIZE} nodes, not {size(tree)}.")


def _needs(tree: Tree, settings: Settings, respelt: bool = True) -> dict[str, Any]:
    """The operators that the settings lack for a formula, and the limits that they must raise.

    A seed is `respelt`: the search writes its signs and fixed powers with the operators that it has.
    """
    is_exp = isinstance(tree, Call) and tree.operator.name == "exp"
    # On the logarithm, the outermost exp costs a node and a level, but is not the search's to choose.
    outer = int(settings.log_target and (is_exp or respelt))
    wanted = demands(inner := logarithm(tree) if outer else tree)
    limits = {
        "max_size": size(inner) + outer,
        "max_height": wanted.height + outer,
        "max_nesting": wanted.nesting,
    }
    changes: dict[str, Any] = {name: need for name, need in limits.items() if need > getattr(settings, name)}
    barred = wanted.operators - settings.admitted_operators
    if wanted.has_fixed_power and not settings.fits_exponents:
        barred |= {"pow"}
    if respelt:
        spellings = {"inverse": "div" in settings.operators, "sqrt": settings.fits_exponents}
        barred -= {"sub", "neg", "square", "cube", *(name for name, has in spellings.items() if has)}
    return ({"operators": tuple(sorted(barred))} if barred else {}) | changes
