"""Boosting, one term a round. It has the interface of a search, and each partial sum is a model."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from srcore.boosting import stopping
from srcore.boosting.candidates import TermSearch, run_term_search, term_search
from srcore.boosting.gradients import Descent
from srcore.boosting.hinges import hinge_terms
from srcore.boosting.stepping import Stepper
from srcore.boosting.streaming import Change, as_guess, as_sums, explained, front_errors
from srcore.boosting.sums import Sum, split
from srcore.expressions.limits import MAX_COMPLEXITY
from srcore.expressions.origins import Origin
from srcore.expressions.tree import evaluate
from srcore.problem.cutting import best_cut
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.losses import Loss
from srcore.problem.model import Model
from srcore.problem.scoring import Scorer, suited
from srcore.problem.settings import Settings
from srcore.search.checkpoint import Checkpoint
from srcore.search.islands import MOST_GUESSES, Orders
from srcore.search.rounds import GUESS, Batch, Candidate, Round, Sample
from srcore.search.typed_seeds import seed_trees

MOST_TERMS = 100
PLANNED_TERMS = 60
"""A budget of seconds or guesses is shared among so many."""
LEAST_WORK, MOST_WORK = 10_000_000, 500_000_000
_SET_UP = 15_000_000
"""The work of making a round's islands."""
FEWEST_GUESSES = 600
"""For one term. The first few hundred are random."""
SAMPLES = 3
"""Guesses of each round that keep their formula, which is a whole sum."""
BARREN_ROUNDS = 20


