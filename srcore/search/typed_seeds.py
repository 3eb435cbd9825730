"""The user's own formulas as first guesses. One that the settings bar is refused, never dropped."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from srcore.errors import UserError
from srcore.expressions.operators import Family
from srcore.expressions.tree import Call, Constant, Tree, call, height, nodes, size
from srcore.problem.dataset import Dataset
from srcore.problem.settings import LARGEST_SIZE, Settings

BARRED_AS_REWRITTEN = (
    "As the search writes it, it has too many terms, or breaks the limits on size, height or operators. "
    "Raise those, or simplify it."
)


def seed_trees(dataset: Dataset, settings: Settings, other_columns: Sequence[str] = ()) -> list[Tree]:
    """The settings' seed formulas, with their named constants fitted."""
    if not settings.seed_formulas:
        return []
    # SciPy takes a while to load, and most searches never need it.
    from srcore.fitting.solving import fit
    from srcore.fitting.typed import template_for

    trees = []
    for formula in settings.seed_formulas:
        try:
            template = template_for(formula, dataset, other_columns)
            shape = template.filled([2.0] * len(template.names))
            _check_size(shape)
            if changes := _needs(shape, settings):
                raise UserError(f"The settings bar it. It needs {_described(changes, options=True)}.")
            trees.append(fit(template, dataset, settings, {}).tree)
        except UserError as problem:
            raise refusal(formula, str(problem)) from problem
    return trees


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


def is_within_limits(tree: Tree, settings: Settings) -> bool:
    """Whether a search with these settings could have found a model, just as it is written."""
    inner = tree
    if settings.log_target and isinstance(tree, Call) and tree.operator.name == "exp":
        inner = tree.operands[0]
    return (
        size(tree) <= settings.max_size
        and height(tree) <= settings.max_height
        and _nesting_needed(inner) <= settings.max_nesting
        and all(_is_allowed(node, settings) for node in nodes(inner) if isinstance(node, Call))
    )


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


def _needs(tree: Tree, settings: Settings) -> dict[str, Any]:
    """The operators that the settings lack for a formula, and the limits that they must raise."""
    inner, outer = tree, 0
    if settings.log_target:
        is_exp = isinstance(tree, Call) and tree.operator.name == "exp"
        inner, outer = tree.operands[0] if isinstance(tree, Call) and is_exp else call("log", tree), 1
    limits = {
        "max_size": size(inner) + outer,
        "max_height": height(inner) + outer,
        "max_nesting": _nesting_needed(inner),
    }
    changes: dict[str, Any] = {name: need for name, need in limits.items() if need > getattr(settings, name)}
    barred = {
        node.operator.name for node in nodes(inner) if isinstance(node, Call) and _is_barred(node, settings)
    }
    return ({"operators": tuple(sorted(barred))} if barred else {}) | changes


def _is_allowed(node: Call, settings: Settings) -> bool:
    if node.operator.name in ("add", "mul", *settings.operators):
        return True
    return settings.fits_exponents and node.operator.name == "pow" and isinstance(node.operands[1], Constant)


def _is_barred(node: Call, settings: Settings) -> bool:
    """A search spells signs and fixed powers with the operators that it has."""
    if _is_allowed(node, settings):
        return False
    respelt = {"sub", "neg", "square", "cube"}
    respelt |= {"inverse"} if "div" in settings.operators else set()
    respelt |= {"sqrt"} if settings.fits_exponents else set()
    return node.operator.name not in respelt


def _nesting_needed(tree: Tree) -> int:
    families = set(Family) - {Family.ALGEBRAIC}
    return max(_nesting(tree, families) - 1, *(_nesting(tree, {family}) for family in families))


def _nesting(tree: Tree, families: set[Family]) -> int:
    if not isinstance(tree, Call):
        return 0
    return (tree.operator.family in families) + max(_nesting(each, families) for each in tree.operands)
