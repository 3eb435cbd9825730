"""A run's models, gathered for export."""

import csv
import io
import math

from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.formulas.printing import text
from srcore.formulas.tree import columns_used
from srcore.runs.spreadsheets import inert
from srcore.search.rounds import Model
from srcore.search.scoring import error_name
from srcore.store.run import Run
from srcore.tables.encoding import Encoding


def chosen_model(run: Run, model_id: str | None) -> Model:
    """It defaults to the recommended one."""
    model = run.summary().recommended if model_id is None else run.model(model_id)
    if model is None:
        raise UserError(f"The run {run.id} has no models.")
    return model


def training_ranges(run: Run, model: Model) -> dict[int, tuple[float, float]]:
    """The least and the greatest value of each input in the formula."""
    data = run.dataset_for(model)
    values = {position: data.x[position][~data.held_out] for position in columns_used(model.tree)}
    return {position: (float(each.min()), float(each.max())) for position, each in values.items()}


def subject_of(run: Run, model: Model) -> Subject:
    about = run.about
    return Subject(
        run.id,
        model,
        error_name(about.settings),
        about.target,
        about.inputs,
        Encoding.from_json(about.source.encoding),
        training_ranges(run, model),
        about.source.columns,
    )


def front_csv(run: Run) -> str:
    """From simple to complex, at full precision."""
    summary, output = run.summary(), io.StringIO()
    picks = {"elbow": summary.state.elbow, "recommended": summary.state.recommended}
    writer = csv.writer(output)
    writer.writerow(["id", "size", "complexity", "train_error", "validation_error", "pick", "formula"])
    for model in summary.front:
        errors = [
            each if each is not None and math.isfinite(each) else None
            for each in (model.train_error, model.validation_error)
        ]
        pick = ", ".join(name for name, id in picks.items() if id == model.id)
        formula = text(model.tree, run.about.inputs)
        # Brackets keep a spreadsheet from running it, as an apostrophe would, and leave it a formula.
        formula = formula if inert(formula) == formula else f"({formula})"
        writer.writerow([model.id, model.size, model.complexity, *errors, pick, formula])
    return output.getvalue()
