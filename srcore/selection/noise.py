"""Choosing the noise model: even, proportional to the value, or even but for outliers.

Each gets a short search of its own, and the one whose best formula makes the rows likeliest is taken.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from srcore.expressions.limits import MAX_OWN
from srcore.expressions.tree import columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.objective import Objective
from srcore.problem.rows import some_rows, subset
from srcore.problem.settings import Settings, Strategy
from srcore.search.search import Search
from srcore.selection.picks import Choice, choose

PILOT_ROWS, PILOT_ROUNDS, PILOT_GROUPS = 500, 2, 8
EVIDENCE, EVIDENCE_A_ROW = 2.0, 0.15
"""In nats. With less, noise that is not even may be chance, or is too slight to matter."""
ROUNDING = 1e-5
"""Misses that are all smaller, as a share of the target's range, are no noise of measurement."""
MISFIT = 0.3
"""Residuals that agree more than this with their nearest neighbours' are the formula's, and not noise."""
_OUTLIER_SCALE = 2.385
"""In standard deviations: the scale that loses 5% of the precision if there are no outliers."""
_MOST_ZEROS = 0.1
"""A target that is more often exactly 0 is a count or the like, and predicting 0 would seem precise."""
_FLOORS = (0, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3)
"""As shares of the target's mean size."""
_TAILS = 3
"""The degrees of freedom of Student's distribution, which stands for noise with outliers."""
_NORMAL_ENTROPY = math.log(2 * math.pi * math.e) / 2
_STUDENT_CONSTANT = math.log(_TAILS * math.pi) / 2 + math.lgamma(_TAILS / 2) - math.lgamma((_TAILS + 1) / 2)
_EVEN = Objective(loss=Loss.SQUARED)


