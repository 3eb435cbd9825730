"""Formulas as features for another model."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.base import TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from srcore.errors import UserError
from srcore.estimators import display
from srcore.estimators.base import SearchEstimator
from srcore.estimators.features import choose_features
from srcore.estimators.outcome import Outcome
from srcore.estimators.parameters import as_value_errors
from srcore.estimators.rows import Rows
from srcore.expressions.latex import latex
from srcore.expressions.printing import short_text, text
from srcore.expressions.tree import Tree, size
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.selection.pick_names import Pick
from srcore.selection.safety import believable
from srcore.store.run import Run

METRICS = ("pearson", "spearman")


class ParetoGPTransformer(TransformerMixin, SearchEstimator):
    """Evolves formulas that correlate with the target, and returns several that are unlike each other.

    Under Pearson's metric, the first is the most accurate model, but for its scale and offset.
    The other parameters are those of `ParetoGPRegressor`.

    Parameters
    ----------
    n_components : int, default=5
        The most features to return.
    metric : {"pearson", "spearman"}, default="pearson"
    max_correlation : float, default=0.7
        No two features are more correlated than this, by the same metric.

    Attributes
    ----------
    features_ : DataFrame
        Each feature's formula, size and correlation with the target, in the order of the output.
    """

    n_components: int
    metric: str
    max_correlation: float

    def __init__(
        self,
        n_components: int = 5,
        *,
        metric: str = "pearson",
        max_correlation: float = 0.7,
        seconds: float | None = None,
        guesses: int | None = None,
        operators: Sequence[str] | None = None,
        max_size: int = Settings.max_size,
        validation: float | None = None,
        warm_start: bool = False,
        run_name: str | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`y` holds numbers, or two labels of any type. Ctrl-C ends the search early."""
        with as_value_errors():
            self._check_parameters()
            table, y, weights = self._begin(X, y, sample_weight)
            rows = Rows.of(table, _numbers(y), weights)
            # Every guess is scaled and shifted to fit, so the least squared error is the most correlation.
            (dataset,) = self._search(
                rows, [(rankdata(rows.y) if self.metric == "spearman" else rows.y, None)]
            )
        self._choose(dataset)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """NaN, with a warning, where a formula is undefined."""
        return self._evaluated(X, self._trees(), "Its feature is NaN there.")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The formulas, at full precision."""
        trees, given = self._trees(), _check_feature_names_in(self, input_features)
        names = self.inputs_ if self._encoding else list(map(str, given))
        return np.array([text(tree, names) for tree in trees], dtype=object)

    def sympy(self) -> list[Any]:
        """A SymPy expression for each feature."""
        from srcore.expressions.symbolic import to_sympy  # SymPy is slow to load, and transforming needs none

        return [to_sympy(tree, self.inputs_) for tree in self._trees()]

    def latex(self, digits: int | None = None) -> list[str]:
        """LaTeX for each feature, by default with all digits."""
        return [latex(tree, self.inputs_, digits) for tree in self._trees()]

    @property
    def features_(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "size": list(map(size, self._trees())),
                "correlation": [feature.correlation for feature in self._features],
                "formula": self.get_feature_names_out(),
            }
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    @classmethod
    def _takes(cls, settings: Settings) -> bool:
        return True

    def _fixed_settings(self) -> dict[str, Any]:
        return {"loss": Loss.SQUARED}

    def _check_parameters(self) -> None:
        if not isinstance(self.n_components, Integral) or self.n_components < 1:
            raise UserError(f"n_components must be a whole number from 1, not {self.n_components!r}.")
        if self.metric not in METRICS:
            raise UserError(f"metric must be 'pearson' or 'spearman', not {self.metric!r}.")
        if not isinstance(self.max_correlation, Real) or not 0 <= self.max_correlation < 1:
            raise UserError(f"max_correlation must be from 0 to below 1, not {self.max_correlation!r}.")

    def _load(self, runs: Sequence[Run]) -> None:
        self._check_parameters()
        super()._load(runs)
        self._choose(runs[0].dataset, runs[0].about.settings.classifies)

    def _choose(self, dataset: Dataset, classifies: bool = False) -> None:
        (outcome,) = self.outcomes_
        trees = [model.tree for model in (*outcome.front, *reversed(outcome.models.values()))]
        by_rank = self.metric == "spearman"
        best = _best(outcome, dataset, classifies).tree
        self._features = choose_features(
            best, trees, dataset, self.n_components, self.max_correlation, by_rank
        )

    def _trees(self) -> list[Tree]:
        check_is_fitted(self)
        return [feature.tree for feature in self._features]

    def _display(self) -> list[str]:
        rows = [(f"{each.correlation:.3f}", short_text(each.tree, self.inputs_)) for each in self._features]
        return [display.table((f"Correlation with {self.target_}", "Feature"), rows)]


def _best(outcome: Outcome, dataset: Dataset, classifies: bool) -> Model:
    """The most accurate pick or, if that is needlessly wild, the nearest simpler model that is not."""
    pick = outcome.chosen(Pick.ACCURATE)
    models = [*(model for model in outcome.front if model.complexity < pick.complexity), pick]
    trees, errors = [model.tree for model in models], [model.train_error for model in models]
    return models[believable(trees, errors, dataset, classifies)[-1]]


def _numbers(y: np.ndarray) -> np.ndarray:
    if y.dtype.kind in "biuf" or all(isinstance(value, Real) for value in y):
        return y.astype(np.float64)
    labels, positions = np.unique(y, return_inverse=True)
    if len(labels) > 2:
        raise UserError(f"A correlation needs numbers or two labels in y, not {len(labels):,} labels.")
    return positions.astype(np.float64)