class Boosting:
    def __init__(self, dataset: Dataset, settings: Settings, checkpoint: Checkpoint | None = None) -> None:
        checkpoint = checkpoint or Checkpoint()
        self.settings, self._scored_under = settings, suited(settings, dataset)
        self.front, self.guesses, self.models, self.rounds = (
            checkpoint.front,
            checkpoint.guesses,
            checkpoint.models,
            checkpoint.rounds,
        )
        self._scorer, self._objective = Scorer(dataset, self._scored_under), self._scored_under.objective
        self._dataset, self._floor = dataset, self._scorer.floor
        start = Sum.of(self.front[-1].tree, settings.log_target) if self.front else self._constant()
        self._stepper = Stepper(start, dataset, self._objective, self._random(0))
        self._latest = self._scored(start, self._stepper.predicted, Origin.DIRECT_FIT)
        typed = [] if self.front else seed_trees(dataset, self._scored_under)
        self._typed = [Sum.of(tree, settings.log_target).parts for tree in typed]
        self._lowest = self._expected_loss()
        self._lowest_at = self._last_term_at = self.rounds

    @property
    def ending(self) -> str | None:
        if self.settings.guesses is not None and self.guesses >= self.settings.guesses:
            return "guesses"
        if self.front and self.front[-1].train_error == 0:
            return "exact"
        if len(self._stepper.sum.terms) >= MOST_TERMS or self._latest.complexity >= MAX_COMPLEXITY:
            return "full"
        if self.rounds - self._lowest_at >= stopping.PATIENCE:
            return "validation" if self._dataset.held_out.any() else "noise"
        return "noise" if self.rounds - self._last_term_at >= BARREN_ROUNDS else None

    @property
    def round_work(self) -> int:
        """In about nanoseconds, for each island."""
        return int(np.clip((self.settings.seconds or np.inf) * 1e9 / PLANNED_TERMS, LEAST_WORK, MOST_WORK))

    @property
    def next_work(self) -> int:
        return self.round_work + _SET_UP

    def checkpoint(self) -> Checkpoint:
        """The last sum on the front is all the state that there is."""
        return Checkpoint(self.front, self.guesses, self.models, self.rounds)

    def advance(self, executor: Executor) -> Round:
        before, start = self._latest, self._stepper
        old_sum, old_predicted, descent = start.sum, start.predicted, start.descent()
        scored = [] if self.front else [before]
        left = (self.settings.guesses or np.inf) - self.guesses - len(scored)
        term_searches = self._term_searches(descent, left - 1)
        results = list(executor.map(run_term_search, term_searches))
        share = 1.0
        if left >= 1 and not self.ending:
            share = self._add_term(term_searches, [found for _, found in results], descent)
            self._latest = self._scored(self._stepper.sum, self._stepper.predicted, Origin.BOOSTING)
            scored.append(self._latest)
        models = tuple(filter(None, map(self._admitted, scored)))
        change = Change(before, self._latest, share)
        batches = [
            replace(batch, guesses=as_sums(batch.guesses, each.problem.unit, change, self.front, self._floor))
            for each, (batch, _) in zip(term_searches, results, strict=True)
        ] or [Batch(0, np.empty(0, GUESS), ())]
        sampled = self.rounds % len(batches)
        batches = [
            self._with_samples(batch, old_sum, old_predicted) if at == sampled else replace(batch, samples=())
            for at, batch in enumerate(batches)
        ]
        # The sums come first in the stream, so that no estimate lies below the best so far.
        batches[0] = _after(np.array([as_guess(model, self._floor) for model in scored], GUESS), batches[0])
        self.rounds += 1
        self.guesses += sum(len(batch.guesses) for batch in batches)
        if (loss := self._expected_loss()) < self._lowest:
            self._lowest, self._lowest_at = loss, self.rounds
        return Round(tuple(batches), models, self.front, self.guesses)

    def _random(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed or 0, self.rounds, purpose])

    def _constant(self) -> Sum:
        train, smooth = ~self._dataset.held_out, self._objective.smooth
        return Sum(smooth.typical(smooth.linked(self._dataset.y[train]), self._dataset.weights[train]))

    def _term_searches(self, descent: Descent, guesses_left: float) -> list[TermSearch]:
        if self._typed or self._latest.train_error == 0 or self.ending:
            return []
        settings, islands, random = self.settings, self.settings.workers or 1, self._random(1)
        each = np.clip((settings.guesses or np.inf) / PLANNED_TERMS / islands, FEWEST_GUESSES, MOST_GUESSES)
        shares = np.minimum(int(each), guesses_left - int(each) * np.arange(islands))
        return [
            term_search(self._dataset.inputs, self._stepper.x, descent, settings, island, orders, random)
            for island, guesses in enumerate(shares.tolist())
            if guesses >= 1 and (orders := Orders(self.round_work, int(guesses), (), ()))
        ]

    def _add_term(
        self, term_searches: Sequence[TermSearch], finds: Sequence[list[Candidate]], descent: Descent
    ) -> float:
        """Returns the share of the gradient that the term explained. With no term, the weights still move."""
        stepper, rate = self._stepper, self.settings.learning_rate
        if self._typed:
            self._last_term_at = self.rounds + 1
            stepper.step(tuple(self._typed.pop(0)), descent, 1.0, exact=True)
            return 1.0
        found = [
            (each, source)
            for source, some in zip(term_searches, finds, strict=True)
            for each in _undominated(some)
        ]
        terms = [split(each.tree)[1] for each, _ in found]
        shares = [float(explained(each.error, source.problem.unit)) for each, source in found]
        for source in term_searches[:1]:
            terms += hinge_terms(stepper.sum.parts, source.sample, source.problem.settings, self._random(2))
        for offer in stepper.ranked(terms, descent):
            is_found = offer.number < len(found)
            exact = is_found and found[offer.number][0].error == 0
            if stepper.step(offer.term, descent, rate, exact, offer.is_wild):
                self._last_term_at = self.rounds + 1
                return shares[offer.number] if is_found else max(shares, default=1.0)
        stepper.step((), descent, rate)
        return 1.0

    def _scored(self, sum: Sum, predicted: np.ndarray, origin: Origin) -> Model:
        train, settings = ~self._dataset.held_out, self._scored_under
        if settings.loss == Loss.F1 and np.isfinite(predicted[train]).all():
            cut = best_cut(
                predicted[train], self._dataset.y[train], self._dataset.weights[train], settings.loss
            )
            sum, predicted = Sum(sum.offset - cut, sum.terms), predicted - cut
        tree = sum.tree(settings.log_target)
        return Model("", tree, self._scorer.scores(tree, self._objective.unlinked(predicted)), origin, 0.0)

    def _expected_loss(self) -> float:
        """On new rows. A count of mistakes moves too seldom to stop by, so this is the smooth loss."""
        dataset, smooth, is_checked = self._dataset, self._objective.smooth, self._dataset.held_out.any()
        rows = dataset.held_out if is_checked else slice(None)
        loss = smooth.error(
            smooth.unlinked(self._stepper.predicted[rows]), dataset.y[rows], dataset.weights[rows]
        )
        if is_checked:
            return loss
        return stopping.expected_error(loss, self._latest.size, stopping.counted_rows(dataset, smooth))

    def _admitted(self, model: Model) -> Model | None:
        model = replace(model, id=f"m{self.models + 1}")
        front = front_of((*self.front, model))
        if not any(each is model for each in front):
            return None
        self.front, self.models = front, self.models + 1
        return model

    def _with_samples(self, batch: Batch, start: Sum, predicted: np.ndarray) -> Batch:
        """A few samples become whole sums, and their estimates give way to errors on all rows."""
        samples, rate = [], self.settings.learning_rate
        for sample in sorted(batch.samples, key=lambda sample: batch.guesses["log_error"][sample.position])[
            ::4
        ][:SAMPLES]:
            offset, term = split(sample.tree, rate)
            whole = Sum(start.offset + offset, start.terms + (term,) * bool(term))
            origin = Origin(batch.guesses["origin"][sample.position])
            model = self._scored(whole, predicted + rate * evaluate(sample.tree, self._dataset.x), origin)
            if front_errors(self.front, model.complexity) <= model.train_error < np.inf:
                batch.guesses[sample.position] = as_guess(model, self._floor)
                samples.append(Sample(sample.position, model.tree, False))
        return replace(batch, samples=tuple(sorted(samples, key=lambda sample: sample.position)))


def _undominated(candidates: Sequence[Candidate]) -> list[Candidate]:
    return list(front_of(candidates, lambda each: (each.complexity, each.error)))


def _after(guesses: np.ndarray, batch: Batch) -> Batch:
    samples = tuple(replace(sample, position=sample.position + len(guesses)) for sample in batch.samples)
    return Batch(batch.island, np.concatenate([guesses, batch.guesses]), samples)
