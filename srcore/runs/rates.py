"""Making a search for differential equations: a parent, with one member for each smoothed rate."""

import json
from dataclasses import replace

from srcore.dynamics.preparation import study_of
from srcore.dynamics.rate_tables import rate_table
from srcore.dynamics.settings import for_rate
from srcore.dynamics.study import Study
from srcore.problem.settings import Settings
from srcore.runs.creation import blueprint
from srcore.store import rates
from srcore.store.catalog import Blueprint, add_system
from srcore.store.system import Outline, System
from srcore.tables.recipe import Recipe
from srcore.tables.table import Table

_SMOOTHED = (
    "The rows are the smoothed states and their rate, weighted by how well that is known. "
    "Only the simulation of the whole system tells how good an equation is."
)


def create_rates(table: Table, recipe: Recipe, settings: Settings, file_name: str) -> System:
    study, members, notes = plan(table, recipe, settings, file_name)
    records = {rates.SERIES: study.record.to_bytes(), rates.RECIPE: json.dumps(recipe.to_json()).encode()}
    return add_system(Outline(rates.KIND, recipe.rates, (*table.notes, *notes)), members, records)


def plan(
    table: Table, recipe: Recipe, settings: Settings, file_name: str
) -> tuple[Study, list[Blueprint], list[str]]:
    """The series, a search for each rate, and notes. The settings are those of each. Nothing is stored."""
    assert settings.seed is not None
    study, notes = study_of(table, recipe, settings.seed)
    (smoothed, recipes, held_out), members = rate_table(study, table), []
    for at, own in enumerate(recipes):
        member = blueprint(smoothed, own, for_rate(settings, study.record, at, str(own.target)), file_name)
        dataset = replace(member.dataset, held_out=held_out, notes=(_SMOOTHED,))
        source = replace(member.source, recipe=replace(own, split=recipe.split, group=recipe.group).to_json())
        members.append(member._replace(dataset=dataset, source=source))
    return study, members, notes
