"""The guesses that can be opened, at their true errors.

The error in the stream is the search's estimate. It comes from a sample of the rows, and is never below the
front's, so a guess that fits the rows better only by overfitting them is drawn too high.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from srcore.expressions.tokens import from_tokens
from srcore.problem.model import Scores
from srcore.problem.rows import SAMPLE_ROWS, training_sample
from srcore.problem.scoring import Scorer
from srcore.store import marks
from srcore.store.models import Arrival
from srcore.store.run import Run
from srcore.store.samples import Samples, guess_id, lottery
from srcore.store.spots import Spot
from srcore.store.state import State
from srcore.workbench.memory import kept_for

_MOST_REMEMBERED = 10_000


def openable(run: Run, span: tuple[float, float] | None = None, most: int = 300) -> list[Spot]:
    """Up to `most` guesses and as many models, of a span of time or else from all over the cloud.

    They are those since the error was last changed, and mostly the same from one round to the next.
    `run.keep` makes an id valid for good.
    """
    scores_of, exact = kept_for(run, _scoring), run.first.train_rows <= SAMPLE_ROWS
    with run.snapshot():
        if not (bins := run.results.get_json("bins")):
            return []
        first, last = span or (0, math.inf)
        first, samples = max(first, marks.scored_since(run.results, math.inf)), Samples(run.results)
        arrivals = [each for each in run.comparable_arrivals(last) if each.time >= first]
        spots = [
            Spot(each.id, each.time, each.complexity, _logarithm(each.train_error, bins["floor"]))
            for each in _thinned(arrivals, State.read(run.results).front, most)
        ]
        for sample in lottery(samples.between(first, last) if span else samples.landmarks(), most):
            id = guess_id(sample)
            if run.first.groups:  # to score it, each group would have to be fitted
                spots.append(Spot.of_sample(sample))
            elif (scores := scores_of(id)) and scores.train_error < math.inf:
                height = _logarithm(scores.train_error, bins["floor"])
                spots.append(Spot(id, float(sample["time"]), scores.complexity, height, exact))
    return spots


def _scoring(run: Run) -> Callable[[str], Scores | None]:
    """It is for use inside a snapshot."""
    scorer, results = Scorer(training_sample(run.dataset), run.about.settings), run.results

    @lru_cache(_MOST_REMEMBERED)
    def scores_of(id: str) -> Scores | None:
        kept = Samples(results).find(id)
        return scorer.scores(from_tokens(kept.tokens)) if kept else None

    return scores_of


def _thinned(arrivals: Sequence[Arrival], front: Sequence[str], most: int) -> list[Arrival]:
    stride = 1 << (len(arrivals) // most).bit_length()
    return [each for each in arrivals if each.id in front or int(each.id[1:]) % stride == 0]


def _logarithm(error: float, floor: float) -> float:
    return max(math.log10(error), floor) if error else floor
