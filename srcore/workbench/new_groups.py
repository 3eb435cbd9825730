"""Groups that a run never saw, fitted from a few of their rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.expressions.printing import short_number
from srcore.expressions.tree import GroupParameter, Tree, columns_used, group_parameters, rebuilt
from srcore.fitting.groups import with_groups_fitted
from srcore.store.catalog import Holder
from srcore.store.run import Run
from srcore.store.system import System
from srcore.tables.features import Lookup, labels_of
from srcore.tables.phrases import counted, named
from srcore.tables.reading import read_table, sheet_names
from srcore.tables.table import Reading
from srcore.workbench.scoring import rows_under

_MOST_TOLD = 10


def with_groups_from(
    run: Holder | System, subjects: list[Subject], path: Path | None, reading: Reading | None = None
) -> tuple[list[Subject], list[str]]:
    """`with_new_groups` for each target. Without a file they stay as they are."""
    if path is None:
        return subjects, []
    if not isinstance(run, Run | System):
        raise UserError("An ensemble has no parameters for each group, so none can be fitted.")
    if reading and reading.sheet not in sheet_names(path):  # it was chosen for the file to predict
        reading = replace(reading, sheet=None)
    members = run.members if isinstance(run, System) else [run]
    fitted = [with_new_groups(*each, path, reading) for each in zip(members, subjects, strict=True)]
    return [subject for subject, _ in fitted], [note for _, notes in fitted for note in notes]


def with_new_groups(
    run: Run, subject: Subject, path: Path, reading: Reading | None = None
) -> tuple[Subject, list[str]]:
    """The model with values for a file's new groups too, and notes. Its shared parameters stay."""
    own, known = group_parameters(subject.tree), subject.encoding.groups
    if not (own and known):
        raise UserError(
            f"The model {subject.model.id} has no parameters for each group, so none can be fitted."
        )
    table = read_table(path, reading, known=subject.encoding.spellings)
    new = [label for label in labels_of(table.column(known.column)) if label not in set(known.known)]
    if not new:
        return subject, [f"The file has no new group of {known.column!r}, so none was fitted."]
    rows = rows_under(run, _knowing(subject, known, new).encoding, path, reading, columns_used(subject.tree))
    counts = np.bincount(rows.dataset.x[-1].astype(int), minlength=len(known.known) + len(new))[
        len(known.known) :
    ]
    small = [label for label, count in zip(new, counts, strict=True) if count < len(own)]
    notes = [f"Too few rows to fit {counted(len(own), 'parameter')}: {named(small, 20)}."] * bool(small)
    if not (new := [label for label in new if label not in set(small)]):
        raise UserError(f"No new group of {known.column!r} can be fitted. {notes[0]}")
    subject = _knowing(subject, known, new)
    rows = rows_under(run, subject.encoding, path, reading, columns_used(subject.tree))
    dataset = replace(rows.dataset, groups=(*known.known, *new))
    numbers = len(known.known) + np.arange(len(new))
    tree = with_groups_fitted(subject.tree, dataset, rows.objective, numbers)
    for number, label in zip(numbers[:_MOST_TOLD], new, strict=False):
        values = ", ".join(
            f"{each.name} = {short_number(each.values[number])}" for each in group_parameters(tree)
        )
        count = counted(int(np.count_nonzero(dataset.x[-1] == number)), "row")
        notes.append(f"Fitted {known.column} {label!r} to {count}: {values}.")
    notes += [f"Fitted {counted(len(new) - _MOST_TOLD, 'more group')}."] * (len(new) > _MOST_TOLD)
    return replace(subject, model=replace(subject.model, tree=tree)), notes


def _knowing(subject: Subject, known: Lookup, new: list[str]) -> Subject:
    """The new groups come last, with typical values."""

    def longer(_: int, node: Tree) -> Tree:
        if not isinstance(node, GroupParameter):
            return node
        return replace(node, values=node.values + (node.value,) * len(new))

    labels = (*known.known, *new)
    numbering = Lookup(known.column, labels, tuple(map(float, range(len(labels)))))
    features = tuple(numbering if each == known else each for each in subject.encoding.features)
    model = replace(subject.model, tree=rebuilt(subject.tree, longer))
    return replace(subject, model=model, encoding=replace(subject.encoding, features=features))
