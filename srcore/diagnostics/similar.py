"""Models behind the front that are about as good as a given one, and differ in form."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from srcore.expressions.algebra import form
from srcore.expressions.tree import Call, Tree, columns_used, evaluate, nodes, size
from srcore.problem.dataset import Dataset
from srcore.problem.losses import probability
from srcore.problem.model import Model
from srcore.problem.rows import some_rows, subset, training_sample
from srcore.problem.settings import Settings

MOST_LISTED = 25
WORSE_AT_MOST = 2.0
"""How many times the reference's error a similar model may have."""
_ROWS = 1000
_COPY = 0.02
"""Two models are copies if their predictions differ by less than this share of their error."""
_COPY_OF_CHANCES = 0.002
"""For classes, if their probabilities differ by less than this on average."""


@dataclass(frozen=True)
class Filter:
    with_inputs: frozenset[int] = frozenset()
    without_inputs: frozenset[int] = frozenset()
    with_operators: frozenset[str] = frozenset()
    without_operators: frozenset[str] = frozenset()
    largest: int | None = None
    """In nodes."""

    def admits(self, tree: Tree) -> bool:
        inputs = set(columns_used(tree))
        operators = {node.operator.name for node in nodes(tree) if isinstance(node, Call)}
        return (
            self.with_inputs <= inputs
            and self.with_operators <= operators
            and not (self.without_inputs & inputs or self.without_operators & operators)
            and (self.largest is None or size(tree) <= self.largest)
        )


def similar(
    reference: Model,
    candidates: Iterable[tuple[str, Tree]],
    front: Sequence[Model],
    dataset: Dataset,
    settings: Settings,
    floor: float,
    wanted: Filter,
) -> list[str]:
    """Ids, the nearest in size and error first. They are chosen on a sample of the training rows."""
    sample = training_sample(dataset)
    rows = subset(sample, some_rows(len(sample.y), _ROWS))

    def tried(tree: Tree) -> tuple[np.ndarray, float]:
        predicted = evaluate(tree, rows.x)
        return predicted, max(settings.objective.error(predicted, rows.y, rows.weights), floor)

    def is_copy(other: np.ndarray, predicted: np.ndarray, residual: float) -> bool:
        if settings.classifies:
            return bool(np.abs(probability(other) - probability(predicted)).mean() <= _COPY_OF_CHANCES)
        return settings.objective.error(other, predicted, rows.weights) <= max(_COPY * residual, 1e3 * floor)

    own, own_size = tried(reference.tree)[1], size(reference.tree)
    ranked = []
    for id, tree in candidates:
        if wanted.admits(tree):
            predicted, residual = tried(tree)
            if residual <= WORSE_AT_MOST * own and math.isfinite(residual):
                # A tenth more error is as far off as two more nodes.
                worse = max(math.log(residual / own), 0) if math.isfinite(own) else 0
                ranked.append((20 * worse + abs(size(tree) - own_size), residual, id, tree, predicted))
    known = [model.tree for model in (reference, *front)]
    forms, seen = {form(tree) for tree in known}, [tried(tree)[0] for tree in known]
    found: list[str] = []
    for _, residual, id, tree, predicted in sorted(ranked, key=lambda entry: entry[:3]):
        if form(tree) in forms or any(is_copy(other, predicted, residual) for other in seen):
            continue
        forms.add(form(tree))
        seen.append(predicted)
        found.append(id)
        if len(found) == MOST_LISTED:
            break
    return found
