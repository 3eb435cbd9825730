"""CMA-ES (Hansen and Ostermeier, 2001), for an error that has no useful gradient."""

from collections.abc import Callable

import numpy as np

from srcore.fitting.jacobian import whitening

_WORST = 1e30


def least_by_cma(
    cost: Callable[[np.ndarray], float], start: np.ndarray, jacobian: np.ndarray, evaluations: int, seed: int
) -> np.ndarray:
    """The parameters of least cost, the start among them. First moves change the `jacobian`'s rows by 1."""
    if not start.size:
        return start
    from cmaes import CMA  # it loads SciPy's statistics, which take a second

    # Fitted parameters are so correlated that CMA-ES would spend all its evaluations on learning that.
    axes = whitening(jacobian)
    axes = np.pad(axes, ((0, 0), (0, max(2 - axes.shape[1], 0))))  # the library takes two dimensions or more
    optimiser, best, least = CMA(np.zeros(axes.shape[1]), 1.0, seed=seed), start, cost(start)
    for _ in range(evaluations // optimiser.population_size):
        if least == 0 or optimiser.should_stop():
            break
        moves = [optimiser.ask() for _ in range(optimiser.population_size)]
        costs = [min(cost(start + axes @ move), _WORST) for move in moves]
        if min(costs) < least:
            best, least = start + axes @ moves[int(np.argmin(costs))], min(costs)
        optimiser.tell(list(zip(moves, costs, strict=True)))
    return best
