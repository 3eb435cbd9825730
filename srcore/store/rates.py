"""What a parent of differential equations holds beside its members: the series, and the best system."""

from srcore.dynamics.record import Record, Solution
from srcore.store import damage, ids
from srcore.store.run import Run
from srcore.store.system import GIVEN, Outline, System
from srcore.tables.recipe import Recipe

KIND = "rates"
SERIES, RECIPE = "series", "recipe"
FITTED = "Fitted on the trajectory"
"""The `change` of a member's model that has been part of the recommended system."""
_SOLUTION = "solution"


def has_rates(whole: object) -> bool:
    return isinstance(whole, System) and whole.outline.kind == KIND


def is_a_rate(run: Run) -> bool:
    """Whether it is a member, whose errors are those of a smoothed rate."""
    with damage.reported(run.folder):
        return bool(ids.parent_of(run.id)) and Outline.read(run.folder.parent).kind == KIND


def record_of(system: System) -> Record:
    with damage.reported(system.folder):
        return Record.from_bytes(system.results.get(GIVEN + SERIES))


def recipe_of(system: System) -> Recipe:
    with damage.reported(system.folder):
        return Recipe.from_json(system.results.get_json(GIVEN + RECIPE))


def solution_of(system: System) -> Solution | None:
    """None until a system has been simulated."""
    with damage.reported(system.folder):
        stored = system.results.get_json(_SOLUTION)
        return stored and Solution.from_json(stored)


def keep_solution(system: System, solution: Solution) -> None:
    system.results.set_json(_SOLUTION, solution.to_json())
