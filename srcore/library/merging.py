"""Common terms for several runs: shared rows, all their inputs, and the first run's loss and complexity."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import Tree, Variable, evaluate, substituted
from srcore.library.models import Terms
from srcore.problem.dataset import Dataset
from srcore.problem.rows import subset
from srcore.problem.settings import Strategy
from srcore.search.rescoring import scores_alike
from srcore.store import damage
from srcore.store.about import About
from srcore.store.run import Run
from srcore.tables.encoding import Encoding
from srcore.tables.features import Feature, Formula, key_of
from srcore.tables.phrases import counted, listed, named

_ADVICE = "A library holds runs on one table and target. Leave one of them out."


class Merger:
    """It takes runs one at a time and keeps each column once, so memory does not grow with their number."""

    def __init__(self, base: Run) -> None:
        self._base, self._about, self._data = base.id, base.about, base.dataset
        self._shared = np.ones(len(self._data.y), bool)
        self._held_out = self._data.held_out.copy()
        self._columns: dict[Feature, tuple[str, Feature, np.ndarray]] = {}
        """By key: the name, the feature, and its values on the base's rows."""
        self._definitions: dict[Feature, dict[str, Any]] = {}
        """The recipes' entries for the derived ones among them."""
        self._runs: dict[str, tuple[About, Encoding]] = {}
        self._sizes: dict[str, tuple[int, int]] = {}
        self._other_weights: list[str] = []
        self.add(base)

    def add(self, run: Run) -> None:
        about, data, base = run.about, run.dataset, self._data
        if about.groups:
            raise UserError(
                f"The run {run.id} has parameters for each group (--per), so it cannot be pooled."
            )
        with damage.reported(run.folder):
            encoding = Encoding.from_json(about.source.encoding)
        if about.explained != self._about.explained:
            targets = f"{about.explained!r}, and {self._base} explains {self._about.explained!r}"
            raise UserError(f"The run {run.id} explains {targets}. {_ADVICE}")
        _, here, there = np.intersect1d(base.row_numbers, data.row_numbers, return_indices=True)
        here, there = here[self._shared[here]], there[self._shared[here]]
        self._check(run, repr(base.target), base.y[here], data.y[there], here)
        definitions = {each["name"].strip(): each for each in about.source.recipe.get("derived", ())}
        for name, feature, values in zip(data.inputs, encoding.features, data.x, strict=True):
            if name in definitions:
                self._definitions.setdefault(feature, definitions[name])
            if known := self._columns.get(key_of(feature)):
                self._check(run, repr(name), known[2][here], values[there], here)
            else:
                column = np.full(len(base.y), np.nan)
                column[here] = values[there]
                self._columns[key_of(feature)] = name, feature, column
        if len(here) < 2:
            raise UserError(
                f"The run {run.id} shares {counted(len(here), 'row')} with the runs before it, "
                "so their models cannot be compared. Leave it out."
            )
        self._shared[:] = False
        self._shared[here] = True
        self._held_out[here] &= data.held_out[there]
        if not np.array_equal(base.weights[here], data.weights[there]):
            self._other_weights.append(run.id)
        self._runs[run.id], self._sizes[run.id] = (about, encoding), (len(data.y), int(data.held_out.sum()))

    def terms(self) -> Terms:
        base, rows = self._data, self._shared
        names: list[str] = []
        for name, _, _ in self._inputs().values():
            while name in names:
                name += "'"
            names.append(name)
        x = np.array([values[rows] for _, _, values in self._inputs().values()])
        shared = subset(base, np.flatnonzero(rows))
        dataset = replace(shared, inputs=tuple(names), x=x, held_out=self._held_out[rows], notes=())
        self._check_training_rows(dataset)
        abouts, encodings = zip(*self._runs.values(), strict=True)
        spellings = {
            name: each for encoding in reversed(encodings) for name, each in encoding.spellings.items()
        }
        extents = {name: each for encoding in reversed(encodings) for name, each in encoding.extents.items()}
        features = tuple(feature for _, feature, _ in self._inputs().values())
        settings = self._about.settings
        if len({about.settings.strategy for about in abouts}) > 1:
            settings = replace(settings, strategy=Strategy.PARETO)
        derived: dict[str, Any] = {}
        for about in abouts:
            for each in about.source.recipe.get("derived", ()):
                derived.setdefault(each["name"].strip(), each)
        for name, feature in zip(names, features, strict=True):
            if feature in self._definitions:
                derived[name] = self._definitions[feature] | {"name": name}
        source = self._about.source
        source = replace(source, recipe=source.recipe | {"derived": list(derived.values())})
        written_out = self._written_out(dataset)
        return Terms(
            self._base,
            dataset,
            base.held_out[rows],
            replace(encodings[0], features=features, spellings=spellings, extents=extents),
            settings,
            source,
            written_out,
            tuple(self._notes(dataset, written_out)),
        )

    def inputs_of(self, run_id: str) -> dict[int, Tree]:
        """What each of a run's inputs is in the common ones."""
        positions = {key: position for position, key in enumerate(self._inputs())}
        return dict(enumerate(_tree(feature, positions) for feature in self._runs[run_id][1].features))

    def errors_hold(self, run_id: str) -> bool:
        """Whether the errors that a run stored are also those on the common terms."""
        sizes = int(self._shared.sum()), int(self._held_out[self._shared].sum())
        return self._sizes[run_id] == sizes and self._scores_alike(run_id)

    def _scores_alike(self, run_id: str) -> bool:
        own, common = self._runs[run_id][0].settings, self._about.settings
        same_scale = own.log_target == common.log_target and run_id not in self._other_weights
        return same_scale and scores_alike(own, common)

    def _inputs(self) -> dict[Feature, tuple[str, Feature, np.ndarray]]:
        return {key: column for key, column in self._columns.items() if not self._follows(key)}

    def _follows(self, feature: Feature) -> bool:
        """Whether it is a derived column that can be computed from others that some run has."""
        return isinstance(feature, Formula) and all(
            key_of(part) in self._columns or self._follows(part) for part in feature.parts
        )

    def _written_out(self, dataset: Dataset) -> dict[str, Tree]:
        positions = {key: position for position, key in enumerate(self._inputs())}
        trees = {}
        for key, (name, feature, values) in self._columns.items():
            if key not in positions:
                # Runs may give one name to different formulas.
                while name in trees or name in dataset.inputs:
                    name += "'"
                trees[name] = _tree(feature, positions)
                if not np.allclose(evaluate(trees[name], dataset.x), values[self._shared], rtol=1e-9, atol=0):
                    raise UserError(
                        f"The runs are on different tables: the derived column {name!r} of one "
                        f"does not follow from the columns of another. {_ADVICE}"
                    )
        return trees

    def _check(self, run: Run, what: str, known: np.ndarray, values: np.ndarray, rows: np.ndarray) -> None:
        # Derived columns may differ in their last digits from one machine to another.
        if (differing := rows[~np.isclose(known, values, rtol=1e-12, atol=0)]).size:
            raise UserError(
                f"The run {run.id} ({run.about.source.file}) is on another table than {self._base} "
                f"({self._about.source.file}): {what} differs in row {self._data.row_numbers[differing[0]]}. "
                + _ADVICE
            )

    def _check_training_rows(self, dataset: Dataset) -> None:
        y = dataset.y[~dataset.held_out]
        if len(y) < 2 or (self._about.settings.classifies and y.min() == y.max()):
            raise UserError("The runs share too few training rows for their models to be compared.")

    def _notes(self, dataset: Dataset, written_out: dict[str, Tree]) -> Iterator[str]:
        rows, held_out, settings = len(dataset.y), int(dataset.held_out.sum()), self._about.settings
        if any(size > rows for size, _ in self._sizes.values()):
            yield f"The runs differ in their rows, so errors are on the {rows:,} that all of them have."
        if any(size > held_out for _, size in self._sizes.values()):
            if held_out:
                yield f"Validation is on the {counted(held_out, 'row')} that no run trained on."
            else:
                yield (
                    "Every row was trained on by one run or another, so there is no validation. "
                    "Replicates of one run hold out the same rows."
                )
        if others := [id for id in self._runs if not self._scores_alike(id)]:
            yield (
                f"The models of {listed(others)} are scored again on the terms of {self._base}: "
                f"{settings.objective.name} with its weights, and complexity by {settings.complexity}."
            )
        if written_out:
            yield f"Formulas have {named(written_out)} written out, and their complexity counts that."


def _tree(feature: Feature, positions: dict[Feature, int]) -> Tree:
    if key_of(feature) in positions:
        return Variable(positions[key_of(feature)])
    assert isinstance(feature, Formula)
    return substituted(feature.tree, dict(enumerate(_tree(part, positions) for part in feature.parts)))
