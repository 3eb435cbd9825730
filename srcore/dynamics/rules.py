"""What the user's settings allow of an equation, and fits on the trajectory that keep to it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from srcore.dynamics.refitting import Fit, refit
from srcore.dynamics.terms import put_together
from srcore.dynamics.track import Track
from srcore.expressions.tree import Call, Parameter, Tree, columns_used, nodes, rebuilt
from srcore.fitting.forms import form_for
from srcore.kernels.constraints import Constraint, breach
from srcore.problem.dataset import Dataset
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.settings import Settings
from srcore.search.typed_seeds import is_within_limits
from srcore.selection.description import BREAKS_DOWN
from srcore.selection.safety import fault
from srcore.units.inference import infer


@dataclass(frozen=True)
class Rules:
    admits: Callable[[Tree], bool] = lambda _: True
    admits_term: Callable[[Tree], bool] = lambda _: True
    doubt: Callable[[Tree], float] = lambda _: 0.0
    """In nats, the evidence needed to believe a formula. Asked of the leaders alone."""
    is_fixed_form: bool = False
    """Then only the search's own models are tried, as they are."""

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        """Those of the search for this equation."""
        domain, units = ruled_domain(dataset, settings), settings.units_of(dataset)

        form = form_for(dataset, settings)

        def is_writable(tree: Tree) -> bool:
            clashes = units and not form and infer(tree, units).mismatches
            return is_within_limits(tree, settings, form) and not clashes and is_confined(tree)

        def is_confined(tree: Tree) -> bool:
            confined = {} if form else settings.confinements
            calls = (node for node in nodes(tree) if isinstance(node, Call) and node.operator in confined)
            return all(inputs_of(each) <= set(confined[each.operator]) for each in calls)

        def inputs_of(tree: Tree) -> set[str]:
            return {dataset.inputs[column] for column in columns_used(tree)}

        @lru_cache(maxsize=256)
        def admits(tree: Tree) -> bool:
            return is_writable(tree) and inputs_of(tree) >= set(settings.require) and not breach(tree, domain)

        def doubt(tree: Tree) -> float:
            """A rate may soar beyond the rows, as a cubic spring's does, but should have a value there."""
            broken, is_among_rows = fault(tree, dataset, classifies=True)
            if not broken or broken.constraint == Constraint.TAME:
                return 0.0
            return BREAKS_DOWN if is_among_rows else BREAKS_DOWN / 10

        return cls(admits, lambda term: is_writable(put_together({term: 2.0})), doubt, form is not None)


def obeys(rules: Sequence[Rules], trees: Sequence[Tree]) -> bool:
    return all(each.admits(tree) for each, tree in zip(rules, trees, strict=True))


def obedient_fit(
    trees: Sequence[Tree],
    track: Track,
    rules: Sequence[Rules],
    start: Fit | None = None,
    to_beat: float = math.inf,
) -> Fit | None:
    """An equation that the trajectory would pull across a rule keeps the parameters that obey it."""
    for _ in range(len(trees) + 1):
        if not (fit := refit(trees, track, start, to_beat=to_beat)):
            return None
        obeying = [each.admits(tree) for each, tree in zip(rules, fit.trees, strict=True)]
        if all(obeying):
            return fit
        if not all(
            obeys or each.admits(tree) for obeys, each, tree in zip(obeying, rules, trees, strict=True)
        ):
            return None
        trees = [tree if obeys else rebuilt(tree, _held) for obeys, tree in zip(obeying, trees, strict=True)]
    return None


def _held(_: int, node: Tree) -> Tree:
    return replace(node, bounds=(node.value, node.value)) if isinstance(node, Parameter) else node
