"""An island and its one step: `advance`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from srcore.expressions.origins import Origin
from srcore.expressions.tree import Call, Tree, call
from srcore.kernels import layout
from srcore.kernels.translation import read_program
from srcore.problem.model import Model
from srcore.problem.settings import Strategy
from srcore.search.factoring import Factoring
from srcore.search.finishing import Finisher
from srcore.search.genomes import Genomes
from srcore.search.judge import Judge
from srcore.search.pacing import pace_at, reach_at
from srcore.search.polisher import POLISHES, Polisher
from srcore.search.populations import Restoration, post, snapshot_of
from srcore.search.rounds import GUESS, Batch, Candidate, Sample
from srcore.search.rules import write_rules
from srcore.search.seeding import fits_to_sheet
from srcore.search.shapes import write_shapes
from srcore.search.snapshots import Snapshot, Unsound
from srcore.search.strategies import main_loop, mutation_rate
from srcore.search.training import TrainingProblem, aligned_zeros, draw_data, write_blocks

MOST_GUESSES = 1 << 18
SINGLE_TOO_COARSE = 2e-5
"""Below this error float32 no longer tells a law from a good approximation of it."""


@dataclass(frozen=True)
class Orders:
    """What an island is told at the start of a round."""

    work: int
    """In about nanoseconds, but counted rather than timed, so that a seed repeats."""
    guesses: int
    front: tuple[Model, ...]
    migrants: tuple[Tree, ...]
    seeds: tuple[Tree, ...] = ()
    """The user's own formulas."""
    is_thorough: bool = True
    """Whether it does the chores: samples of its guesses, and in its first round the direct fits."""


@dataclass(frozen=True)
class IslandCheckpoint:
    """What an island takes over from one that went before it."""

    rounds: int = 0
    """So that it does not draw the same random numbers again."""
    snapshot: bytes = b""
    """Without a sound one, an island that is resumed starts from the front."""


