"""A search, one round at a time: islands advance side by side, then their finds merge in a fixed order."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from srcore.errors import UserError
from srcore.expressions.tree import Tree
from srcore.fitting.groups import with_held_out_groups
from srcore.kernels.constraints import breach
from srcore.problem.dataset import Dataset
from srcore.problem.front import front_of
from srcore.problem.model import Model
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from srcore.search.archipelago import Archipelago, LocalIslands
from srcore.search.checkpoint import Checkpoint
from srcore.search.islands import MOST_GUESSES, Island, IslandCheckpoint, Orders
from srcore.search.preference import Preference
from srcore.search.rounds import Candidate, Round
from srcore.search.snapshots import is_sound
from srcore.search.training import TrainingProblem
from srcore.search.typed_seeds import BARRED_AS_REWRITTEN, refusal, seed_trees

ROUND_WORK = 200_000_000
SHORT_ROUNDS = 3
"""The first rounds are halved this often, so that there is soon something to see."""
EXACT_PATIENCE = 4
"""Rounds to go on after an exact fit last got simpler. A long one is given longer."""
BARREN_ROUNDS = 4
"""After so many rounds without a guess, the limits leave nothing to try."""
HOPELESS_ROUNDS = 12
"""After so many, a form that has given no model will give none, and one without holes no better one."""
THOROUGH_ISLANDS = 4
"""So many do the chores of a round, in turn. Chores hold the GIL, and more would add little."""
_UNFITTED = (
    "The form cannot be fitted: whatever was tried in it, it had no value on some rows. Look for a division "
    "by 0, an overflow, or a root or log of a negative number, and at the limits on its parameters."
)


class Search:
    """A checkpoint must be of the same data, scored under the same settings: see `rescoring.carried_over`."""

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        checkpoint: Checkpoint | None = None,
        islands: Callable[[TrainingProblem, Mapping[int, IslandCheckpoint]], Archipelago] = LocalIslands,
    ) -> None:
        self.dataset, self.settings, self.before = dataset, settings, checkpoint or Checkpoint()
        self.problem = TrainingProblem.of(dataset, settings)
        self.front, self.guesses, self.models = self.before.front, self.before.guesses, self.before.models
        for model in self.front:
            if not is_sound(model.tree, len(dataset.x)):
                raise UserError(f"The search cannot go on: its model {model.id} is damaged.")
        snapshots = dict(enumerate(self.before.snapshots))
        self._numbers = range(settings.workers or 1)
        self.islands = islands(
            self.problem,
            {each: IslandCheckpoint(self.before.rounds, snapshots.get(each, b"")) for each in self._numbers},
        )
        self.seeds: tuple[Tree, ...] = ()
        if checkpoint is None:
            self.hand(settings.seed_formulas)
        self.scorer = Scorer(dataset, self.problem.settings)
        self._preference = Preference(self.problem) if self.problem.units and not dataset.groups else None
        self.finders: dict[str, int] = {}
        """The island that found each model of the last round."""
        self.rounds = self.last_change = self.last_guess = 0
        """Since this object was made."""

    def checkpoint(self) -> Checkpoint:
        snapshots = tuple(self.islands.snapshots(self._numbers).values())
        return Checkpoint(self.front, self.guesses, self.models, self.before.rounds + self.rounds, snapshots)

    def hand(self, formulas: Sequence[str]) -> None:
        """Have every island try the user's formulas in the next round."""
        if not formulas:
            return
        settings = replace(self.problem.settings, seed_formulas=tuple(formulas))
        seeds, spare = seed_trees(self.dataset, settings), Island(self.problem, len(self._numbers))
        for formula, tree in zip(settings.seed_formulas, seeds, strict=True):
            if not spare.admits(tree):
                raise refusal(formula, BARRED_AS_REWRITTEN)
        self.seeds = tuple(dict.fromkeys((*self.seeds, *seeds)))

    @property
    def ending(self) -> str | None:
        if self.settings.guesses is not None and self.guesses >= self.settings.guesses:
            return "guesses"
        if self.front and self.front[-1].train_error == 0:
            nodes = self.front[-1].size
            if self.rounds - self.last_change >= (0 if nodes == 1 else EXACT_PATIENCE + max(nodes - 12, 0)):
                return "exact"
        has_holes = self.problem.form is None or self.problem.form.holes
        if not has_holes and self.front and self.rounds - self.last_change >= HOPELESS_ROUNDS:
            return "exhausted"
        return "exhausted" if self.rounds - self.last_guess >= BARREN_ROUNDS else None

    @property
    def next_work(self) -> int:
        return ROUND_WORK >> max(SHORT_ROUNDS - self.rounds, 0)

    def advance(self, executor: Executor) -> Round:
        reports = self.islands.advance({number: self._orders(number) for number in self._numbers}, executor)
        batches, finds = zip(*(reports[number] for number in self._numbers), strict=True)
        self.rounds, self.seeds = self.rounds + 1, ()
        self.guesses += sum(len(batch.guesses) for batch in batches)
        if any(len(batch.guesses) for batch in batches):
            self.last_guess = self.rounds
        elif not self.front and self.ending:
            raise UserError("No formula fits within the limits on size and height. Raise them.")
        arrivals = [(number, candidate) for number, found in enumerate(finds) for candidate in found]
        self.finders, models = {}, []
        for number, candidate in sorted(arrivals, key=lambda arrival: arrival[1].progress):
            staying = self._room_for(candidate)
            if staying is not None and self.dataset.groups:
                tree = with_held_out_groups(candidate.tree, self.dataset, self.problem.objective)
                candidate = replace(candidate, tree=tree)
            if staying is not None and not breach(candidate.tree, self.problem.domain):
                models.append(self._model(candidate))
                self.finders[models[-1].id] = number
                self.front = front_of((*staying, models[-1]))
        if self.front and self.front[-1].id in self.finders:
            self.last_change = self.rounds
        if (
            self.settings.form
            and not self.front
            and self.rounds >= HOPELESS_ROUNDS
            and not self.problem.domain.rules
        ):
            raise UserError(_UNFITTED)
        return Round(batches, tuple(models), self.front, self.guesses)

    def _room_for(self, candidate: Candidate) -> tuple[Model, ...] | None:
        """The models that may stay on the front beside it. None if it is kept out."""
        if self._preference:
            return self._preference.room_for(candidate, self.front)
        return None if any(_covers(model, candidate) for model in self.front) else self.front

    def _orders(self, number: int) -> Orders:
        guesses, count = MOST_GUESSES, len(self._numbers)
        if self.settings.guesses is not None:
            share, extra = divmod(max(self.settings.guesses - self.guesses, 0), count)
            guesses = share + (number < extra)
        return Orders(
            work=self.next_work,
            guesses=guesses,
            front=self.front,
            migrants=tuple(
                model.tree for model in self.front if self.finders.get(model.id, number) != number
            ),
            seeds=self.seeds,
            is_thorough=(number - THOROUGH_ISLANDS * self.rounds) % count < THOROUGH_ISLANDS,
        )

    def _model(self, candidate: Candidate) -> Model:
        self.models += 1
        scores = self.scorer.scores(candidate.tree, train_error=candidate.error)
        return Model(f"m{self.models}", candidate.tree, scores, candidate.origin, candidate.progress)


def _covers(model: Model, candidate: Candidate) -> bool:
    return model.complexity <= candidate.complexity and model.train_error <= candidate.error
