"""The model under judgement, with the rows that it answers to."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from srcore.boosting.outline import is_long_sum
from srcore.boosting.sums import Sum
from srcore.diagnostics.classes import ClassFit, class_fit
from srcore.diagnostics.factors import Factor, factors_of, factors_used
from srcore.diagnostics.fit import Fit, fit_of
from srcore.diagnostics.poles import Finding, findings
from srcore.diagnostics.questions import Questions, questions_of
from srcore.expressions.outputs import probability
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Tree, substituted
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.rows import predictions
from srcore.problem.settings import Settings
from srcore.problem.symbols import Symbol, Symbols
from srcore.runs.verdicts import verdict_on
from srcore.store.catalog import open_run
from srcore.store.run import Run
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import in_own_inputs
from srcore.verdict.record import Verdict

from .scales import digits

T = TypeVar("T")
_MOST_REMEMBERED = 512
_MEMORIES: WeakKeyDictionary[Dataset, dict[Hashable, Any]] = WeakKeyDictionary()
_GUARD = Lock()


@dataclass(frozen=True)
class Subject:
    run: Run
    model: Model
    dataset: Dataset
    """With nothing held out, if the model was refitted on all rows."""

    @property
    def tree(self) -> Tree:
        return self.model.tree

    @property
    def settings(self) -> Settings:
        return self.run.about.settings

    @property
    def classes(self) -> Classes | None:
        return self.run.about.classes

    @cached_property
    def symbols(self) -> Symbols:
        return self.run.symbols()

    def symbol(self, column: str) -> Symbol:
        """A category, or a column that only derived ones read, goes by its own name."""
        return next(
            (each for each in self.symbols.all if each.column == column), Symbol(column, column, column)
        )

    def title(self, column: str, with_unit: bool = True) -> str:
        """For an axis, as in `t, age (days)`."""
        symbol = self.symbol(column)
        is_plain = symbol.name.casefold() in symbol.label.casefold().split() or symbol.name == column
        return f"{symbol.name}, " * (not is_plain) + (symbol.title if with_unit else symbol.label)

    @property
    def titled(self) -> Dataset:
        """The rows, with their columns named for axes."""

        def name() -> Dataset:
            inputs = tuple(map(self.title, self.dataset.inputs))
            return replace(self.dataset, inputs=inputs, target=self.symbols.target.title)

        return remembered(self.dataset, self.symbols, name)

    @property
    def is_balanced(self) -> bool:
        return bool(self.run.about.source.recipe.get("balance"))

    @property
    def is_weighted(self) -> bool:
        return remembered(self.dataset, "weighted", lambda: bool(np.ptp(self.dataset.weights)))

    @property
    def as_predicted(self) -> tuple[Tree, Dataset]:
        """The formula and the rows in the terms of a prediction: for classes, the probability."""
        if not self.classes:
            return self.tree, self.titled
        name = f"P({self.symbols.target.name} = {self.classes.positive})"
        return probability(self.tree), remembered(
            self.titled, name, lambda: replace(self.titled, target=name)
        )

    @property
    def all_factors(self) -> tuple[Factor, ...]:
        def find() -> tuple[Factor, ...]:
            return factors_of(self.dataset, Encoding.from_json(self.run.about.source.encoding).features)

        return remembered(self.dataset, "factors", find)

    @property
    def factors(self) -> list[Factor]:
        """Those that the formula uses."""
        return factors_used(self.tree, self.all_factors)

    @property
    def questions(self) -> Questions:
        def find() -> Questions:
            return questions_of(self.dataset, Encoding.from_json(self.run.about.source.encoding))

        return remembered(self.dataset, "questions", find)

    @property
    def written_out(self) -> "Subject":
        """With the derived columns that are made of other inputs replaced, so that they move with those."""
        trees = in_own_inputs(self.dataset.inputs, self.questions.features)
        return replace(self, model=replace(self.model, tree=substituted(self.tree, dict(enumerate(trees)))))

    @property
    def fit(self) -> Fit:
        return self.result(("fit", self.symbols), lambda: fit_of(*self.as_predicted))

    @property
    def class_fit(self) -> ClassFit:
        return self.result("classes", lambda: class_fit(predictions(self.tree, self.dataset), self.dataset))

    @property
    def poles(self) -> list[Finding]:
        if not self.is_long_sum:
            return self.result("poles", lambda: findings(self.tree, self.dataset, self.all_factors))
        # The sums of a run share their parts, so each part is examined once.
        known: dict[Tree, list[Finding]] = remembered(self.dataset, "poles of parts", dict)
        shapes = [part.shape for part in Sum.of(self.tree, self.settings.log_target).parts]
        for shape in shapes:
            if shape not in known:
                known[shape] = findings(shape, self.dataset, self.all_factors)
        return sorted((each for shape in shapes for each in known[shape]), key=lambda each: each.gravity)

    @property
    def verdict(self) -> Verdict:
        summary = self.run.summary()
        key = "verdict", self.model.id, summary.state.recommended, summary.state.front
        return remembered(self.dataset, key, lambda: verdict_on(self.run, summary, self.model))

    @property
    def is_long_sum(self) -> bool:
        return is_long_sum(self.tree, self.settings)

    def result(self, name: Hashable, work_out: Callable[[], T]) -> T:
        """A small result about this formula, worked out once for each loss that the run has had."""
        return remembered(self.dataset, (name, self.tree, self.settings), work_out)

    def text(self, part: Tree) -> str:
        return short_text(part, self.symbols.names, digits(self.run, self.tree))


def open_subject(run_id: str, model_id: str) -> Subject:
    run = open_run(run_id)
    model = scored(run, model_id)
    return Subject(run, model, run.dataset_for(model))


def scored(run: Run, model_id: str) -> Model:
    """The store scores a sampled guess on all rows each time, which takes too long for a slider."""
    if model_id.startswith("g"):
        return remembered(run.dataset, (model_id, run.about.settings), lambda: run.model(model_id))
    return run.model(model_id)


def remembered(dataset: Dataset, key: Hashable, work_out: Callable[[], T]) -> T:
    """Results last as long as their run is open, and the least recently used go first."""
    with _GUARD:
        memory = _MEMORIES.setdefault(dataset, {})
        if key in memory:
            memory[key] = memory.pop(key)
            return memory[key]
    result = work_out()
    with _GUARD:
        memory[key] = result
        if len(memory) > _MOST_REMEMBERED:
            del memory[next(iter(memory))]
    return result
