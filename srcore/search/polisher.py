"""An island's queue of finds to polish. Each polish is one more guess, at the end of the round."""

from dataclasses import replace

import numpy as np

from srcore.expressions.origins import Origin
from srcore.expressions.tree import evaluate, height, size
from srcore.fitting.cma import least_by_cma
from srcore.fitting.jacobian import values_and_jacobian
from srcore.fitting.template import Template
from srcore.kernels import layout
from srcore.problem.complexity import complexity
from srcore.search.judge import Judge
from srcore.search.rounds import GUESS, Batch, Candidate
from srcore.search.training import TrainingProblem

POLISHES = 3
"""In a round."""
EVALUATIONS = 320
FIRST_STEP = 0.15
"""As a share of the typical residual."""


class Polisher:
    def __init__(self, problem: TrainingProblem) -> None:
        self._problem = problem
        self._waiting: list[Candidate] = []

    def polish(
        self, batch: Batch, finds: list[Candidate], judge: Judge, count: int, random: np.random.Generator
    ) -> tuple[Batch, list[Candidate]]:
        """The round with `count` more guesses, if so many finds wait."""
        for find in finds:
            self._waiting = [
                other
                for other in self._waiting
                if other.complexity < find.complexity or other.error < find.error
            ] + [find]
        results: list[Candidate] = []
        while self._waiting and len(results) < count:
            find = self._waiting.pop(random.integers(len(self._waiting)))
            results.append(self._polished(find, judge, int(random.integers(2**31))))
        if not results:
            return batch, finds
        made, total = len(batch.guesses), len(batch.guesses) + len(results)
        guesses = np.concatenate([batch.guesses, np.array([*map(self._streamed, results)], dtype=GUESS)])
        return replace(batch, guesses=guesses), [
            *(replace(find, progress=find.progress * made / total) for find in finds),
            *(replace(each, progress=(place + 0.5) / total) for place, each in enumerate(results, made)),
        ]

    def _polished(self, find: Candidate, judge: Judge, seed: int) -> Candidate:
        """Never worse on all rows than the find itself."""
        problem, settings = self._problem, self._problem.settings
        typical = 1.0 if settings.classifies else np.std(evaluate(find.tree, problem.x) - problem.observed)
        x, template = (
            judge.data.double[layout.WORKING][layout.INPUTS :][: len(problem.x)],
            Template.of(find.tree, len(problem.x)),
        )

        def cost(values: np.ndarray) -> float:
            return judge.error_of(evaluate(template.filled(values.clip(*template.bounds)), x), layout.WORKING)

        jacobian = values_and_jacobian(template, x, template.values)[1] / (FIRST_STEP * typical or 1)
        tree = template.filled(
            least_by_cma(cost, template.values, jacobian, EVALUATIONS, seed).clip(*template.bounds)
        )
        error = judge.error_of(evaluate(tree, problem.x), layout.ALL_ROWS)
        if error >= find.error:
            return replace(find, origin=Origin.POLISHING)
        measured = complexity(tree, problem.inputs, settings)
        return Candidate(tree, measured, error if error > problem.floor else 0.0, Origin.POLISHING, 0.0)

    def _streamed(self, find: Candidate) -> tuple[float, int, int, int, int]:
        log_error = np.log10(max(find.error, self._problem.floor))
        return log_error, find.complexity, size(find.tree), height(find.tree), find.origin
