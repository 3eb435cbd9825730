"""Refusing rules that a table cannot take, before a search starts on them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from srcore.errors import UserError
from srcore.problem.contradictions import refuse_contradictions
from srcore.problem.dataset import Dataset
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.rules import Claim, Rule, domain_of, renamed_in
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbols
from srcore.tables.features import Feature, Formula, leaves


def with_rules_checked(
    settings: Settings, dataset: Dataset, features: Sequence[Feature] = (), symbols: Symbols | None = None
) -> Settings:
    """With the columns' own names in its rules, where the user gave symbols or labels."""
    if not settings.rules:
        return settings
    if symbols:
        settings = replace(settings, **renamed_in(settings, lambda name: _column_meant(name, symbols)))
    refuse_contradictions(ruled_domain(dataset, settings).rules)
    made = dict(zip(dataset.inputs, features, strict=False))
    for rule in (*settings.rules, Rule(Claim.WITHIN, where=domain_of(settings))):
        _refuse_parting(rule, made)
    return settings


def _column_meant(name: str, symbols: Symbols) -> str:
    long = [each for each in symbols.inputs if each.label != each.column]
    for meant in (
        [each.column for each in symbols.inputs if each.column == name],
        [each.column for each in symbols.inputs if each.name == name],
        [each.column for each in long if each.label.lower() == name.lower()],
    ):
        if len(meant) == 1:
            return meant[0]
    return name


def _refuse_parting(rule: Rule, made: Mapping[str, Feature]) -> None:
    """Inputs that are made of one column can only be named if the rule fixes them all."""
    fixed = {name for name, low, high in rule.where if low == high and math.isfinite(low)}
    for name in sorted(rule.names & made.keys(), key=lambda each: (each in fixed, each)):
        for other, feature in made.items():
            is_derived = isinstance(feature, Formula) or isinstance(made[name], Formula)
            is_free = other != name and not {name, other} <= fixed
            if is_free and is_derived and set(leaves(feature)) & set(leaves(made[name])):
                raise UserError(
                    f"A rule cannot move {name!r} alone, since {other!r} is made of the same column. "
                    "Leave one of the two out of the inputs."
                )
