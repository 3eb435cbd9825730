"""What all the estimators share: fitting, the front, and loading a stored run."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from srcore.errors import UserError
from srcore.estimators import display
from srcore.estimators.frames import check_complete, check_numbers, encoded
from srcore.estimators.groups import Groups
from srcore.estimators.outcome import Outcome
from srcore.estimators.parameters import (
    as_value_errors,
    check_takes_weights,
    parameters_from,
    seed_from,
    settings_from,
)
from srcore.estimators.rows import Rows
from srcore.estimators.searching import search
from srcore.estimators.storing import find_runs, outcome_of, search_in_store
from srcore.expressions.printing import text
from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.error_bars import weighted_for
from srcore.problem.giving_units import with_units
from srcore.problem.losses import Loss
from srcore.problem.own_settings import own_settings
from srcore.problem.rows import some_rows
from srcore.problem.settings import OwnLossSettings, Settings
from srcore.problem.symbols import chosen_symbols, symbols_for
from srcore.search.typed_seeds import spelt_out
from srcore.store import ids
from srcore.store.run import Run
from srcore.tables.classes import Classes
from srcore.tables.encoding import Encoding
from srcore.tables.recipe import Recipe

_MOST_KEPT_CELLS = 500_000


def _kept_inputs(dataset: Dataset) -> np.ndarray:
    """Of a large table a sample, so that a pickle stays small."""
    train = np.flatnonzero(~dataset.held_out)
    return dataset.x[:, train[some_rows(len(train), max(_MOST_KEPT_CELLS // len(dataset.x), 1000))]]


def _target_names(y: np.ndarray, headings: Any, inputs: Sequence[str]) -> tuple[str, ...]:
    """None for a single target."""
    if y.ndim == 1:
        return ()
    is_named = headings is not None and all(isinstance(each, str) for each in headings)
    names = tuple(headings if is_named else (f"y{column}" for column in range(y.shape[1])))
    for name in set(names).intersection(inputs):
        raise UserError(f"{name!r} is one of the targets, so it cannot also be a column of X.")
    return Recipe(targets=names).targets


class SearchEstimator(BaseEstimator, ABC):
    """A subclass's constructor sets the parameters declared here, and any that are named after a setting."""

    validation: float | None
    warm_start: bool
    run_name: str | None
    settings: dict[str, Any] | None
    n_jobs: int | None
    random_state: Any

    inputs_: tuple[str, ...]
    """The names that formulas use."""
    targets_: tuple[str, ...] = ()
    """The columns of a y that has several."""
    outcomes_: tuple[Outcome, ...]
    """One for each formula."""
    _encoding: Encoding | None
    """How a loaded run's inputs follow from its file's columns."""
    _training: np.ndarray | None = None
    """The training rows' inputs, to tell how far others are from them. Pickles of 0.3 have none."""
    _symbols: tuple[str, ...] | None = None
    """What LaTeX and notebooks call the inputs."""
    _groups: Groups | None = None
    _classifies = False
    _takes_several_targets = False

    def _keep(self, arguments: Mapping[str, Any]) -> None:
        """Each of a constructor's arguments as it is, under its own name, as scikit-learn requires."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    @classmethod
    def from_run(cls, *runs: str, **parameters: Any) -> Self:
        """A stored run, by its id or name, as a fitted estimator. Several classes have a run each."""
        with as_value_errors():
            opened = [run for key in runs for run in find_runs(key)]
            several = len(opened) > 1 and len({ids.parent_of(run.id) or run.id for run in opened}) == 1
            if several and not cls._takes_several_targets:
                raise UserError(f"{cls.__name__} loads one target. Name a member, such as {opened[0].id}.")
            if not opened or (len(opened) > 1 and not (cls._classifies or several)):
                raise UserError(f"{cls.__name__} loads one run, not {len(opened)}.")
            about = opened[0].about
            if not all(cls._takes(run.about.settings) for run in opened):
                raise UserError(f"{cls.__name__} cannot load this run. srcore.load_run picks the estimator.")
            stored = parameters_from(about.settings, cls._get_param_names())
            self = cls(**stored | parameters)
            if "settings" not in parameters and self.settings:
                free = self.settings.keys() - self._fixed_settings().keys()
                self.settings = {name: self.settings[name] for name in sorted(free)} or None
            self._encoding = Encoding.from_json(about.source.encoding)
            self.feature_names_in_ = np.array(list(self._encoding.spellings), dtype=object)
            self.n_features_in_ = len(self.feature_names_in_)
            self.inputs_, self.target_, self._seed = about.inputs, about.target, about.settings.seed or 0
            if several:
                self.targets_ = tuple(run.about.target for run in opened)
                if any(run.about.inputs != about.inputs for run in opened):
                    raise UserError(
                        f"These targets have different inputs. Load each, such as {opened[0].id}."
                    )
            self._load(opened)
        return self

    @property
    def front_(self) -> pd.DataFrame:
        """The models that nothing dominates, from simple to complex."""
        check_is_fitted(self)
        frames = [self._front(outcome) for outcome in self.outcomes_]
        if len(frames) == 1:
            return frames[0]
        name = "target" if self.targets_ else "class"
        return pd.concat(frames, keys=self._labels, names=[name]).reset_index(0).reset_index(drop=True)

    @property
    def _labels(self) -> list[Any]:
        """Of several formulas: their targets or their classes."""
        return list(self.targets_) or self.classes_.tolist()

    @property
    def run_ids_(self) -> list[str]:
        """The stored runs: none without a `run_name`, and otherwise one for each formula."""
        check_is_fitted(self)
        return [outcome.run_id for outcome in self.outcomes_ if outcome.run_id]

    @property
    def guesses_(self) -> int:
        """How many guesses were made, those before a warm start included."""
        check_is_fitted(self)
        return sum(outcome.checkpoint.guesses for outcome in self.outcomes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "outcomes_")

    @classmethod
    def _takes(cls, settings: Settings) -> bool:
        """Whether a run with these settings can be loaded."""
        return settings.classifies == cls._classifies

    def _fixed_settings(self) -> dict[str, Any]:
        """The settings that make the estimator what it is."""
        return {}

    @abstractmethod
    def _display(self) -> list[str]:
        """Pieces of HTML about the fitted estimator."""

    def _html_repr(self) -> str:
        return (
            display.page(repr(self), self._display())
            if self.__sklearn_is_fitted__()
            else super()._html_repr()
        )

    def _load(self, runs: Sequence[Run]) -> None:
        self.outcomes_, self._training = tuple(map(outcome_of, runs)), _kept_inputs(runs[0].dataset)
        self._symbols = runs[0].symbols().chosen_names

    def _begin(
        self, table: Any, y: Any, weights: Any, **checks: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arguments of `fit` as arrays. Unless the start is warm, the last fit is forgotten."""
        if not self.warm_start and self.__sklearn_is_fitted__():
            del self.outcomes_
        fresh, target = not self.__sklearn_is_fitted__(), getattr(y, "name", None)
        headings = getattr(y, "columns", None)
        if not fresh and self._encoding and tuple(self._encoding.spellings) != self.inputs_:
            raise UserError("This run made its inputs from other columns. Go on with 'paretoscope resume'.")
        for name, values in (("X", table), ("y", y), ("sample_weight", weights)):
            check_complete(values, name)
        check_numbers(table)
        table, y = validate_data(self, table, y, reset=fresh, dtype=np.float64, **checks)
        if fresh:
            names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(table.shape[1])])
            self.inputs_, self._seed, self._encoding = tuple(names), seed_from(self.random_state), None
            self.target_ = target if isinstance(target, str) and target.strip() else "y"
            while self.target_ in self.inputs_:
                self.target_ += "'"
            self.targets_ = _target_names(y, headings, self.inputs_)
        elif len(self.targets_) != len(_target_names(y, None, ())):
            raise UserError("A warm start needs as many columns in y as before.")
        if len(set(self.inputs_)) < len(self.inputs_):
            raise UserError("Two columns of X have the same name, so a formula could not tell them apart.")
        weights = _check_sample_weight(weights, table, dtype=np.float64, ensure_non_negative=True)
        if not weights.any():
            raise UserError("Every weight is zero, so there are no rows to fit.")
        return table, y, weights

    def _search(self, rows: Rows, targets: Sequence[tuple[np.ndarray, Classes | None]]) -> list[Dataset]:
        """Finds a front for each target, on the same training rows."""
        settings = self._settings(weighted=bool((rows.weights != rows.weights[0]).any()))
        if self.validation is not None and not isinstance(self.validation, Real):
            raise UserError(f"validation must be a share of the rows, such as 0.2, not {self.validation!r}.")
        if settings.per and not self._groups:
            raise UserError(f"{type(self).__name__} cannot take parameters for each group (per).")
        held_out, notes = rows.split(self.validation, self._seed, self._classifies, settings.per)
        groups = self._groups.numbering.known if self._groups else ()
        shared = rows.weights, held_out, rows.numbers, tuple(notes), rows.sigma, groups
        datasets, own = [], []
        for name, (y, _) in zip(self.targets_ or [self.target_] * len(targets), targets, strict=True):
            its = own_settings(settings, name, self.targets_)
            symbols = symbols_for(self.inputs_, name, chosen_symbols(its.symbol), self.targets_)
            datasets.append(weighted_for(Dataset(self.inputs_, name, rows.x, y, *shared), its.objective))
            own.append(with_units(spelt_out(its, symbols), datasets[-1], self.targets_)[0])
        self._symbols, earlier = symbols.chosen_names, getattr(self, "outcomes_", [None] * len(targets))
        if self.run_name is None:
            outcomes = search(datasets, own, earlier, self.random_state is not None, self.warm_start)
        else:
            classes = [labels for _, labels in targets]
            outcomes = search_in_store(
                self.run_name, datasets, classes, own, earlier, self.targets_, self._groups
            )
        self.outcomes_, self._training = tuple(outcomes), _kept_inputs(datasets[0])
        return datasets

    def _settings(self, weighted: bool) -> Settings:
        fixed = {"loss": Loss.LOG if self._classifies else Loss.SQUARED} | self._fixed_settings()
        settings = settings_from(self.get_params(deep=False), fixed, self._seed)
        if settings.classifies != self._classifies:
            losses = ", ".join(loss for loss in Loss if loss.classifies == self._classifies)
            raise UserError(f"The loss of {type(self).__name__} is a function or one of: {losses}.")
        if isinstance(settings, OwnLossSettings) and weighted:
            check_takes_weights(settings)
            return replace(settings, weighted=True)
        return settings

    def _inputs(self, table: Any, trees: Iterable[Tree]) -> np.ndarray:
        """Inputs by rows, for these formulas."""
        with as_value_errors():
            if self._encoding is None:
                check_complete(table, "X")
                return validate_data(self, table, reset=False, dtype=np.float64).T
            return encoded(table, self._encoding, {column for tree in trees for column in columns_used(tree)})

    def _evaluated(self, table: Any, trees: Sequence[Tree], otherwise: str) -> np.ndarray:
        """Rows by formulas, NaN where there is no value. `otherwise` tells the user what becomes of those."""
        x = self._inputs(table, trees)
        # Some operators, such as a power of zero, would hide a missing input.
        values = np.column_stack(
            [
                np.where(np.isnan(x[columns_used(tree)]).any(axis=0), np.nan, evaluate(tree, x))
                for tree in trees
            ]
        )
        if (rows := np.flatnonzero(np.isnan(values).any(axis=1))).size:
            warnings.warn(
                f"The formula has no value on {rows.size:,} of {len(values):,} rows, first at position "
                f"{rows[0]}. {otherwise}",
                RuntimeWarning,
                stacklevel=4,
            )
        return values

    def _front(self, outcome: Outcome) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "id": model.id,
                "complexity": model.complexity,
                "size": model.size,
                "train_error": model.train_error,
                "validation_error": np.nan if model.validation_error is None else model.validation_error,
                "pick": outcome.picked_as(model),
                "formula": text(model.tree, self.inputs_),
            }
            for model in outcome.front
        )
