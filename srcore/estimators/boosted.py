"""Gradient boosting of small formulas."""

from collections.abc import Callable, Sequence
from typing import Any

from srcore.estimators.classifier import ParetoGPClassifier
from srcore.estimators.predictor import Choice
from srcore.estimators.regressor import ParetoGPRegressor
from srcore.problem.settings import Settings, Strategy


class _Boosted:
    learning_rate: float

    def _fixed_settings(self) -> dict[str, Any]:
        return {"strategy": Strategy.BOOSTING, "learning_rate": self.learning_rate}


class BoostedGPRegressor(_Boosted, ParetoGPRegressor):
    """Predicts with a sum of small formulas, each fitted to the gradient that those before it left.

    The parameters and attributes are those of `ParetoGPRegressor`, but for these.

    Parameters
    ----------
    learning_rate : float
        The share of each best step that is taken, up to 1. Less is more careful, and needs more terms.
    max_size : int, default=100
        The most nodes in the formula of one term, which is never searched for beyond 25.
    validation : float, optional
        The share of rows that decide when to stop and which sum to recommend. With none, its size decides.

    Attributes
    ----------
    front_ : DataFrame
        The partial sums, from the constant on.
    """

    def __init__(
        self,
        *,
        seconds: float | None = None,
        guesses: int | None = None,
        learning_rate: float = Settings.learning_rate,
        loss: str | Callable[..., float] = "squared",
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


class BoostedGPClassifier(_Boosted, ParetoGPClassifier):
    """Sums small formulas into the log-odds of the second class or, with more, of each against the rest.

    The parameters and attributes are those of `ParetoGPClassifier` and `BoostedGPRegressor`.
    """

    def __init__(
        self,
        *,
        seconds: float | None = None,
        guesses: int | None = None,
        learning_rate: float = Settings.learning_rate,
        loss: str | Callable[..., float] = "log",
        operators: Sequence[str] | None = None,
        max_size: int = Settings.max_size,
        model: Choice = "recommended",
        validation: float | None = None,
        warm_start: bool = False,
        run_name: str | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep(locals())
