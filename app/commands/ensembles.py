"""`paretoscope ensembles`."""

import argparse
from datetime import datetime
from typing import Any

from srcore.expressions.outputs import members_of
from srcore.expressions.printing import short_number, sympy_text
from srcore.store.damage import Unreadable
from srcore.store.saved_ensembles import SavedEnsemble, list_ensembles

from .output import note, print_json, print_table


def main(options: argparse.Namespace) -> None:
    ensembles = list_ensembles()
    if options.json:
        print_json([_document(each) for each in ensembles])
    elif ensembles:
        headers = ["Ensemble", "Name", "Saved", "File", "Members", "Error", "Training", "Validation"]
        rows = [_row(each) for each in ensembles]
        columns = len(headers) - all(row[-1] in ("", "–") for row in rows)
        print_table(headers[:columns], (row[:columns] for row in rows), right=[4, 6, 7])
    else:
        note("There are no saved ensembles. Save one with 'paretoscope ensemble RUN...'.")


def _document(saved: SavedEnsemble | Unreadable) -> dict[str, Any]:
    if isinstance(saved, Unreadable):
        return {"id": saved.id, "unreadable": saved.message}
    model = saved.model
    members = zip(model.sources, members_of(model.tree), strict=True)
    return {
        "id": saved.id,
        "name": saved.name,
        "file": saved.about.source.file,
        "target": saved.about.target,
        "error": model.error_name,
        "train_error": model.train_error,
        "validation_error": model.validation_error,
        "members": [
            source._asdict() | {"formula": sympy_text(tree, model.inputs)} for source, tree in members
        ],
    }


def _row(saved: SavedEnsemble | Unreadable) -> list[str]:
    if isinstance(saved, Unreadable):
        return [saved.id, saved.message, *[""] * 6]
    model = saved.model
    return [
        saved.id,
        saved.name,
        f"{datetime.fromtimestamp(saved.about.created):%Y-%m-%d %H:%M}",
        saved.about.source.file,
        str(len(model.sources)),
        model.error_name,
        *(
            "–" if each is None else short_number(each)
            for each in (model.train_error, model.validation_error)
        ),
    ]
