"""The selected differential equations together: as they are refitted, and simulated from some start."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from srcore.diagnostics.digits import digits_needed
from srcore.dynamics.notation import Notation, notation_of
from srcore.dynamics.observations import Observations
from srcore.dynamics.portrait import portrait
from srcore.dynamics.record import Solution
from srcore.dynamics.scenario import Scenario
from srcore.dynamics.simulation import GLANCE, Simulation
from srcore.dynamics.study import FITTED_ROWS
from srcore.errors import UserError
from srcore.expressions.printing import short_text
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.rows import some_rows
from srcore.problem.symbols import Symbol, Symbols
from srcore.verdict.record import Verdict
from srcore.workbench.simulating import Flow, Simulator, simulator_of

from ..figures.formula import rate_html
from ..figures.simulation import in_reach
from .parent import Parent

_BEYOND = 0.5
"""The share of the data's length that is simulated past their end, as far as the verdict looks."""
_LEGIBLE = 120
"""Of a long record, a plot opens on about 20 cycles: so many of the times that the states take to change."""
_MOST_GLANCES = 10
_POINTS, _LEAST_STEPS, _MOST_STEPS = 400, 600, 3000


@dataclass(frozen=True)
class Equation:
    member: str
    html: str
    spoken: str


class Motion:
    """Get one from `motion_of`. It keeps what a change of the start or the end does not move."""

    def __init__(self, simulator: Simulator, choice: str, trees: tuple[Tree, ...]) -> None:
        self.simulator, self.choice, self.record = simulator, choice, simulator.record
        self.trees, self.problem = trees, ""
        self._solution: Solution | None = None
        try:
            self._solution = simulator.solution(choice)
            self.trees = self._solution.trees
        except UserError as error:
            self.problem = str(error)
        self.fitted_start, self._flow = cache(self._fitted_start), lru_cache(16)(self._flow_of)

    @property
    def solution(self) -> Solution:
        if self._solution is None:
            raise UserError(self.problem)
        return self._solution

    @property
    def drivers(self) -> list[int]:
        """The places among the inputs of those that the equations use."""
        used = {at for tree in self.trees for at in columns_used(tree)}
        return sorted(at for at in used if at >= len(self.record.names.states))

    def notation(self, symbols: Symbols) -> Notation:
        return notation_of(self.record, symbols, self.trees)

    def equations(self, symbols: Symbols) -> list[Equation]:
        notation, members = self.notation(symbols), self.simulator.system.members
        return [
            Equation(
                run.id,
                rate_html(tree, notation.names, left, digits),
                f"{left} = {short_text(tree, notation.names, digits)}",
            )
            for run, tree, left, digits in zip(
                members, self.trees, notation.left_sides, self._digits, strict=True
            )
        ]

    def symbols_used(self, symbols: Symbols) -> list[Symbol]:
        return [symbols.inputs[at] for at in (*range(len(self.trees)), *self.drivers)]

    def titles(self, symbols: Symbols) -> list[str]:
        """Of the states, for axes."""
        measured = [each.title for each in symbols.inputs[: len(self.trees)]]
        return [*measured, *self.notation(symbols).names[len(measured) : len(self.record.names.states)]]

    def verdict(self, symbols: Symbols) -> Verdict:
        if self.problem:
            return Verdict(False, (self.problem,), ())
        found = self.solution.verdict
        reasons, warnings = (tuple(map(symbols.in_words, each)) for each in (found.reasons, found.warnings))
        return replace(found, reasons=reasons, warnings=warnings)

    def times(self, series: int) -> np.ndarray:
        return self.record.observations.time[self.simulator.study.series[series]]

    def usual_end(self, series: int) -> float:
        times, track = self.times(series), self.simulator.study.short_track
        length = times[-1] - times[0]
        span = (1 + _BEYOND) * length
        if len(times) > FITTED_ROWS and (legible := _LEGIBLE * track.time_to_change(track.path)) < length:
            span = length = legible
        return float(np.round(times[0] + span, 1 - int(np.floor(np.log10(length)))))

    def is_cut_short(self, series: int) -> bool:
        return bool(self.usual_end(series) < self.times(series)[-1])

    def rows(self, series: int, until: float) -> Observations:
        """A sample of a long series, from the stretch on show. Its last row tells where the data end."""
        rows = self.record.observations.rows(self.simulator.study.series[series])
        count = len(rows.time)
        shown = int(np.searchsorted(rows.time, until)) if self.is_cut_short(series) else count
        return rows.rows(np.union1d(np.arange(shown)[some_rows(shown, _POINTS)], [count - 1]))

    def scenario(self, series: int, start: Mapping[str, float], until: float | None) -> Scenario:
        """What is not given is as fitted."""
        times, until = self.times(series), self.usual_end(series) if until is None else until
        if not times[0] < until < np.inf:
            raise UserError(f"The simulation begins at {self.record.moment(times[0])}, and must end later.")
        whole = dict(zip(self.record.names.states, self.fitted_start(series), strict=True)) | dict(start)
        return Scenario(whole, until, series=self.record.labels[series])

    def simulate(self, scenario: Scenario, series: int) -> Simulation:
        """At as many times as a plot can show."""
        assert scenario.until is not None
        times = self.times(series)
        span = scenario.until - times[0]
        steps = np.clip(3 * len(times) * span / (times[-1] - times[0]), _LEAST_STEPS, _MOST_STEPS).round()
        # Whoever asks for more of a long record will wait for it.
        glances = min(span, (1 + _BEYOND) * (times[-1] - times[0])) / (self.usual_end(series) - times[0])
        effort = GLANCE._replace(evaluations=int(GLANCE.evaluations * np.clip(glances, 1, _MOST_GLANCES)))
        return self.simulator.simulate(self.solution, replace(scenario, step=float(span / steps)), effort)

    def flow(self, scenario: Scenario, series: int, simulation: Simulation, axes: list[int]) -> Flow:
        """With the drivers as at the end of the series. It covers the simulation too."""
        names, path = self.record.names, self.simulator.study.short_track.path.T
        flow = self._flow(series, tuple(each for each in scenario.start.items() if each[0] in names.drivers))
        reached = np.array([in_reach(*each) for each in zip(simulation.states, path, strict=True)])
        driving = np.array(list(flow.driving.values()))
        arrows = portrait(names.rates(self.trees), np.hstack([path, reached]), driving, axes)
        return replace(flow, portrait=arrows)

    @cached_property
    def _digits(self) -> list[int]:
        pairs = zip(self.simulator.system.members, self.trees, strict=True)
        return [digits_needed(tree, run.dataset, run.about.settings) for run, tree in pairs]

    def _fitted_start(self, series: int) -> tuple[float, ...]:
        if series == self.solution.series:
            return self.solution.start
        return tuple(self.simulator.study.start_of(self.trees, series).tolist())

    def _flow_of(self, series: int, held: tuple[tuple[str, float], ...]) -> Flow:
        scenario = Scenario(dict(held), series=self.record.labels[series])
        return self.simulator.flow(self.solution, scenario, self.times(series)[-1])


def motion_of(parent: Parent) -> Motion:
    """Every member must have a model."""
    trees = tuple(model.tree for model in parent.models if model)
    return _kept(simulator_of(parent.system), parent.selection, trees)


_kept = lru_cache(maxsize=32)(Motion)
