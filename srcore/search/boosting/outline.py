"""Long sums in short, for where a whole formula would not fit."""

from collections.abc import Sequence

from srcore.formulas.printing import short_text
from srcore.formulas.tree import Constant, Tree, Variable, call, size, total
from srcore.search.boosting.sums import Sum, terms_of
from srcore.search.settings import Settings, Strategy

LONGEST_SHOWN = 70


def outline(tree: Tree, names: Sequence[str], settings: Settings) -> str | None:
    """None for any formula but a boosted sum of several terms."""
    terms = terms_of(tree, settings.log_target) if settings.strategy == Strategy.BOOSTING else []
    return f"{len(terms)} terms, the last {short_text(terms[-1], names)}" if len(terms) > 1 else None


def abridged(tree: Tree, names: Sequence[str], settings: Settings) -> tuple[Tree, Sequence[str]]:
    """A boosted sum too long to take in, with names in place of its terms. Any other formula as it is."""
    count = len(terms_of(tree, settings.log_target)) if settings.strategy == Strategy.BOOSTING else 0
    if count < 2 or size(tree) <= LONGEST_SHOWN:
        return tree, names
    labels = [f"term {number + 1}" for number in range(count)]
    labels[2:-1] = ["…"] if count > 4 else labels[2:-1]
    whole = total([Constant(Sum.of(tree, settings.log_target).offset), *map(Variable, range(len(labels)))])
    return call("exp", whole) if settings.log_target else whole, labels
