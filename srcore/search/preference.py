"""Which models make the front under units, where a strict formula holds its place against a luckier one."""

import math
from collections.abc import Sequence

from srcore.expressions.prices import price
from srcore.expressions.tree import Parameter, Tree, columns_used, nodes
from srcore.kernels.optimiser.snapping import WORTH_OF_NODES
from srcore.problem.front import are_rivals
from srcore.problem.lengths import form_length, reading_price
from srcore.problem.model import Model
from srcore.search.rounds import Candidate
from srcore.search.training import TrainingProblem


class Preference:
    """Of two formulas of which one dominates the other, the one with the shorter description stays.

    Otherwise any formula that gives a law's exact numbers the freedom to follow the noise would displace it.
    """

    def __init__(self, problem: TrainingProblem) -> None:
        self._problem = problem
        self._forms: dict[Tree, float] = {}

    def room_for(self, candidate: Candidate, front: Sequence[Model]) -> tuple[Model, ...] | None:
        """The front without the models that give way to the candidate. None if it is kept out."""
        rivals = [model for model in front if are_rivals(model, candidate.complexity, candidate.error)]
        length = self._length(candidate.tree, candidate.error)
        for model in rivals:
            # The constant is the yardstick of every front.
            is_yardstick = not columns_used(model.tree) and model.train_error <= candidate.error
            if is_yardstick or self._length(model.tree, model.train_error) <= length:
                return None
        return tuple(model for model in front if model not in rivals)

    def _length(self, tree: Tree, error: float) -> float:
        problem = self._problem
        if tree not in self._forms:
            if len(self._forms) > 1000:
                self._forms.clear()
            # As in snapping, a number that need not be fitted is worth more than its digits.
            fitted = (WORTH_OF_NODES - 1) * sum(isinstance(node, Parameter) for node in nodes(tree))
            left = reading_price(tree, price(tree), problem.units)
            self._forms[tree] = form_length(tree, left, len(problem.x), problem.units) + fitted
        return problem.telling_rows * math.log(max(error, problem.floor)) + self._forms[tree]
