"""Refusing rules that a table cannot take, before a search starts on them."""

from collections.abc import Sequence
from dataclasses import replace

from srcore.errors import UserError
from srcore.problem.contradictions import refuse_contradictions
from srcore.problem.dataset import Dataset
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.rules import domain_of, renamed_in
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbols
from srcore.tables.features import Feature, Formula, leaves


def with_rules_checked(
    settings: Settings, dataset: Dataset, features: Sequence[Feature] = (), symbols: Symbols | None = None
) -> Settings:
    """With the columns' own names in its rules, where the user gave symbols."""
    if not settings.rules:
        return settings
    if symbols:
        columns = {each.name: each.column for each in symbols.inputs if each.name not in dataset.inputs}
        settings = replace(settings, **renamed_in(settings, lambda name: columns.get(name, name)))
    refuse_contradictions(ruled_domain(dataset, settings).rules)
    names = {each.name for each in domain_of(settings)}.union(*(rule.names for rule in settings.rules))
    made = dict(zip(dataset.inputs, features, strict=False))
    for name in sorted(names & made.keys()):
        for other, feature in made.items():
            is_derived = isinstance(feature, Formula) or isinstance(made[name], Formula)
            if other != name and is_derived and set(leaves(feature)) & set(leaves(made[name])):
                raise UserError(
                    f"A rule cannot move {name!r} alone, since {other!r} is made of the same column. "
                    "Leave one of the two out of the inputs."
                )
    return settings
