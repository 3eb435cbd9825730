"""A run's models, gathered for export."""

import csv
import io
import math
from dataclasses import replace

from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.formulas.outputs import probability
from srcore.formulas.printing import text
from srcore.formulas.tree import Tree, columns_used, size
from srcore.runs.spreadsheets import inert
from srcore.search.rounds import Model
from srcore.search.scoring import error_name
from srcore.store import damage, ensembles
from srcore.store.ensembles import Ensemble
from srcore.store.run import Run
from srcore.tables.classes import classes_of
from srcore.tables.dataset import Dataset
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import expansion_of


def chosen_model(run: Run, model_id: str | None) -> Model:
    """Whatever can predict, a saved ensemble too. It defaults to the recommended model."""
    with damage.reported(run.folder):
        if model_id and ensembles.is_id(model_id) and (ensemble := ensembles.find(run.user, model_id)):
            return ensemble
    model = run.summary().recommended if model_id is None else run.model(model_id)
    if model is None:
        raise UserError(f"The run {run.id} has no models.")
    return model


def training_ranges(tree: Tree, data: Dataset) -> dict[int, tuple[float, float]]:
    """The least and the greatest value of each input in the formula."""
    values = {position: data.x[position][~data.held_out] for position in columns_used(tree)}
    return {position: (float(each.min()), float(each.max())) for position, each in values.items()}


def subject_of(run: Run, model: Model, expand: bool = False) -> Subject:
    """`expand` writes derived columns out, in terms of the file's own."""
    about = run.about
    if isinstance(model, Ensemble):
        error, inputs, encoding, ranges = model.error_name, model.inputs, model.encoding, model.ranges
    else:
        error, inputs = error_name(about.settings), about.inputs
        encoding = replace(Encoding.from_json(about.source.encoding), classes=classes_of(about))
        ranges = training_ranges(model.tree, run.dataset_for(model))
    if expand:
        expansion = expansion_of(inputs, encoding)
        tree, inputs, encoding = expansion.of(model.tree), expansion.inputs, expansion.encoding
        model = replace(model, tree=tree, size=size(tree))
    return Subject(run.id, model, error, about.target, inputs, encoding, ranges, about.source.columns)


def front_csv(run: Run, expand: bool = False) -> str:
    """From simple to complex, at full precision."""
    summary, output, about = run.summary(), io.StringIO(), run.about
    expansion = expansion_of(about.inputs, Encoding.from_json(about.source.encoding))
    picks = {"elbow": summary.state.elbow, "recommended": summary.state.recommended}
    writer = csv.writer(output)
    writer.writerow(["id", "size", "complexity", "train_error", "validation_error", "pick", "formula"])
    for model in summary.front:
        errors = [
            each if each is not None and math.isfinite(each) else None
            for each in (model.train_error, model.validation_error)
        ]
        pick = ", ".join(name for name, id in picks.items() if id == model.id)
        tree = expansion.of(model.tree) if expand else model.tree
        formula = text(probability(tree) if about.settings.classifies else tree, expansion.inputs)
        # Brackets keep a spreadsheet from running it, as an apostrophe would, and leave it a formula.
        formula = formula if inert(formula) == formula else f"({formula})"
        writer.writerow([model.id, model.size, model.complexity, *errors, pick, formula])
    return output.getvalue()
