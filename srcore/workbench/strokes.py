"""What the user paints on a response curve, as a rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from srcore.diagnostics.factors import Factor, factors_of, points
from srcore.errors import UserError
from srcore.expressions.tree import UNBOUNDED, evaluate
from srcore.problem.rules import Claim, Rule, Stretch, parsed
from srcore.store.run import Run
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import in_own_inputs
from srcore.workbench.memory import kept_for


@dataclass(frozen=True)
class Stroke:
    claim: Claim
    factor: str
    """The key of the curve's input."""
    stretch: tuple[float, float] = UNBOUNDED
    limits: tuple[float, float] = UNBOUNDED
    held: Mapping[str, float] | None = None
    """The sliders, by their factors' keys. None if it holds for all other inputs."""


def run_factors(run: Run) -> tuple[Factor, ...]:
    return kept_for(run, _factors)


def rule_from(run: Run, stroke: Stroke) -> Rule:
    """The curve's own input comes first among its places."""
    factor = next((each for each in run_factors(run) if each.key == stroke.factor), None)
    if factor is None or factor.levels:
        raise UserError(
            f"{factor.name if factor else stroke.factor!r} has no curve between its values. "
            "Set it with its slider, and mark another input."
        )
    for low, high in stroke.stretch, stroke.limits:
        if low > high:
            raise UserError(f"The range from {low:g} to {high:g} runs backwards. Put the lower end first.")
    is_bound = stroke.claim == Claim.WITHIN
    if is_bound and not any(map(math.isfinite, stroke.limits)):
        raise UserError("Give a value that the curve must keep above, below or to.")
    where = [Stretch(factor.name, *stroke.stretch)] * (stroke.stretch != UNBOUNDED)
    if stroke.held is not None and run_factors(run)[1:]:
        own = where[0] if where else Stretch(factor.name, factor.low, factor.high)
        at_a_point = {factor.key: own.low} if own.low == own.high else {}
        where = [own, *_other_inputs(run, factor, {**stroke.held, **at_a_point})]
    inputs, limits = ((), stroke.limits) if is_bound else ((factor.name,), UNBOUNDED)
    rule = Rule(stroke.claim, inputs, limits, tuple(where))
    if parsed(rule.text) != [rule]:
        raise UserError(f"A rule cannot name these inputs: {rule.text[:200]!r} would be misread.")
    return rule


def at_the_sliders(run: Run, held: Mapping[str, float]) -> dict[str, float]:
    """Every input's value. One without a slider is at its typical value, and derived ones follow theirs."""
    inputs, x = run.first.inputs, points(run_factors(run), held)
    trees = in_own_inputs(inputs, Encoding.from_json(run.first.source.encoding).features)
    return {name: float(evaluate(tree, x)[0]) for name, tree in zip(inputs, trees, strict=True)}


def _other_inputs(run: Run, factor: Factor, held: Mapping[str, float]) -> list[Stretch]:
    """At a point, inputs that are derived from the curve's own follow it."""
    values = at_the_sliders(run, held)
    del values[factor.name]
    for name, value in values.items():
        if not math.isfinite(value):
            raise UserError(f"{name!r} has no value at these sliders. Move them, and mark the curve again.")
    return [Stretch(name, value, value) for name, value in values.items()]


def _factors(run: Run) -> tuple[Factor, ...]:
    return factors_of(run.dataset, Encoding.from_json(run.first.source.encoding).features)
