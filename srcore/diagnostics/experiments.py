"""What to measure next: settings at which an ensemble's members disagree, away from what is known."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from srcore.diagnostics.ensembles import votes
from srcore.diagnostics.factors import Factor, factors_used
from srcore.diagnostics.questions import Question, Questions
from srcore.errors import UserError
from srcore.expressions.tree import Tree, evaluate
from srcore.kernels.constraints import bounds
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain, surroundings
from srcore.problem.losses import probability
from srcore.problem.objective import Objective
from srcore.problem.rows import some_rows
from srcore.tables.features import SECONDS_IN
from srcore.tables.phrases import counted

USUAL_EXPERIMENTS, MOST_EXPERIMENTS = 10, 200
_CANDIDATES = 4096
_KNOWN_ROWS = 2000
_CLEARANCE = 0.03
"""How far a suggestion keeps from a member's pole, as a share of each input's range."""
_LONE_VOICE = 0.05
"""What the member that is furthest from the median counts for."""

Limits = tuple[float, float] | list[int]
"""The lowest and the highest value of a number, or the levels allowed of a category."""


@dataclass(frozen=True, eq=False)
class Experiments:
    """The most useful first. For classes, the predictions are probabilities."""

    factors: Sequence[Question]
    """The file's columns."""
    settings: np.ndarray
    """Factors by experiments."""
    predicted: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    notes: tuple[str, ...]


def ends_of(factor: Question, low: str, high: str) -> tuple[float, float]:
    """A range as it was typed. A blank end is that of the training rows."""

    def end(text: str, usual: float) -> float:
        try:
            return factor.parsed(text) if text.strip() else usual
        except ValueError:
            raise UserError(f"The range of {factor.name!r} needs {factor.example}, not {text!r}.") from None

    return end(low, factor.low), end(high, factor.high)


def suggest(
    members: Sequence[Tree],
    dataset: Dataset,
    objective: Objective,
    questions: Questions,
    limits: Mapping[str, Limits],
    count: int,
) -> Experiments:
    """Each has the greatest disagreement times distance to the nearest row or earlier suggestion.

    `limits` go by the questions' keys, and default to the training range.
    """
    if not 1 <= count <= MOST_EXPERIMENTS:
        raise UserError(f"Ask for 1 to {MOST_EXPERIMENTS} experiments, not {count}.")
    if not (factors := questions.behind(members)):
        raise UserError("Every member is a constant, so no setting tells them apart.")
    random, rows = np.random.default_rng(0), dataset.x[:, some_rows(len(dataset.y), _KNOWN_ROWS)]
    tried = np.array([_draws(each, limits.get(each.key), random) for each in factors])
    x = questions.inputs({each.key: values for each, values in zip(factors, tried, strict=True)}, _CANDIDATES)
    lowest, middle, highest = votes(members, x, objective.classifies)
    if np.isnan(middle).all():
        raise UserError("The ensemble has no value within these ranges.")
    usable = _is_clear(members, x)
    if not usable.any():
        raise UserError("Throughout these ranges a member is next to a pole, or to having no value.")
    low, high = surroundings(dataset, objective.classifies).limits
    # Far beyond the rows every band may be wild, and then that is no fault of one member.
    if (tame := usable & (highest <= lowest + (high - low))).sum() >= count:
        usable = tame
    spread = np.zeros(_CANDIDATES)
    spread[usable] = _disagreement(members, x[:, usable], dataset, objective)
    # A run keeps its rows as its own inputs, so distance is measured in those.
    used = list(dict.fromkeys(each for member in members for each in factors_used(member, questions.factors)))
    places = np.nan_to_num(_places(used, x))
    away = KDTree(_places(used, rows)).query(places)[0]
    # Where every setting has been measured, as with a few levels, one is worth measuring again.
    away = np.maximum(away, 1e-9)
    chosen: list[int] = []
    while len(chosen) < count and (worth := spread * away).any():
        chosen.append(int(worth.argmax()))
        away = np.minimum(away, np.linalg.norm(places - places[chosen[-1]], axis=1))
    if not chosen:
        raise UserError("The members agree throughout these ranges. Widen them, or pool more runs.")
    notes = []
    if (undefined := np.isnan(middle).mean()) >= 0.005:
        notes.append(
            f"In {undefined:.0%} of these ranges a member has no value, so nothing is suggested there."
        )
    if len(chosen) < count:
        notes.append(f"These ranges leave only {counted(len(chosen), 'setting')} to suggest.")
    return Experiments(
        factors, tried[:, chosen], middle[chosen], lowest[chosen], highest[chosen], tuple(notes)
    )