def with_noise_model(settings: Settings, dataset: Dataset) -> Settings:
    """The settings with a loss in place of `auto`. The choice hangs on the training rows alone."""
    if settings.loss != Loss.AUTO:
        return settings
    train = np.flatnonzero(~dataset.held_out)
    if dataset.groups:  # a few groups, since each needs rows enough for its own parameters
        count = max(PILOT_ROWS * len(dataset.groups) // len(train), PILOT_GROUPS)
        train = train[np.isin(dataset.x[-1, train], np.unique(dataset.x[-1, train])[:count])]
    rows = subset(dataset, train[some_rows(len(train), PILOT_ROWS)])
    # Weights, error bars and a logarithm say what the noise is, and a target error is in the target's units.
    is_told = np.ptp(rows.weights) > 0 or rows.sigma is not None or settings.log_target
    is_told |= settings.target_error is not None or settings.strategy == Strategy.BOOSTING
    is_plain = not np.ptp(rows.y) or np.mean(rows.y == 0) > _MOST_ZEROS
    chosen = (
        _EVEN
        if is_told or is_plain
        else _likeliest(rows, Settings(workers=1, seed=0, guesses=settings.guesses, per=settings.per))
    )
    if chosen.noise_floor == 0 and not dataset.y.all():  # in a row that the pilots did not see
        chosen = replace(chosen, noise_floor=float(np.abs(rows.y[rows.y != 0]).min()))
    return replace(
        settings,
        loss=chosen.loss,
        outlier_scale=settings.outlier_scale or chosen.outlier_scale,
        noise_floor=chosen.noise_floor if settings.noise_floor is None else settings.noise_floor,
    )


@dataclass(frozen=True, eq=False)
class _Account:
    """A formula and a kind of noise, which together explain the rows."""

    model: Model
    objective: Objective
    length: float
    """In nats, with the evidence that this kind of noise needs."""


def _pilot(rows: Dataset, objective: Objective, pilots: Settings) -> Choice:
    settings = replace(pilots, **objective.noise_model)
    search = Search(rows, settings)
    with ThreadPoolExecutor(1, "pilot") as thread:
        while search.rounds < PILOT_ROUNDS and not search.ending:
            search.advance(thread)
    return choose(search.front, rows, settings)


def _likeliest(rows: Dataset, pilots: Settings) -> Objective:
    """Every kind of noise may take every pilot's formula, so that a lucky find favours none."""
    models, y = [*_pilot(rows, _EVEN, pilots)], rows.y
    evidence = EVIDENCE + EVIDENCE_A_ROW * len(y)
    # An amount that spans a decade is seldom as noisy at its low end as at its high one.
    is_wide = 0 < 10 * y.min() < y.max()
    # Most measured noise has tails a little heavy, and those are no outliers.
    needs = {Loss.SQUARED: 0, Loss.PROPORTIONAL: evidence / (3 if is_wide else 1), Loss.ROBUST: 2 * evidence}
    # The groups' own parameters follow some rows wholly, which makes the others look like outliers.
    needs[Loss.ROBUST] += MAX_OWN * len(np.unique(rows.x[-1])) * bool(rows.groups)

    def best(kind: Callable[[np.ndarray, np.ndarray], Objective]) -> _Account:
        accounts = []
        for model in dict.fromkeys(models):
            predicted = evaluate(model.tree, rows.x)
            objective = kind(predicted, y)
            length = surprisal(predicted, y, objective) + model.complexity
            accounts.append(_Account(model, objective, length + needs[objective.loss]))
        return min(accounts, key=attrgetter("length"))

    def is_exact() -> bool:
        return any(np.abs(evaluate(each.tree, rows.x) - y).max() < ROUNDING * np.ptp(y) for each in models)

    if is_exact():
        return _EVEN
    models += _pilot(rows, best(_proportional).objective, pilots)
    if is_exact():
        return _EVEN
    if (hint := best(_with_outliers)).length < best(_even).length + needs[Loss.ROBUST]:
        models += _pilot(rows, hint.objective, pilots)
    chosen = min(map(best, (_even, _proportional, _with_outliers)), key=attrgetter("length"))
    return _EVEN if is_exact() or _misfit(chosen, rows) > MISFIT else chosen.objective


def _even(predicted: np.ndarray, y: np.ndarray) -> Objective:
    return _EVEN


def _proportional(predicted: np.ndarray, y: np.ndarray) -> Objective:
    floors = (float(f"{share * np.abs(y).mean():.2g}") for share in _FLOORS if share or y.all())
    objectives = (Objective(loss=Loss.PROPORTIONAL, noise_floor=floor) for floor in floors)
    return min(objectives, key=lambda objective: surprisal(predicted, y, objective))


def _with_outliers(predicted: np.ndarray, y: np.ndarray) -> Objective:
    sizes = np.abs(y - predicted)
    deviation = 1.483 * np.median(sizes) or sizes.mean() or np.ptp(y)
    # Where most of a target is all but 0, so are most misses, and the others would overflow beside them.
    deviation = max(deviation, np.spacing(np.abs(y).max()))
    return Objective(loss=Loss.ROBUST, outlier_scale=float(f"{_OUTLIER_SCALE * deviation:.2g}"))


def surprisal(predicted: np.ndarray, y: np.ndarray, objective: Objective) -> float:
    """Minus the log-likelihood of the target under the noise that a loss stands for, at its best scale."""
    with np.errstate(all="ignore"):
        residuals = objective.residuals(predicted, y)
        unit = np.abs(residuals).max() or 1.0
        squares = (residuals / unit) ** 2
        variance = squares.mean()
        each = _NORMAL_ENTROPY
        if objective.loss == Loss.ROBUST:
            for _ in range(30):
                variance = np.mean(squares * (_TAILS + 1) / (_TAILS + squares / variance))
            each = _STUDENT_CONSTANT + (_TAILS + 1) / 2 * np.log1p(squares / variance / _TAILS).mean()
        elif objective.loss == Loss.PROPORTIONAL:
            each -= np.log(objective.proportional_slopes(y, predicted)).mean()
        total = len(y) * float(each + np.log(unit) + np.log(variance) / 2)
    return np.inf if np.isnan(total) else total


def _misfit(account: _Account, rows: Dataset) -> float:
    """The rank correlation of each residual with that of the nearest row, less what chance could give."""
    places = np.arange(len(rows.y))
    distances = np.abs(np.subtract.outer(places, places)) / len(places)  # to break ties
    np.fill_diagonal(distances, np.inf)
    for values in rows.x[columns_used(account.model.tree)]:
        levels = np.searchsorted(np.sort(values), values)
        distances += np.subtract.outer(levels, levels) ** 2
    ranks = account.objective.residuals(evaluate(account.model.tree, rows.x), rows.y).argsort().argsort()
    return float(np.corrcoef(ranks, ranks[distances.argmin(axis=1)])[0, 1]) - 2 / len(ranks) ** 0.5
