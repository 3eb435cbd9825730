"""Rules that the rows clearly contradict, and what they cost.

A short search goes on from the front without them. It has far less time than the front had, so a large gain
is the rules' doing.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from srcore.expressions.printing import short_number
from srcore.kernels.constraints import breach
from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.rows import predictions, telling_rows
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.rules import Rule, without
from srcore.problem.settings import Settings, Strategy
from srcore.search.checkpoint import Checkpoint
from srcore.search.search import Search
from srcore.selection.picks import choose
from srcore.tables.phrases import counted, listed

_ROUNDS = 3
_DEARER, _EVIDENCE = 1.25, 15.0
"""A clear contradiction raises the error so many times, and by so many nats."""
_MOST_SUSPECTS = 6
_FAR_WORSE = 2.0
"""A row is at odds with a rule if that adds so many times the usual miss to its own."""


def rule_costs(front: tuple[Model, ...], dataset: Dataset, settings: Settings) -> tuple[str, ...]:
    """A sentence for each such rule."""
    if not (front and settings.rules) or not (ruled := choose(front, dataset, settings).accurate).train_error:
        return ()
    rows, floor = telling_rows(dataset, ~dataset.held_out), settings.objective.floor(dataset)

    def gain_without(rules: Sequence[Rule]) -> Model | None:
        free = _best_without(rules, front, dataset, settings)
        ratio = ruled.train_error / max(free.train_error, floor)
        holds_up = (free.validation_error or 0) <= (ruled.validation_error or 0)
        return free if ratio > _DEARER and rows * math.log(ratio) > _EVIDENCE and holds_up else None

    if not (free := gain_without(settings.rules)):
        return ()
    domain = ruled_domain(dataset, settings)
    suspects = [each.rule for each in domain.rules if breach(free.tree, replace(domain, rules=(each,)))]
    alone = {rule: gain_without([rule]) for rule in suspects[:_MOST_SUSPECTS] if len(suspects) > 1}
    cases = [([rule], model) for rule, model in alone.items() if model] or [(suspects, free)] * bool(suspects)
    return tuple(_sentence(rules, ruled, model, dataset, settings) for rules, model in cases)


def _best_without(
    rules: Sequence[Rule], front: tuple[Model, ...], dataset: Dataset, settings: Settings
) -> Model:
    free = replace(
        settings, workers=1, scheduler=None, guesses=None, seed_formulas=(), strategy=Strategy.PARETO
    )
    search = Search(dataset, replace(free, **without(free, rules)), Checkpoint(front))
    search.seeds = tuple(model.tree for model in front)
    with ThreadPoolExecutor(1, "pilot") as thread:
        while search.rounds < _ROUNDS and not search.ending:
            search.advance(thread)
    return choose(search.front, dataset, search.settings).accurate


def _sentence(rules: Sequence[Rule], ruled: Model, free: Model, dataset: Dataset, settings: Settings) -> str:
    objective = settings.objective
    with_rule, usual = (
        np.nan_to_num(np.abs(objective.residuals(predictions(model.tree, dataset), dataset.y)))
        for model in (ruled, free)
    )
    worse = with_rule - usual
    count = max(int((worse > _FAR_WORSE * usual.mean()).sum()), 1)
    worst = listed(map(str, np.sort(dataset.row_numbers[np.argsort(-worse)[: min(count, 5)]])))
    where = f"{counted(count, 'row')}, most of all rows" if count > 5 else "rows" if count > 1 else "row"
    return (
        f"The data contradict the rule{'s' * (len(rules) > 1)} {listed(repr(rule.words) for rule in rules)} "
        f"in {where} {worst}. Obeying raises the {objective.name} from {short_number(free.train_error, 3)} "
        f"to {short_number(ruled.train_error, 3)}."
    )
