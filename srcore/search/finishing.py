"""What kernels leave undone in a form's finds: meeting a given value exactly, and settling signs.

Kernels do not move a form's parameters to obey, and no free fit meets a value by chance. So they only ask
that a guess come near it, and each find is then fitted to pass through.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from srcore.expressions.forms import Form
from srcore.expressions.signs import upright
from srcore.expressions.tree import Call, Parameter, Tree, columns_used, evaluate, height, rebuilt, size
from srcore.fitting.residuals import FitProblem
from srcore.fitting.template import Template
from srcore.kernels.constraints import breach
from srcore.problem.complexity import complexity
from srcore.problem.dataset import Dataset
from srcore.problem.domain import PlacedRule
from srcore.problem.rows import training_sample
from srcore.search.rounds import Batch, Candidate
from srcore.search.training import TrainingProblem
from srcore.search.typed_seeds import is_within_limits

NEAR = 0.1
"""As a share of the target's range."""
_MOST_TESTS = 4
"""A find that needs more will seldom obey, and each test fits it anew."""
_CANCELLED = 1e-8
"""A fit that leaves no more than this of a parameter was meant to leave nothing."""
_ZERO = Parameter(0.0)


class Finisher:
    def __init__(self, problem: TrainingProblem, form: Form) -> None:
        self._problem, self._form = problem, form
        self._pins = any(map(self._needs_fit, problem.domain.rules))

    def _needs_fit(self, placed: PlacedRule) -> bool:
        """A hole can be 0 somewhere by its build alone."""
        low, high = placed.rule.limits
        return low == high and bool(low or self._form.parameters)

    @property
    def loosened(self) -> TrainingProblem:
        """As kernels get it."""
        domain = self._problem.domain
        rules = (
            replace(each, tolerance=NEAR * each.unit) if self._needs_fit(each) else each
            for each in domain.rules
        )
        return replace(self._problem, domain=replace(domain, rules=tuple(rules)))

    def finish(self, batch: Batch, finds: list[Candidate]) -> tuple[Batch, list[Candidate]]:
        """Each takes the place of its guess in the stream. One that is not brought to obey has failed."""
        guesses, finished, changed = batch.guesses.copy(), [], set()
        for find in finds:
            obeying = self._obeying(find, finds)
            if done := obeying and self._tidied(obeying):
                finished.append(done)
            if done is find:
                continue
            changed.add(position := int(find.progress * len(guesses)))
            if done:
                log_error = np.log10(max(done.error, self._problem.floor))
                guesses[position] = (
                    log_error,
                    done.complexity,
                    size(done.tree),
                    height(done.tree),
                    done.origin,
                )
            else:
                guesses["log_error"][position] = np.nan
        samples = tuple(each for each in batch.samples if each.position not in changed)
        return replace(batch, guesses=guesses, samples=samples), finished

    def _obeying(self, find: Candidate, finds: list[Candidate]) -> Candidate | None:
        problem = self._problem
        if not (self._pins and breach(find.tree, problem.domain)):
            return find
        # A fit takes as long as a thousand guesses.
        if any(other.complexity <= find.complexity and other.error < find.error for other in finds):
            return None
        # SciPy takes a while to load, and most searches never need it.
        from srcore.fitting.obeying import under_rules

        template = Template.of(find.tree, len(self._rows.x))
        fit, free = FitProblem.of(template, training_sample(self._rows), problem.objective), template.values
        values = under_rules(template, fit, free, problem.domain, _MOST_TESTS)
        cancelled = np.where(np.abs(values) < _CANCELLED * np.abs(free), 0, values).clip(*template.bounds)
        for tree in map(template.filled, (cancelled, values)):
            error = problem.objective.error(evaluate(tree, self._rows.x), problem.observed, problem.weights)
            if error < np.inf and not breach(tree, problem.domain):
                measured = complexity(tree, problem.inputs, problem.settings)
                return replace(find, tree=tree, complexity=measured, error=error * (error > problem.floor))
        return None

    def _tidied(self, find: Candidate) -> Candidate:
        problem, form = self._problem, self._form
        if not problem.settings.form or (found := form.parts_of(find.tree)) is None:
            return find
        parts = found | {hole: rebuilt(found[hole], _bare) for hole in form.holes}
        if (tree := form.filled(upright(form, parts, training_sample(self._rows).x))) == find.tree:
            return find
        measured = complexity(tree, problem.inputs, problem.settings)
        is_no_worse = measured <= find.complexity and is_within_limits(tree, problem.settings, form)
        has_all_inputs = columns_used(tree) == columns_used(find.tree)
        return replace(find, tree=tree, complexity=measured) if is_no_worse and has_all_inputs else find

    @cached_property
    def _rows(self) -> Dataset:
        problem, count = self._problem, len(self._problem.y)
        x = np.vstack([problem.x, problem.groups.of_rows]) if problem.groups else problem.x
        held_out = np.zeros(count, dtype=bool)
        return Dataset(problem.inputs, "", x, problem.observed, problem.weights, held_out, np.arange(count))


def _bare(_: int, node: Tree) -> Tree:
    """Without the names that `Form.filled` gives, and the terms that a fit has cancelled."""
    if type(node) is Parameter:
        return Parameter(node.value)
    if not (isinstance(node, Call) and node.operator.name in ("add", "sub", "mul")):
        return node
    name, (first, last) = node.operator.name, node.operands
    if last == _ZERO:
        return last if name == "mul" else first
    if first == _ZERO and name != "sub":
        return first if name == "mul" else last
    return node
