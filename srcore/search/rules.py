"""The settings, in the form that kernels take."""

import numpy as np

from srcore.expressions.operators import OPERATORS
from srcore.kernels import layout
from srcore.kernels.constraints.measuring import FIXED_POWER, HUGE_POWER
from srcore.kernels.evolution.trial import GAIN
from srcore.kernels.layout import Odds
from srcore.problem.losses import Penalty
from srcore.problem.settings import Complexity, Initialisation, Strategy, Variety
from srcore.search.training import TrainingProblem

ODDS = {
    Strategy.PARETO: Odds(
        residual_match=0.2,
        shape_mutation=0.1,
        term_crossover=0.11,
        subtree_crossover=0.22,
        point_mutation=0.15,
        hoist_mutation=0.16,
        subtree_mutation=0.05,
        constant_mutation=0.03,
        insertion=0.28,
    ),
    Strategy.CLASSIC: Odds(
        subtree_crossover=0.7, point_mutation=0.1, hoist_mutation=0.1, subtree_mutation=0.1
    ),
    Strategy.HILL_CLIMB: Odds(point_mutation=0.4, hoist_mutation=0.25, subtree_mutation=0.1, insertion=0.25),
}
DAMPING = 1e-4
STEPS_ON_FEW_ROWS = 6
"""Where rows are few, steps are cheap, and rivals differ by less than a fit that is cut short."""
WORTH_POLISHING = 1.6
"""Polishing may yet bring a model to the front whose error is this many times the front's."""


def write_rules(problem: TrainingProblem, data: layout.Data, rules: np.void) -> None:
    settings, sample = problem.settings, data.double[layout.WIDE]
    allowed = [operator.name in settings.operators for operator in OPERATORS]
    rules["allowed"], rules["inputs"] = allowed, len(problem.x)
    barred = (
        1 << code for code, each in enumerate(OPERATORS) if each.name not in settings.admitted_operators
    )
    rules["barred"] = sum(barred) | HUGE_POWER | (0 if settings.fits_exponents else FIXED_POWER)
    for arity, kind in ((1, "unary"), (2, "binary")):
        codes = [
            code
            for code, operator in enumerate(OPERATORS)
            for _ in range(layout.DRAWS if operator.smooth else 1)
            if allowed[code] and operator.arity == arity
        ]
        rules[kind][: len(codes)], rules[f"{kind}_count"] = codes, len(codes)
    for name in ("max_size", "max_height", "max_nesting", "tournament", "parsimony", "fit_constants"):
        rules[name] = getattr(settings, name)
    # With as many constants as rows, any form fits exactly.
    rules["max_parameters"] = max(len(problem.y) // 2, min(len(problem.y), 2))
    rules["measure"] = getattr(layout, Complexity(settings.complexity).name)
    costs = dict(settings.costs)
    kinds = [*(operator.name for operator in OPERATORS), "constant", "constant", "variable"]
    rules["cost"] = [costs.get(kind, 1) for kind in kinds]
    rules["full_share"] = {Initialisation.FULL: 1, Initialisation.GROW: 0}.get(settings.initialisation, 0.5)
    rules["odds"] = ODDS.get(settings.strategy, Odds())
    rules["odds"]["residual_match"] *= settings.fit_constants
    rules["variety"], rules["logarithm"] = (
        getattr(layout, Variety(settings.variety).name),
        settings.log_target,
    )
    _write_loss(problem, rules)
    rules["fit_exponents"] = settings.fits_exponents
    rules["positive"][: len(problem.x)] = problem.x.min(axis=1) >= 0
    rules["working_steps"] = STEPS_ON_FEW_ROWS if len(problem.y) <= layout.SCREEN_ROWS else 2
    rules["completes"] = settings.fit_constants and settings.complexity == Complexity.PRICE
    rules["floor"] = problem.floor / problem.unit
    rules["effective_rows"] = problem.telling_rows * min(1, sample.shape[1] / len(problem.y))
    rules["name_length"][: len(problem.x)] = [min(len(name), 255) for name in problem.inputs]

    _write_inputs(problem, rules)

    columns = np.vstack([sample[layout.INPUTS :][: len(problem.x)], sample[layout.TARGET]])
    sizes, ranges = np.abs(columns).max(axis=1), np.ptp(columns, axis=1)
    digits_lost = float((sizes[ranges > 0] / ranges[ranges > 0]).max(initial=1))
    rules["spread"] = problem.smooth_unit * np.median(problem.objective.scales(problem.y))
    rules["rounding"] = 4e-15 * digits_lost * rules["spread"]
    remoteness = float((sizes / np.where(ranges > 0, ranges, np.inf))[:-1].max())
    # Far from zero, an input's slope and offset can only move together, which damping would prevent.
    rules["damping"] = DAMPING / max(remoteness / 3, 1) ** 2
    rules["precise"] = digits_lost > 500 or sizes.max() > 1e9 or sizes[sizes > 0].min(initial=1) < 1e-9


def _write_inputs(problem: TrainingProblem, rules: np.void) -> None:
    inputs, required = problem.inputs, problem.settings.require
    rules["first_own"], rules["required_count"] = layout.VARIABLE + layout.MAX_INPUTS, len(required)
    rules["required"][: len(required)] = [layout.VARIABLE + inputs.index(name) for name in required]
    for operator, names in problem.settings.confinements.items():
        rules["confined"] |= (bit := 1 << OPERATORS.index(operator))
        rules["barred_over"][: len(inputs)] |= np.where(np.isin(inputs, names), 0, bit).astype(np.int32)


def _write_loss(problem: TrainingProblem, rules: np.void) -> None:
    objective, (below, above) = problem.objective, problem.objective.tilts
    rules["loss"], rules["unit"] = objective.loss.penalty, problem.smooth_unit
    if objective.loss.penalty == Penalty.PROPORTIONAL:
        rules["loss_shape"] = objective.noise_floor or 0.0
    else:
        rules["loss_shape"] = objective.threshold if objective.eases_off else above - below
    rules["judged"] = not objective.is_smooth
    rules["reported"] = GAIN if objective.is_smooth else WORTH_POLISHING
