"""Each strategy's main loop. ParetoGP's is compiled on import, and the others when first asked for."""

import importlib
from collections.abc import Callable

from srcore.kernels.cache import completion_mark
from srcore.kernels.evolution import pareto
from srcore.problem.settings import Strategy

completion_mark().touch()

_RIVALS = {
    Strategy.RANDOM: "random_search",
    Strategy.HILL_CLIMB: "hill_climbing",
    Strategy.CLASSIC: "classic",
}
HALVINGS = 7
ROUNDS_A_RATE = 2


def main_loop(strategy: Strategy) -> Callable[..., None]:
    if strategy not in _RIVALS:
        return pareto.evolve
    return importlib.import_module(f"srcore.kernels.evolution.{_RIVALS[strategy]}").evolve


def mutation_rate(round: int) -> float:
    """A hill-climb's chance for each node: it starts at a half, halves to nearly nothing and jumps back."""
    return 0.5 ** (1 + round // ROUNDS_A_RATE % (HALVINGS + 1))
