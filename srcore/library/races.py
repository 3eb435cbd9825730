"""Making the runs of a race: replicates of one or more strategies, on the same rows and split.

`driving.drive_in_turn` then searches in one after another.
"""

from collections.abc import Sequence
from dataclasses import replace

from srcore.errors import UserError
from srcore.problem.settings import Settings, Strategy
from srcore.runs.creation import create_again
from srcore.store.catalog import delete_run
from srcore.store.run import LONGEST_NAME, Run
from srcore.tables.recipe import Recipe

MOST_RUNS = 100
CONTENDERS = (Strategy.PARETO, Strategy.CLASSIC, Strategy.HILL_CLIMB, Strategy.RANDOM)
"""The strategies that look for one formula."""
_SEEDS = 2**53


def check_can_race(recipe: Recipe) -> None:
    if recipe.rates:
        raise UserError("A race (--race, --replicates) is for one target, not for a system (--rates).")
    if recipe.targets:
        raise UserError(
            "A race (--race, --replicates) is for one target, not for --targets. Race each alone."
        )


def line_up(settings: Settings, replicates: int, rivals: Sequence[Strategy] = ()) -> list[Settings]:
    """The settings of each run. Strategies take turns, so a race that is cut short is still fair.

    The Nth replicate of every strategy has the same seed.
    """
    strategies = list(dict.fromkeys([settings.strategy, *rivals]))
    if replicates < 1:
        raise UserError(f"Replicates must be 1 or more, not {replicates}.")
    if (runs := replicates * len(strategies)) > MOST_RUNS:
        raise UserError(f"A race can have up to {MOST_RUNS} runs, not {runs:,}. Ask for fewer replicates.")
    if settings.per and runs > 1:
        raise UserError("A race (--race, --replicates) cannot take parameters for each group (--per).")
    settings = settings.resolved()
    assert settings.seed is not None
    return [
        replace(
            settings,
            strategy=strategy,
            seed=(settings.seed + number) % (_SEEDS + 1),
            seed_formulas=() if strategy == Strategy.RANDOM else settings.seed_formulas,
        )
        for number in range(replicates)
        for strategy in strategies
    ]


def replicated(first: Run, replicates: int, rivals: Sequence[Strategy] = ()) -> list[Run]:
    """A new run, and the others of its race. If one cannot be made, none is left, not even the first."""
    runs = [first]
    try:
        for settings in line_up(first.about.settings, replicates, rivals)[1:]:
            runs.append(create_again(first, settings))
    except UserError:
        for run in runs:
            delete_run(run.id)
        raise
    if len(runs) > 1:
        name, strategies = first.summary().name, len(runs) // replicates
        for place, run in enumerate(runs):
            number = f" {place // strategies + 1}" if replicates > 1 else ""
            suffix = f" · {run.about.settings.strategy}{number}"
            run.rename(_stem(name)[: LONGEST_NAME - len(suffix)] + suffix)
    return runs


def _stem(name: str) -> str:
    """A run's name without what an earlier race added to it."""
    stem, _, suffix = name.rpartition(" · ")
    return stem if stem and suffix.rstrip("0123456789 ") in list(Strategy) else name
