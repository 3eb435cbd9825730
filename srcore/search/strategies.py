"""Each strategy's main loop."""

from collections.abc import Callable

from srcore.kernels.compiler import Feature
from srcore.kernels.evolution import classic, hill_climbing, pareto, random_search
from srcore.problem.rules import rules_of
from srcore.problem.settings import Settings, Strategy

MAIN_LOOPS = {
    Strategy.PARETO: pareto.evolve,
    Strategy.RANDOM: random_search.evolve,
    Strategy.HILL_CLIMB: hill_climbing.evolve,
    Strategy.CLASSIC: classic.evolve,
}
HALVINGS = 7
ROUNDS_A_RATE = 2


def features_of(settings: Settings) -> Feature:
    is_plain = settings.form is None and settings.per is None
    composed = Feature.NONE if is_plain else Feature.COMPOSED
    return composed | Feature.RULES if rules_of(settings) else composed


def main_loop(settings: Settings) -> Callable[..., None]:
    """It is compiled now, if `compilation.compile_search` has not seen to that."""
    return MAIN_LOOPS.get(settings.strategy, pareto.evolve).linked(features_of(settings))


def mutation_rate(round: int) -> float:
    """A hill-climb's chance for each node: it starts at a half, halves to nearly nothing and jumps back."""
    return 0.5 ** (1 + round // ROUNDS_A_RATE % (HALVINGS + 1))