class Island:
    """One worker's share of a search: an archive and a population, on its own samples of the rows."""

    def __init__(
        self, problem: TrainingProblem, number: int, checkpoint: IslandCheckpoint | None = None
    ) -> None:
        self.problem, self.number, self.checkpoint = problem, number, checkpoint or IslandCheckpoint()
        self.rounds = self.checkpoint.rounds
        resumed = [self.rounds] if self.rounds else []
        self.random = np.random.default_rng([problem.settings.seed or 0, number, *resumed])
        self.main_loop, self.polisher = main_loop(problem.settings), Polisher(problem)
        self.finisher = Finisher(problem, problem.form) if problem.form else None
        self.data = draw_data(self.finisher.loosened if self.finisher else problem, self.random)
        self.judge = None if problem.objective.is_smooth else Judge(problem, self.data)
        self.state = aligned_zeros(1, layout.ISLAND)[0]
        self.state["random"]["state"] = self.random.integers(2**63)
        self.state["front_fitness"] = np.inf
        write_rules(problem, self.data, self.state["rules"])
        write_shapes(problem.settings, self.state["shapes"])
        write_blocks(problem, self.data, self.state["blocks"])
        self.genomes = Genomes(problem, problem.form) if problem.form else None
        if self.genomes:
            self.genomes.write(self.state)
        self._factoring = (
            Factoring(problem) if self._is_pareto and not (number or resumed or problem.form) else None
        )
        self._restored = not resumed or problem.settings.strategy == Strategy.RANDOM
        self._restoration: Restoration | None = None

    def snapshot(self) -> bytes:
        if not self._restored:
            return self.checkpoint.snapshot
        pools = ("population", "archive") if self._is_pareto else ("population",)
        return snapshot_of(self.state, pools).to_bytes()

    @property
    def _is_pareto(self) -> bool:
        return self.problem.settings.strategy == Strategy.PARETO

    @property
    def _is_inexact(self) -> bool:
        return bool(self.state["front_error"][-1] > 1.01 * self.state["rules"]["floor"])

    def _inherit(self, front: Sequence[Model]) -> Restoration:
        population: list[Tree] = []
        archive: list[Tree] = []
        life: Mapping[str, int] = {}
        with suppress(Unsound):
            snapshot = Snapshot.from_bytes(self.checkpoint.snapshot, self.problem.lines)
            pools, life = snapshot.trees(), snapshot.life
            if genomes := self.genomes:
                pools = {name: [*filter(genomes.parts_of, trees)] for name, trees in pools.items()}
            population, archive = pools.get("population", []), pools.get("archive", [])
        models = self._as_searched([model.tree for model in front])
        if not self._is_pareto:
            return Restoration([], population or models, life)
        return Restoration(population, models + archive, life)

    def _prepare_round(self, front: Sequence[Model]) -> None:
        state, rules = self.state, self.state["rules"]
        state["guesses"] = state["outbox"]["count"] = state["samples"]["seen"] = 0
        state["front_error"] = np.inf
        for model, end in zip(front, [*(each.complexity for each in front[1:]), None], strict=False):
            state["front_error"][model.complexity : end] = (
                max(model.train_error, self.problem.floor) / self.problem.unit
            )
        if state["front_fitness"][-1] < SINGLE_TOO_COARSE and self._is_inexact:
            rules["precise"] = True
        error = float(state["front_error"][-1])
        rules["pace"] = pace_at(error, self.rounds)
        rules["reach"] = min(reach_at(error, self.rounds) + state["form"]["room"], rules["max_size"])

    def advance(self, orders: Orders) -> tuple[Batch, list[Candidate]]:
        self._prepare_round(orders.front)
        state, migrants = self.state, orders.migrants if self._is_pareto and self._restored else ()
        polishes = min(POLISHES, orders.guesses // 500) if self.judge else 0
        stream = np.empty(min(orders.guesses, MOST_GUESSES) - polishes, dtype=layout.STREAMED)
        work = orders.work // 2 if polishes else orders.work
        if not self._restored:
            self._restoration = self._restoration or self._inherit(orders.front)
            self._restored = self._restoration.go_on(state, stream, work, self._evolve)
        self.start_from(orders.seeds)
        post(state, self._as_searched(migrants), Origin.MIGRATION)
        if self._is_pareto and (orders.is_thorough or self.genomes):
            post(state, self._direct_fits(orders.front), Origin.DIRECT_FIT)
        if self._factoring and orders.front and self._is_inexact:
            post(state, self._as_searched([*self._factoring.fits(orders.front[-1].tree)]), Origin.DIRECT_FIT)
        rate = mutation_rate(self.rounds) if self.problem.settings.strategy == Strategy.HILL_CLIMB else None
        state["rules"]["mutation_rate"] = rate or 0
        # Nothing is bred until all the old formulas are back.
        self._evolve(stream if self._restored else stream[: state["guesses"] + state["inbox"]["count"]], work)
        self.rounds += 1
        samples = self._samples() if orders.is_thorough else ()
        batch = Batch(self.number, self._in_user_units(stream[: state["guesses"]]), samples, rate)
        finds = self._candidates()
        if self.judge:
            batch, finds = self.polisher.polish(batch, finds, self.judge, polishes, self.random)
        return self.finisher.finish(batch, finds) if self.finisher else (batch, finds)

    def _direct_fits(self, front: Sequence[Model]) -> list[Tree]:
        """What a hole should be hangs on the rest of its form, so it is asked again once that is fitted."""
        turn = self.rounds - self.checkpoint.rounds
        if self.genomes is None:
            return [] if turn else fits_to_sheet(self.data.double[layout.WORKING])
        if turn == 0:
            blank, *starts = self.genomes.starts(self.random)
            return [blank, *self.genomes.direct_fits(None), *starts]
        is_due = turn in (1, 4) and front and self.problem.settings.form
        return list(self.genomes.direct_fits(front[-1].tree)) if is_due else []

    def _evolve(self, stream: np.ndarray, work: int) -> None:
        self.main_loop(self.state, self.judge.data if self.judge else self.data, stream, work)
        if self.judge:
            self.judge.raise_failure()

    def start_from(self, trees: Sequence[Tree]) -> None:
        """The direct fits go into the inbox later, and so are tried first."""
        post(self.state, self._as_searched(trees), Origin.TYPED)

    def admits(self, tree: Tree) -> bool:
        """Whether the kernels take a formula, in the form that they give it. This spends the island."""
        self.state["guesses"] = self.state["outbox"]["count"] = 0
        self.start_from([tree])
        stream = np.empty(1, dtype=layout.STREAMED)
        self._evolve(stream, 1)
        return bool(self.state["guesses"] and stream[0]["origin"] == Origin.TYPED)

    def _as_searched(self, trees: Sequence[Tree]) -> list[Tree]:
        if self.genomes:
            return [genome for genome in map(self.genomes.of_model, trees) if genome]
        return [call("log", tree) if self.problem.settings.log_target else tree for tree in trees]

    def _as_shown(self, program: np.void, table: np.ndarray | None = None) -> Tree:
        tree = read_program(program, self.state["rules"]["first_own"])
        if self.genomes:
            return self.genomes.model_of(tree, table)
        if not self.problem.settings.log_target:
            return tree
        return (
            tree.operands[0] if isinstance(tree, Call) and tree.operator.name == "log" else call("exp", tree)
        )

    def _in_user_units(self, stream: np.ndarray) -> np.ndarray:
        guesses = np.empty(len(stream), dtype=GUESS)
        errors = stream["error"]
        guesses["log_error"] = np.where(
            errors < np.inf, np.log10(errors) + np.log10(self.problem.unit), np.nan
        )
        for name in ("complexity", "size", "height", "origin"):
            guesses[name] = stream[name]
        return guesses

    def _samples(self) -> tuple[Sample, ...]:
        seen, programs = self.state["samples"]["seen"], self.state["samples"]["program"]
        near_misses = layout.ERROR_BANDS + np.arange(min(seen[-1], layout.NEAR_MISSES))
        samples = [
            Sample(
                int(programs[place]["position"]), self._as_shown(programs[place]), place >= layout.ERROR_BANDS
            )
            for place in [*np.flatnonzero(seen[:-1]).tolist(), *near_misses.tolist()]
        ]
        return tuple(sorted(samples, key=lambda sample: sample.position))

    def _candidates(self) -> list[Candidate]:
        outbox, floor = self.state["outbox"], self.state["rules"]["floor"]
        return [
            Candidate(
                self._as_shown(program, table),
                int(program["complexity"]),
                float(program["train_error"]) * self.problem.unit if program["train_error"] > floor else 0.0,
                Origin(program["origin"]),
                float((program["position"] + 0.5) / self.state["guesses"]),
            )
            for program, table in zip(outbox["program"][: outbox["count"]], self.data.tables, strict=False)
        ]
