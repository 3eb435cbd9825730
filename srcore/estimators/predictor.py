"""What regressors and classifiers share: a chosen model, and the ways to read it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from srcore.diagnostics.remoteness import Neighbourhood
from srcore.errors import UserError
from srcore.estimators import display
from srcore.estimators.base import SearchEstimator
from srcore.estimators.parameters import as_value_errors
from srcore.expressions.latex import latex
from srcore.expressions.printing import text
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.model import Model
from srcore.selection.pick_names import PICKS
from srcore.store.run import Run
from srcore.tables.phrases import named

Choice = str | Mapping[Any, str]
"""A pick or a model's id. With several formulas, also one of those for each class or target that is named."""


class Predictor(SearchEstimator):
    model: Choice

    def formula(self, model: Choice | None = None) -> Any:
        """The formula as text, at full precision. With several, a dict by class or target."""
        return self._written(model, lambda tree: text(tree, self.inputs_))

    def sympy(self, model: Choice | None = None) -> Any:
        """The formula as a SymPy expression. With several, a dict by class or target."""
        from srcore.expressions.symbolic import to_sympy  # SymPy is slow to load, and predicting needs none

        return self._written(model, lambda tree: to_sympy(tree, self.inputs_))

    def latex(self, model: Choice | None = None, digits: int | None = None) -> Any:
        """The formula as LaTeX, by default with all digits. With several, a dict by class or target."""
        return self._written(model, lambda tree: latex(tree, self._symbols or self.inputs_, digits))

    def verdict(self, model: Choice | None = None) -> Any:
        """Whether to trust the formula, and why. Print it. With several, a dict by class or target."""
        models = self._chosen(model)
        with as_value_errors():
            return self._by_label(
                [outcome.verdict(each) for outcome, each in zip(self.outcomes_, models, strict=True)]
            )

    def far_from_training_rows(self, X: Any, model: Choice | None = None) -> np.ndarray:
        """True for each row that is far from all training rows, in the inputs that the formula uses.

        Nothing checked the formula there, even if each input is within its range.
        """
        trees = [each.tree for each in self._chosen(model)]
        if self._training is None:
            raise ValueError("This estimator is from a version that kept no rows. Fit it again.")
        used = sorted({column for tree in trees for column in columns_used(tree)})
        return Neighbourhood.of(self._training, used).is_far(self._inputs(X, trees))

    def _written(self, choice: Choice | None, write: Callable[[Tree], Any]) -> Any:
        return self._by_label([write(model.tree) for model in self._chosen(choice)])

    def _by_label(self, results: list[Any]) -> Any:
        return results[0] if len(results) == 1 else dict(zip(self._labels, results, strict=True))

    def _check_choice(self) -> None:
        """Before a search, so that a slip does not show only after it."""
        for choice in self.model.values() if isinstance(self.model, Mapping) else [self.model]:
            if choice not in PICKS and not re.fullmatch(r"[a-z][0-9-]+", str(choice)):
                raise UserError(
                    f"model must be one of {named(PICKS)}, or an id such as 'm41', not {choice!r}."
                )

    def _load(self, runs: Sequence[Run]) -> None:
        super()._load(runs)
        self._chosen()

    def _chosen(self, choice: Choice | None = None) -> list[Model]:
        """One model for each formula."""
        check_is_fitted(self)
        choice, count = self.model if choice is None else choice, len(self.outcomes_)
        labels = self._labels if count > 1 else []
        if not isinstance(choice, Mapping):
            if count > 1 and choice not in PICKS:
                kind = "target" if self.targets_ else "class"
                raise ValueError(f"Each {kind} has its own ids. Choose as in { ({labels[0]: choice})!r}.")
            choices = [choice] * count
        elif labels and choice.keys() <= set(labels):
            choices = [choice.get(label, "recommended") for label in labels]
        else:
            raise ValueError(f"model names {list(choice)}, but those with a formula are {labels}.")
        with as_value_errors():
            return [outcome.chosen(each) for outcome, each in zip(self.outcomes_, choices, strict=True)]

    def _values(self, table: Any, choice: Choice | None, otherwise: str) -> np.ndarray:
        return self._evaluated(table, [model.tree for model in self._chosen(choice)], otherwise)

    def _subjects(self) -> list[str]:
        """What each formula gives."""
        return list(self.targets_) or [self.target_]

    def _display(self) -> list[str]:
        try:
            models = self._chosen()
        except ValueError as problem:
            return [display.remark(str(problem))]
        return [
            display.model_and_front(subject, model, outcome, self._symbols or self.inputs_)
            for subject, model, outcome in zip(self._subjects(), models, self.outcomes_, strict=True)
        ]
