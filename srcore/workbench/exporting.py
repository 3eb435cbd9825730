"""A run's models, gathered for export."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import replace

from srcore.errors import UserError
from srcore.exports.formats import MOTION_WRITERS, Format
from srcore.exports.sheet import Sheet
from srcore.exports.subject import Evidence, Subject
from srcore.expressions.outputs import probability
from srcore.expressions.printing import formulas_by_group, sympy_text
from srcore.expressions.tree import Tree, columns_used, in_group, size
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.symbols import symbols_for
from srcore.selection.pick_names import picked_as
from srcore.store import damage, ensembles
from srcore.store.about import Source
from srcore.store.catalog import Holder
from srcore.store.ensembles import Ensemble
from srcore.store.rates import has_rates
from srcore.store.run import Run
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.store.system import System, runs_of
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import expansion_of
from srcore.tables.phrases import listed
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
    values = {position: data.x[position][~data.held_out] for position in columns_used(in_group(tree, None))}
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


def subjects_of(run: Holder | System, choice: str | None = None, expand: bool = False) -> list[Subject]:
    """One for each target."""
    if isinstance(run, System):
        return [subject_of(*each, expand) for each in zip(run.members, run.models(choice), strict=True)]
    return [subject_of(run, chosen_model(run, choice), expand)]


def exported(run: Holder | System, format: Format, choice: str | None, expand: bool) -> tuple[str, str]:
    """The file's content, and what the user must know to use it."""
    if isinstance(run, System) and has_rates(run):
        from srcore.workbench.simulating import simulator_of  # this loads SciPy

        if format not in MOTION_WRITERS:
            labels = listed((each.label for each in MOTION_WRITERS), 12)
            raise UserError(f"Differential equations have no export for {format.label}. They have {labels}.")
        return MOTION_WRITERS[format](simulator_of(run).motion(choice)), ""
    subjects = subjects_of(run, choice, expand)
    if isinstance(run, System):
        return format.write_several(subjects), format.warning_of_several(subjects)
    return format.write(subjects[0]), format.warning(subjects[0])


def _sheet(source: Source) -> Sheet:
    if source.positions:
        return Sheet(source.positions, source.first_row)
    sheet = Sheet.in_order(source.columns)
    if (heading_row := source.reading.get("header_row")) is None:
        return sheet  # of arrays or a Parquet file, which have no margins
    return replace(sheet, row=heading_row + 1, recorded=False, heading_row=heading_row)


def front_csv(run: Holder | System, expand: bool = False) -> str:
    """From simple to complex, at full precision. Several fronts follow each other, and name their targets."""
    if isinstance(run, SavedEnsemble):
        raise UserError(f"{run.id} is an ensemble, and has no front. Choose another format.")
    output, several = io.StringIO(), isinstance(run, System)
    writer, headers = csv.writer(output), ["id", "size", "complexity", "train_error", "validation_error"]
    groups = ["groups"] * any(each.first.groups for each in runs_of(run))
    writer.writerow([*["target"] * several, *headers, "pick", "formula", *groups])
    for each in runs_of(run):
        writer.writerows([*[inert(each.first.target)] * several, *row] for row in _front_rows(each, expand))
    return output.getvalue()


def _front_rows(run: Run, expand: bool) -> Iterator[list[object]]:
    summary, about = run.summary(), run.about
    expansion = expansion_of(about.inputs, Encoding.from_json(about.source.encoding))
    for model in summary.front:
        pick = picked_as(summary.state.picks, model.id)
        tree = expansion.of(model.tree) if expand else model.tree
        formula = sympy_text(probability(tree) if about.settings.classifies else tree, expansion.inputs)
        # Brackets keep a spreadsheet from running it, as an apostrophe would, and leave it a formula.
        formula = formula if inert(formula) == formula else f"({formula})"
        groups = [json.dumps(formulas_by_group(tree, expansion.inputs, about.groups))] * bool(about.groups)
        yield [model.id, model.size, model.complexity, *model.finite_errors.values(), pick, formula, *groups]
