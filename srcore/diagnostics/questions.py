"""What to ask a person for: the file's own columns, from which a run's inputs follow as in a prediction."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from srcore.diagnostics.factors import Factor, distances, factors_of
from srcore.expressions.tree import Tree, columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.rows import training_sample
from srcore.tables.encoding import Encoding
from srcore.tables.features import (
    SECONDS_IN,
    Elapsed,
    Feature,
    Formula,
    Indicator,
    Leaf,
    Lookup,
    Number,
    leaves,
)
from srcore.tables.table import date_seconds, date_text


@dataclass(frozen=True)
class Question(Factor):
    """One column of the file. Its range is NaN if only a derived column reads it, and the run kept none."""

    dated: bool = False
    """Whether its values are dates, in seconds since 1970."""
    whole: bool = False
    """Whether only whole numbers, or for dates whole days, were seen."""

    def parsed(self, text: str) -> float:
        """Raises `ValueError`."""
        return date_seconds(text.strip()) if self.dated else float(text.replace("−", "-"))

    def written(self, value: float) -> str:
        """As a file would hold it."""
        if self.levels:
            return self.levels[int(value)]
        return date_text(float(value)) if self.dated else f"{value:.15g}"

    @property
    def example(self) -> str:
        return "a date such as 2024-03-31" if self.dated else "a number such as 2.5"


@dataclass(frozen=True, eq=False)
class Questions:
    by_column: Mapping[str, Question]
    features: tuple[Feature, ...]
    factors: tuple[Factor, ...]
    """The run's inputs, derived ones included."""

    def behind(self, trees: Iterable[Tree]) -> list[Question]:
        """Those that the formulas need."""
        used = {column for tree in trees for column in columns_used(tree)}
        names = {leaf.column for column in used for leaf in leaves(self.features[column])}
        return [question for name, question in self.by_column.items() if name in names]

    def central_row(self, dataset: Dataset) -> dict[str, float]:
        """Answers by key, from the training row that is nearest to the typical values."""
        sample = training_sample(dataset)
        x = sample.x[:, [distances(self.factors, {}, sample.x).argmin()]]
        answers = {question.key: question.typical for question in self.by_column.values()}
        for factor in self.factors:
            leaf, value = self.features[factor.columns[0]], float(factor.read(x)[0])
            if isinstance(leaf, Elapsed):
                value = round(leaf.origin + value * SECONDS_IN[leaf.unit], 3)
            elif isinstance(leaf, Indicator):
                label = factor.levels[int(value)]
                value = leaf.known.index(label) if label in leaf.known else answers.get(factor.key, 0)
            answers[factor.key] = value
        return answers

    def inputs(self, answers: Mapping[str, np.ndarray | float], count: int = 1) -> np.ndarray:
        """Inputs by points, from values by the questions' keys. An input that needs another answer is NaN."""

        def values(feature: Feature) -> np.ndarray:
            if isinstance(feature, Formula):
                return evaluate(feature.tree, np.array([values(part) for part in feature.parts]))
            question = self.by_column[feature.column]
            if question.key not in answers:
                return np.full(count, np.nan)
            return _read(feature, question, np.full(count, answers[question.key], dtype=float))

        return np.array([values(feature) for feature in self.features])


def questions_of(dataset: Dataset, encoding: Encoding) -> Questions:
    features, factors = encoding.features, factors_of(dataset, encoding.features)
    by_column: dict[str, Question] = {}
    for factor in factors:
        if not isinstance(feature := features[factor.columns[0]], Formula):
            by_column.setdefault(feature.column, _of_input(factor, feature, dataset))
    for leaf in (leaf for feature in features for leaf in leaves(feature)):
        if leaf.column not in by_column:
            by_column[leaf.column] = _of_source(leaf, len(features) + len(by_column), encoding)
    return Questions(by_column, features, factors)


def _of_input(factor: Factor, leaf: Leaf, dataset: Dataset) -> Question:
    question = Question(**vars(factor))
    if isinstance(leaf, Lookup):
        return question
    if isinstance(leaf, Indicator):
        # Values that have no indicator among the inputs may still differ to a derived column.
        usual = factor.levels[int(factor.typical)]
        return _category(question, leaf.known, leaf.known.index(usual) if usual in leaf.known else 0)
    values = dataset.x[factor.columns[0], ~dataset.held_out]
    if isinstance(leaf, Number):
        return replace(question, whole=bool((values % 1 == 0).all()))
    ends = np.array([factor.low, factor.typical, factor.high])
    seconds = np.round(leaf.origin + ends * SECONDS_IN[leaf.unit], 3)
    return _ranged(Question(leaf.column, factor.columns, 0, 0, dated=True), seconds.tolist())


def _of_source(leaf: Leaf, position: int, encoding: Encoding) -> Question:
    """For a column that only derived ones read."""
    question = Question(leaf.column, (position,), 0, 0, dated=isinstance(leaf, Elapsed))
    if isinstance(leaf, Indicator):
        return _category(question, leaf.known, 0)
    return _ranged(question, encoding.extents.get(leaf.column, [math.nan] * 3))


def _category(question: Question, labels: tuple[str, ...], typical: int) -> Question:
    return replace(question, low=0, high=len(labels) - 1, typical=typical, levels=labels, codes=())


def _ranged(question: Question, extent: Sequence[float]) -> Question:
    low, typical, high = extent
    step = SECONDS_IN["days"] if question.dated else 1
    return replace(
        question, low=low, typical=typical, high=high, whole=all(each % step == 0 for each in extent)
    )


def _read(leaf: Leaf, question: Question, answers: np.ndarray) -> np.ndarray:
    """A column that is a category among the inputs can be a number or a date to a derived column."""
    if question.levels and not isinstance(leaf, Lookup):
        if isinstance(leaf, Indicator):
            levels = [float(label == leaf.label) for label in question.levels]
        else:
            levels = list(map(date_seconds if isinstance(leaf, Elapsed) else _number, question.levels))
        answers = np.array(levels)[answers.astype(int)]
    elif isinstance(leaf, Indicator):
        labels = [question.written(each) for each in answers]
        return np.where(np.isin(labels, leaf.known), np.isin(labels, [leaf.label]), np.nan)
    return (answers - leaf.origin) / SECONDS_IN[leaf.unit] if isinstance(leaf, Elapsed) else answers


def _number(label: str) -> float:
    return float({"true": "1", "false": "0"}.get(label, label))
