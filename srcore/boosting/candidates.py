"""A short search for the next term: a fresh island, on a sample of the rows, fits the gradient."""

from dataclasses import dataclass, replace

import numpy as np

from srcore.boosting.gradients import Descent
from srcore.problem.dataset import Dataset
from srcore.problem.losses import Loss
from srcore.problem.settings import Settings, Strategy
from srcore.search.islands import Island, Orders
from srcore.search.rounds import Batch, Candidate
from srcore.search.training import TrainingProblem

LARGEST_TERM = 25
SAMPLED_SHARE = 0.7
FEWEST_ROWS = 30
MOST_ROWS = 1500


@dataclass(frozen=True, eq=False)
class TermSearch:
    sample: Dataset
    """With the gradient as its target."""
    problem: TrainingProblem
    island: int
    orders: Orders


def term_search(
    inputs: tuple[str, ...],
    x: np.ndarray,
    descent: Descent,
    settings: Settings,
    island: int,
    orders: Orders,
    random: np.random.Generator,
) -> TermSearch:
    count = min(max(round(SAMPLED_SHARE * x.shape[1]), FEWEST_ROWS), MOST_ROWS, x.shape[1])
    rows = random.choice(x.shape[1], count, replace=False)
    sample = Dataset(
        inputs,
        "gradient",
        x[:, rows],
        descent.target[rows],
        descent.weights[rows],
        np.zeros(count, bool),
        rows,
    )
    plain = replace(
        Settings(**settings.to_json()),
        seed_formulas=(),
        strategy=Strategy.PARETO,
        loss=Loss.SQUARED,
        log_target=False,
        max_size=min(settings.max_size, LARGEST_TERM),
        seed=int(random.integers(2**53)),
    )
    return TermSearch(sample, TrainingProblem.of(sample, plain), island, orders)


def run_term_search(term_search: TermSearch) -> tuple[Batch, list[Candidate]]:
    return Island(term_search.problem, term_search.island).advance(term_search.orders)
