"""Making a run. It is listed and can be opened at once; `driving.drive` then searches in it."""

from dataclasses import replace
from pathlib import PurePath

from srcore.search.scoring import check_target
from srcore.search.settings import Settings
from srcore.store.about import Source
from srcore.store.catalog import add_run
from srcore.store.run import Run
from srcore.tables.preparation import prepare
from srcore.tables.recipe import Recipe
from srcore.tables.table import Table


def create(table: Table, recipe: Recipe, settings: Settings, file_name: str) -> Run:
    """`file_name` is only shown. The run keeps its own copy of the data."""
    settings = settings.resolved()
    assert settings.seed is not None
    dataset, encoding = prepare(table, recipe, settings.seed)
    check_target(dataset, settings)
    records = (table.reading.to_json(), recipe.to_json(), encoding.to_json())
    source = Source(PurePath(file_name).name, *records, columns=list(table.names))
    return add_run(replace(dataset, notes=(*table.notes, *dataset.notes)), source, settings)


def create_again(run: Run, settings: Settings | None = None) -> Run:
    """A new run on the same rows and split. By default it has the same settings, with a new seed."""
    settings = (settings or replace(run.about.settings, seed=None)).resolved()
    check_target(run.dataset, settings)
    again = add_run(run.dataset, run.about.source, settings)
    again.rename(run.summary().name)
    return again
