"""A formula for a number."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from srcore.errors import UserError
from srcore.estimators.frames import check_complete, error_bars, warn_of_new_groups, without_column
from srcore.estimators.groups import Groups, without_groups
from srcore.estimators.parameters import as_value_errors
from srcore.estimators.predictor import Choice, Predictor
from srcore.estimators.rows import Rows
from srcore.expressions.tree import Tree, group_parameters
from srcore.problem.settings import Settings
from srcore.tables.table import Column


class ParetoGPRegressor(RegressorMixin, Predictor):
    """Finds the whole trade-off between error and complexity, and predicts with one formula from it.

    Parameters
    ----------
    seconds, guesses : float and int, optional
        The search ends at whichever comes first. With neither, it takes 60 seconds.
    loss : str or callable, default="auto"
        "auto" chooses "squared", "proportional" or "robust" to suit the noise. Also "absolute", "relative",
        "huber", "quantile", "worst", or `function(y_true, y_pred)`.
    operators : list of str, optional
        By default add, sub, mul, div, square, sqrt, exp, log, sin, cos, min, max and step.
    max_size : int, default=100
        The most nodes that a formula may have.
    model : str, default="recommended"
        The model that predicts: "recommended", "accurate", "elbow" or an id from `front_`.
        It can be set after `fit`.
    validation : float, optional
        The share of rows kept from the search, to judge its models on. Repeats count as one row.
        By default 0.2, or 0 under 200 rows.
    sigma : str, optional
        The column of X that holds error bars: the standard deviation of each row's y. It is no input.
    warm_start : bool, default=False
        Whether another `fit` goes on from the last.
    run_name : str, optional
        Stores the search under this name, so that the dashboard shows it.
    settings : dict, optional
        Any other setting of the search, such as `{"complexity": "nonlinearity"}`.
    n_jobs : int, optional
        Cores to search on: one by default, and -1 for all.
    random_state : int or RandomState, optional

    Attributes
    ----------
    front_ : DataFrame
        The models that nothing dominates, from simple to complex.
    guesses_ : int
    run_ids_ : list of str
    """

    sigma: str | None = None
    _takes_several_targets = True

    def __init__(
        self,
        *,
        seconds: float | None = None,
        guesses: int | None = None,
        loss: str | Callable[..., float] = "auto",
        operators: Sequence[str] | None = None,
        max_size: int = Settings.max_size,
        model: Choice = "recommended",
        validation: float | None = None,
        sigma: str | None = None,
        warm_start: bool = False,
        run_name: str | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sigma: Any = None) -> Self:
        """`sigma` is the standard deviation of each y, or of all. Ctrl-C ends early, and keeps the front.

        Each column of a y that has several gets a front. They share the split, the seconds and the guesses.
        """
        with as_value_errors():
            self._check_choice()
            bars = error_bars(X, self.sigma, sigma)
            if bars is not None and sample_weight is not None:
                raise UserError("sigma gives each row its weight, so there cannot also be a sample_weight.")
            several = np.shape(np.asarray(y))[1:] > (1,)
            if several and bars is not None:
                raise UserError("sigma belongs to one target. Fit that one alone, or leave it out.")
            inputs, labels = self._apart(without_column(X, self.sigma))
            table, y, weights = self._begin(inputs, y, sample_weight, y_numeric=True, multi_output=several)
            table, weights = self._with_groups(table, weights, labels)
            if bars is not None:
                if bars.shape not in (y.shape, (1,)):
                    raise UserError(f"sigma has the shape {bars.shape}, but y has {len(y):,} rows.")
                bars = np.broadcast_to(bars, y.shape)
            columns = y.astype(np.float64).reshape(len(y), -1).T
            rows = Rows.of(table, columns[0], weights, bars)
            self._search(rows, [(each[rows.numbers - 1], None) for each in columns])
        return self

    def predict(self, X: Any, model: Choice | None = None) -> np.ndarray:
        """NaN, with a warning, where the formula is undefined."""
        values = self._values(X, model, "Their predictions are NaN.")
        return values if self.targets_ else values[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R². It is worked out in units of the target's size, since squares of 1e160 would overflow."""
        from sklearn.metrics import r2_score  # slow to load

        with as_value_errors():
            check_complete(y, "y")
        observed = np.asarray(y, dtype=np.float64)
        _, power = np.frexp(np.abs(observed).max(axis=0, initial=0))
        scaled = (np.ldexp(each, -power) for each in (observed, self.predict(X)))
        return float(r2_score(*scaled, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _inputs(self, table: Any, trees: Iterable[Tree]) -> np.ndarray:
        table = without_column(table, self.sigma)
        if self._encoding or not self._groups:
            return super()._inputs(table, trees)
        with as_value_errors():
            inputs, labels = without_groups(table, self._groups.numbering.column)
        warn_of_new_groups(labels, self._groups.numbering)
        return np.vstack([super()._inputs(inputs, trees), self._groups.numbers(labels)])

    def group_values(self, model: Choice | None = None) -> Any:
        """With the setting `per`: a table of each group's own parameters. With several targets, a dict."""
        check_is_fitted(self)
        groups = self._encoding.groups if self._encoding else self._groups and self._groups.numbering
        if not groups:
            raise ValueError("There are no groups. Name their column, as in settings={'per': 'subject'}.")
        index = pd.Index(groups.known, name=groups.column)
        return self._written(
            model,
            lambda tree: pd.DataFrame({each.name: each.values for each in group_parameters(tree)}, index),
        )

    def _apart(self, table: Any) -> tuple[Any, Column | None]:
        """The inputs, and the column that tells the groups apart."""
        per = self.settings.get("per") if isinstance(self.settings, Mapping) else None
        return (table, None) if per is None else without_groups(table, per)

    def _with_groups(
        self, table: np.ndarray, weights: np.ndarray, labels: Column | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's group comes last. One that is too small to fit has no weight."""
        groups = Groups.of(labels, weights > 0) if labels else None
        if self.__sklearn_is_fitted__() and groups != self._groups:
            raise UserError("A warm start needs the same groups as before.")
        self._groups = groups
        if not (labels and groups):
            return table, weights
        self.inputs_, numbers = (*self.inputs_[: table.shape[1]], labels.name), groups.numbers(labels)
        return np.column_stack([table, np.nan_to_num(numbers)]), weights * ~np.isnan(numbers)
