"""CMA-ES, for a cost that has no useful slope."""

from collections.abc import Callable

import numpy as np

_WORST = 1e30


def least_by_cma(
    cost: Callable[[np.ndarray], float], start: np.ndarray, axes: np.ndarray, evaluations: int, seed: int
) -> np.ndarray:
    """The best constants tried, the start among them. The columns of `axes` are typical first steps."""
    if not axes.size:
        return start
    from cmaes import CMA  # it loads SciPy's statistics, which take a second

    axes = np.pad(axes, ((0, 0), (0, max(2 - axes.shape[1], 0))))  # the library takes two dimensions or more
    optimiser, best, least = CMA(np.zeros(axes.shape[1]), 1.0, seed=seed), start, cost(start)
    for _ in range(evaluations // optimiser.population_size):
        if least == 0 or optimiser.should_stop():
            break
        steps = [optimiser.ask() for _ in range(optimiser.population_size)]
        costs = [min(cost(start + axes @ step), _WORST) for step in steps]
        if min(costs) < least:
            best, least = start + axes @ steps[int(np.argmin(costs))], min(costs)
        optimiser.tell(list(zip(steps, costs, strict=True)))
    return best
