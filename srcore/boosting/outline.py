"""Long sums in short, for where a whole formula would not fit."""

from collections.abc import Sequence

from srcore.boosting.sums import Sum, terms_of
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Parameter, Tree, Variable, call, size, total
from srcore.problem.settings import Settings, Strategy

LONGEST_SHOWN = 70


def outline(tree: Tree, names: Sequence[str], settings: Settings) -> str | None:
    """None for any formula but a boosted sum of several terms."""
    terms = terms_of(tree, settings.log_target) if settings.strategy == Strategy.BOOSTING else []
    return f"{len(terms)} terms, the last {short_text(terms[-1], names)}" if len(terms) > 1 else None


def is_long_sum(tree: Tree, settings: Settings) -> bool:
    """Whether a formula is a boosted sum that is too long to take in at once."""
    boosted = settings.strategy == Strategy.BOOSTING
    return boosted and len(terms_of(tree, settings.log_target)) > 1 and size(tree) > LONGEST_SHOWN


def abridged(tree: Tree, names: Sequence[str], settings: Settings) -> tuple[Tree, Sequence[str]]:
    """A long sum with names in place of its terms. Any other formula as it is."""
    if not is_long_sum(tree, settings):
        return tree, names
    count = len(terms_of(tree, settings.log_target))
    labels = [f"term {number + 1}" for number in range(count)]
    labels[2:-1] = ["…"] if count > 4 else labels[2:-1]
    whole = total([Parameter(Sum.of(tree, settings.log_target).offset), *map(Variable, range(len(labels)))])
    return call("exp", whole) if settings.log_target else whole, labels
