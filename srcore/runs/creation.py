"""Making a run. It is listed and can be opened at once; `driving.drive` then searches in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from srcore.errors import UserError
from srcore.fitting.forms import check_form, seed_text
from srcore.fitting.typed import parsed_for
from srcore.problem.error_bars import weighted_for
from srcore.problem.giving_units import with_units
from srcore.problem.groups import traits_in
from srcore.problem.left_out import checked_rows_left
from srcore.problem.model import Model
from srcore.problem.own_settings import own_settings
from srcore.problem.preparation import prepare
from srcore.problem.rule_checks import with_rules_checked
from srcore.problem.scoring import suited
from srcore.problem.settings import Settings
from srcore.problem.symbols import chosen_symbols, symbols_for
from srcore.problem.tasks import agreed
from srcore.search.typed_seeds import seed_trees, spelt_out, widened
from srcore.store.about import Source
from srcore.store.catalog import Blueprint, add_run
from srcore.store.own import has_seen_all_rows
from srcore.store.run import Run
from srcore.tables.recipe import Recipe
from srcore.tables.table import Table


def create(table: Table, recipe: Recipe, settings: Settings, file_name: str) -> Run:
    """`file_name` is only shown. The run keeps its own copy of the data."""
    return add_run(*blueprint(table, recipe, settings, file_name))


def blueprint(table: Table, recipe: Recipe, settings: Settings, file_name: str) -> Blueprint:
    """All is checked, and nothing is stored."""
    settings = own_settings(settings, recipe.target or "", recipe.targets)
    recipe, settings = agreed(table, recipe, settings.resolved())
    assert settings.seed is not None
    dataset, encoding = prepare(table, recipe, settings.seed)
    settings = suited(settings, checked_rows_left(dataset, settings.without_rows))
    dataset = weighted_for(dataset, settings.objective)
    records = (table.reading.to_json(), recipe.to_json(), encoding.to_json())
    positions = {each.name: each.position for each in table.columns if each.position is not None}
    # A file with no line for its names, such as Parquet, gets one in a spreadsheet.
    first_row = 2 if table.reading.header_row is None else int(table.row_numbers[0])
    others = {
        each.name: each.spelling.to_json() for each in table.columns if each.name not in encoding.spellings
    }
    source = Source(
        PurePath(file_name).name, *records, list(table.names), positions, first_row, spellings=others
    )
    settings, notes = with_units(settings, dataset, source.all_columns, recipe.derived, source.units_as_read)
    symbols = symbols_for(dataset.inputs, dataset.target, chosen_symbols(settings.symbol), source.all_columns)
    settings = with_rules_checked(spelt_out(settings, symbols), dataset, encoding.features, symbols)
    notes += check_form(dataset, settings, source.all_columns)
    source = replace(source, traits=traits_in(table, dataset))
    seed_trees(dataset, settings, source.all_columns)
    return Blueprint(replace(dataset, notes=(*table.notes, *dataset.notes, *notes)), source, settings)


def afresh(settings: Settings) -> Settings:
    """With a new seed, and on this machine: a stored address of a cluster is never called unasked."""
    return replace(
        settings, seed=None, scheduler=None, workers=None if settings.scheduler else settings.workers
    )


def create_again(run: Run, settings: Settings | None = None, notes: Sequence[str] = ()) -> Run:
    """A new run on the same rows and split. By default it has the same settings, with a new seed."""
    settings = (settings or afresh(run.about.settings)).resolved()
    settings = spelt_out(suited(settings, run.dataset), run.symbols())
    check_form(run.dataset, settings, run.about.source.all_columns)
    seed_trees(run.dataset, settings, run.about.source.all_columns)
    again = add_run(
        replace(run.stored_dataset, notes=(*run.dataset.notes, *notes)), run.about.source, settings
    )
    again.rename(run.summary().name)
    again.set_symbols(run.renamed())
    return again


def create_from(run: Run, model_ids: Sequence[str]) -> Run:
    """A new run that starts from some of a run's models."""
    return create_again(run, *seeded(run, model_ids))


def seeded(run: Run, model_ids: Sequence[str]) -> tuple[Settings, list[str]]:
    """Settings that start from these models, with limits raised as far as they need, and notes on that."""
    models = [run.model(id) for id in model_ids]
    for model in models:
        check_is_validated(model)
    settings, notes = run.about.settings, list[str]()
    formulas = tuple(seed_text(model.tree, run.dataset, settings) for model in models)
    if not settings.form:
        settings, notes = widened(settings, [parsed_for(each, run.dataset) for each in formulas])
    return replace(afresh(settings), seed_formulas=formulas), notes


def check_is_validated(model: Model) -> None:
    if has_seen_all_rows(model):
        raise UserError(
            f"{model.id} was fitted on all rows, so a search that starts from it could not be validated. "
            "Start from the model that it was made of."
        )
