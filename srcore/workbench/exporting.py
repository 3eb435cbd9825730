"""A run's models, gathered for export."""

import csv
import io
from dataclasses import replace

from srcore.errors import UserError
from srcore.exports.sheet import Sheet
from srcore.exports.subject import Evidence, Subject
from srcore.expressions.outputs import probability
from srcore.expressions.printing import sympy_text
from srcore.expressions.tree import Tree, columns_used, size
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.symbols import symbols_for
from srcore.selection.pick_names import picked_as
from srcore.store import damage, ensembles
from srcore.store.about import Source
from srcore.store.catalog import Holder
from srcore.store.ensembles import Ensemble
from srcore.store.run import Run
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import expansion_of
from srcore.workbench.spreadsheets import inert


def chosen_model(run: Holder, model_id: str | None) -> Model:
    """Whatever can predict, a saved ensemble too. It defaults to the recommended model."""
    if isinstance(run, SavedEnsemble):
        return run.chosen(model_id)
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


def subject_of(run: Holder, model: Model, expand: bool = False) -> Subject:
    """`expand` writes derived columns out, in terms of the file's own."""
    about, evidence = run.about, None
    if isinstance(model, Ensemble):
        error, inputs, encoding, ranges = model.error_name, model.inputs, model.encoding, model.ranges
    else:
        assert isinstance(run, Run)
        error, inputs = about.settings.objective.name, about.inputs
        encoding = replace(Encoding.from_json(about.source.encoding), classes=about.classes)
        ranges = training_ranges(model.tree, run.dataset_for(model))
        balanced = bool(about.source.recipe.get("balance"))
        evidence = Evidence(model.tree, run.dataset_for(model), about.settings, balanced)
    clocks = about.source.noted_clocks
    spellings = {
        name: replace(each, clock=each.clock or name in clocks) for name, each in encoding.spellings.items()
    }
    encoding = replace(encoding, spellings=spellings)
    if expand:
        expansion = expansion_of(inputs, encoding)
        tree, inputs, encoding = expansion.of(model.tree), expansion.inputs, expansion.encoding
        model = replace(model, tree=tree, scores=replace(model.scores, size=size(tree)))
    sheet = _sheet(about.source)
    symbols = (
        run.symbols_over(inputs)
        if isinstance(run, Run)
        else symbols_for(inputs, about.target, units=about.source.units)
    )
    return Subject(run.id, model, error, about.target, inputs, encoding, ranges, sheet, symbols, evidence)


def _sheet(source: Source) -> Sheet:
    if source.positions:
        return Sheet(source.positions, source.first_row)
    sheet = Sheet.in_order(source.columns)
    if (heading_row := source.reading.get("header_row")) is None:
        return sheet  # of arrays or a Parquet file, which have no margins
    return replace(sheet, row=heading_row + 1, recorded=False, heading_row=heading_row)


def front_csv(run: Holder, expand: bool = False) -> str:
    """From simple to complex, at full precision."""
    if isinstance(run, SavedEnsemble):
        raise UserError(f"{run.id} is an ensemble, and has no front. Choose another format.")
    summary, output, about = run.summary(), io.StringIO(), run.about
    expansion = expansion_of(about.inputs, Encoding.from_json(about.source.encoding))
    writer = csv.writer(output)
    writer.writerow(["id", "size", "complexity", "train_error", "validation_error", "pick", "formula"])
    for model in summary.front:
        pick = picked_as(summary.state.picks, model.id)
        tree = expansion.of(model.tree) if expand else model.tree
        formula = sympy_text(probability(tree) if about.settings.classifies else tree, expansion.inputs)
        # Brackets keep a spreadsheet from running it, as an apostrophe would, and leave it a formula.
        formula = formula if inert(formula) == formula else f"({formula})"
        writer.writerow(
            [model.id, model.size, model.complexity, *model.finite_errors.values(), pick, formula]
        )
    return output.getvalue()
