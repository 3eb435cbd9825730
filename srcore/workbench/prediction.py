"""Predicting from a raw file with a run's model."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import logit

from srcore.diagnostics.ensembles import votes
from srcore.diagnostics.remoteness import Neighbourhood
from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.expressions.tree import columns_used, evaluate
from srcore.problem.dataset import Dataset
from srcore.problem.losses import probability
from srcore.problem.model import Model
from srcore.problem.rows import in_blocks
from srcore.store.catalog import Holder
from srcore.store.ensemble_rows import recovered_rows
from srcore.store.ensembles import Ensemble
from srcore.store.rates import has_rates
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.store.system import System
from srcore.tables.encoding import encode, undefined_rows
from srcore.tables.features import sources
from srcore.tables.phrases import counted, listed
from srcore.tables.reading import read_table
from srcore.tables.table import Reading, Table
from srcore.workbench.exporting import subjects_of
from srcore.workbench.forecasting import fed_back
from srcore.workbench.new_groups import with_groups_from


@dataclass(frozen=True, eq=False)
class Prediction:
    subject: Subject
    table: Table
    values: np.ndarray
    """One for each row of the table, NaN where there is none. For classes, the positive one's probability."""
    band: tuple[np.ndarray, np.ndarray] | None
    """An ensemble's lowest and highest member, where there is a value."""
    called: np.ndarray | None
    """For classes, true where the row is called the positive one."""
    outside: np.ndarray
    """True where an input of the formula lies beyond its range in the training rows."""
    far: np.ndarray | None
    """True where no training row is near, in the formula's inputs. None if an ensemble's rows are gone."""
    notes: tuple[str, ...]

    @property
    def model(self) -> Model:
        return self.subject.model


def predict(
    run: Holder,
    path: Path,
    reading: Reading | None = None,
    model_id: str | None = None,
    threshold: float | None = None,
    free: bool = False,
    fit_on: Path | None = None,
) -> Prediction:
    """Columns are matched by name. The model defaults to the recommended one."""
    return predict_each(run, path, reading, model_id, threshold, free, fit_on)[0]


def predict_each(
    run: Holder | System,
    path: Path,
    reading: Reading | None = None,
    model_id: str | None = None,
    threshold: float | None = None,
    free: bool = False,
    fit_on: Path | None = None,
) -> list[Prediction]:
    """One for each target. A forecast that runs `free` reads the targets only to start each series.

    Groups that the search never saw are fitted to their rows in the file `fit_on`.
    """
    holders = run.members if isinstance(run, System) else [run]
    subjects, fitting = with_groups_from(run, subjects_of(run, model_id), fit_on, reading)
    if threshold is not None and not any(subject.classes for subject in subjects):
        raise UserError(f"A threshold is for classes, and {run.id} predicts a number.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError(f"The threshold is a probability between 0 and 1, such as 0.3, not {threshold:g}.")
    known = {name: each for subject in subjects for name, each in subject.encoding.spellings.items()}
    if isinstance(run, System) and has_rates(run):
        from srcore.workbench.simulating import simulator_of  # this loads SciPy's integrators

        # The members know only the smoothed columns, in which dates are numbers.
        table = simulator_of(run).with_inputs(read_table(path, reading, keep_written=True))
    else:
        table = read_table(path, reading, known=known, keep_written=True)
    table, notes = fed_back(table, subjects, free)
    table = replace(table, notes=(*table.notes, *notes))
    predictions = (_predicted(*each, table, threshold) for each in zip(holders, subjects, strict=True))
    return [replace(each, notes=(*fitting, *each.notes)) for each in predictions]


def _predicted(run: Holder, subject: Subject, table: Table, threshold: float | None) -> Prediction:
    encoding, classes, used = subject.encoding, subject.classes, columns_used(subject.tree)
    x, notes = encode(table, encoding, used)
    complete = ~np.isnan(x[used]).any(axis=0)
    # Some operators, such as a power of zero, would hide a missing input.
    values = np.where(complete, in_blocks(partial(evaluate, subject.tree), x), np.nan)
    for position in used:
        if (undefined := table.row_numbers[undefined_rows(table, encoding, position, x[position])]).size:
            notes += (_undefined(f"The derived column {subject.inputs[position]!r}", undefined),)
    if (undefined := table.row_numbers[complete & np.isnan(values)]).size:
        notes += (_undefined("A member of the ensemble" if subject.members else "The formula", undefined),)
    if encoding.groups and len(x) - 1 in used and np.isnan(x[-1]).any():
        notes += ("To predict a new group, give some of its rows with their targets (--fit-on FILE).",)
    outside, exceeded = np.zeros(table.rows, dtype=bool), []
    for position, (low, high) in subject.ranges.items():
        if (beyond := (x[position] < low) | (x[position] > high)).any():
            outside |= beyond
            exceeded.append(f"{subject.inputs[position]!r} ({low:.6g} to {high:.6g})")
    if exceeded:
        rows = counted(int(outside.sum()), "row")
        notes += (
            f"Outside the training range of {listed(exceeded)}: {rows}. The formula extrapolates there.",
        )
    band = called = far = None
    if training := _rows_of(run, subject.model):
        far = Neighbourhood.of(
            training.x[:, ~training.held_out], list(subject.ranges) if encoding.groups else used
        ).is_far(x)
        if (remote := table.row_numbers[far & ~outside]).size:
            notes += (
                f"Within each input's range, but far from every training row: {counted(remote.size, 'row')}, "
                f"from row {remote[0]}. Nothing checked the formula there.",
            )
    if subject.members:
        found = in_blocks(lambda block: votes(subject.members, block, bool(classes)), x)
        band = found[0], found[-1]
    if classes:
        threshold = 0.5 if threshold is None else threshold
        called, values = values > logit(threshold), probability(values)
        notes += (
            f"The probability is that {subject.target!r} is {classes.positive!r}, "
            f"which is the prediction where it is above {threshold:g}.",
        )
    read = {name for position in used for name in sources(encoding.features[position])}
    return Prediction(subject, table, values, band, called, outside, far, (*table.notes_for(read), *notes))


def _rows_of(run: Holder, model: Model) -> Dataset | None:
    if isinstance(run, SavedEnsemble):
        return run.dataset
    return recovered_rows(model, run) if isinstance(model, Ensemble) else run.dataset_for(model)


def _undefined(subject: str, row_numbers: np.ndarray) -> str:
    rows = counted(len(row_numbers), "row")
    return f"{subject} is undefined in {rows}, from row {row_numbers[0]}. Such rows have no prediction."