def _is_clear(members: Sequence[Tree], x: np.ndarray) -> np.ndarray:
    """Whether every member has a value throughout a small box around each setting."""
    low, high = np.fmin.reduce(x, axis=1)[:, None], np.fmax.reduce(x, axis=1)[:, None]
    reach = _CLEARANCE * (high - low) * ~Domain(x).switches[:, None]
    box = np.maximum(x - reach, low), np.minimum(x + reach, high)
    return np.all([np.isfinite(bounds(member, *box)).all(axis=0) for member in members], axis=0)


def _disagreement(
    members: Sequence[Tree], x: np.ndarray, dataset: Dataset, objective: Objective
) -> np.ndarray:
    """The band's width without its furthest member. Beyond the target's range, wider tells no more."""
    values = np.array([evaluate(member, x) for member in members])
    values = probability(values) if objective.classifies else values
    values = np.take_along_axis(values, np.abs(values - np.median(values, axis=0)).argsort(axis=0), axis=0)

    def width(band: np.ndarray) -> np.ndarray:
        low, high = band.min(axis=0), band.max(axis=0)
        if objective.is_relative:
            return (high - low) / np.maximum(np.abs(high) + np.abs(low), 1e-300)
        return np.minimum(high - low, np.ptp(dataset.y) or np.inf)

    return width(values[:-1]) + _LONE_VOICE * width(values)


def _draws(factor: Question, limits: Limits | None, random: np.random.Generator) -> np.ndarray:
    """One column of a Latin hypercube, in round numbers that a person can set."""
    shares = random.permutation(np.linspace(0, 1, _CANDIDATES))
    if factor.levels:
        levels = np.arange(len(factor.levels)) if limits is None else np.array(limits)
        if not levels.size:
            raise UserError(f"Allow at least one value of {factor.name!r}.")
        return levels[np.minimum(shares * len(levels), len(levels) - 1).astype(int)].astype(float)
    low, high = limits or (factor.low, factor.high)
    if not math.isfinite(high - low):
        raise UserError(f"The range of {factor.name!r} needs two ends, each {factor.example}.")
    if low > high:
        ends = f"from {factor.written(low)} to {factor.written(high)}"
        raise UserError(f"The range of {factor.name!r} runs backwards, {ends}.")
    if low == high:
        return np.full(_CANDIDATES, float(low))
    if factor.dated:
        step = SECONDS_IN["days" if factor.whole else "seconds"]
        values = (np.round((low + shares * (high - low)) / step) * step).tolist()
    elif factor.logarithmic and low > 0:
        values = [float(f"{value:.3g}") for value in low * (high / low) ** shares]
    else:
        decimals = 2 - math.floor(math.log10(high - low))
        if factor.whole and low == round(low) and high == round(high):
            decimals = min(decimals, 0)
        values = [round(value, decimals) for value in (low + shares * (high - low)).tolist()]
    return np.clip(values, low, high) + 0.0  # adding zero turns -0 into 0


def _places(factors: Sequence[Factor], x: np.ndarray) -> np.ndarray:
    """Points by coordinates, in which each training range and each change of level measures 1."""
    coordinates = []
    for factor in factors:
        each = factor.read(x)
        if factor.levels:
            coordinates += [(each == level) / math.sqrt(2) for level in range(len(factor.levels))]
        elif factor.logarithmic:
            decades = np.log(np.maximum(each, factor.low**2 / factor.high) / factor.low)
            coordinates.append(decades / math.log(factor.high / factor.low))
        else:
            coordinates.append((each - factor.low) / (factor.high - factor.low or 1))
    return np.array(coordinates).T
