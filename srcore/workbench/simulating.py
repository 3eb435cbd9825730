"""Simulating a stored system of differential equations, with any combination of its members' models."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from srcore.dynamics.notation import PRIME, notation_of
from srcore.dynamics.portrait import FixedPoint, Portrait, fixed_points, portrait
from srcore.dynamics.preparation import record_from
from srcore.dynamics.record import Misses, Record, Solution
from srcore.dynamics.rules import obedient_fit
from srcore.dynamics.scenario import Scenario, fixed_drivers, played, series_in, times_of
from srcore.dynamics.simulation import GLANCE, Effort, Simulation
from srcore.dynamics.smoothing import smoothed
from srcore.dynamics.solving import replayed, solve
from srcore.dynamics.study import Study
from srcore.errors import UserError
from srcore.exports.motion import Motion
from srcore.expressions.tree import Tree, columns_used
from srcore.runs.reviewing import rules_of
from srcore.store import ids, rates
from srcore.store.run import Run
from srcore.store.system import System
from srcore.tables.features import SECONDS_IN
from srcore.tables.phrases import named
from srcore.tables.reading import read_table
from srcore.tables.table import Column, Kind, Reading, Table
from srcore.tables.validation import NOTHING_HELD_OUT
from srcore.workbench.spreadsheets import inert


@dataclass(frozen=True, eq=False)
class Flow:
    portrait: Portrait
    fixed_points: list[FixedPoint]
    driving: dict[str, float]


class Simulator:
    """Get one from `simulator_of`, which keeps the smoothed rows and the latest fits."""

    def __init__(self, system: System) -> None:
        self.system, self.study = system, Study(rates.record_of(system))
        self.record, self.names = self.study.record, self.study.names
        self._refitted = lru_cache(maxsize=64)(self._refit)

    def solution(self, choice: str | None = None) -> Solution:
        """The recommended system, or the models of a choice such as `m3,m7`, refitted on the trajectory."""
        stored = rates.solution_of(self.system)
        if stored and choice in (None, "recommended"):
            return stored
        trees = tuple(model.tree for model in self.system.models(choice))
        return stored if stored and trees == stored.trees else self._refitted(trees)

    def simulate(self, solution: Solution, scenario: Scenario, effort: Effort = GLANCE) -> Simulation:
        return played(self.study, solution, scenario, times_of(self.study, solution, scenario), effort)

    def flow(self, solution: Solution, scenario: Scenario, time: float, axes: Sequence[int] = (0, 1)) -> Flow:
        """Around the data, with the drivers held as at a time. `axes` are places among the states."""
        study, trees = self.study, self.names.rates(solution.trees)
        driving = np.zeros(0)
        if self.names.drivers:
            driving = study.drivers.at(series_in(study, solution, scenario), time)
            for at, value in fixed_drivers(study, scenario).items():
                driving[at] = value
        path = study.short_track.path.T
        return Flow(
            portrait(trees, path, driving, axes[: len(trees)]),
            fixed_points(trees, path, driving),
            dict(zip(self.names.drivers, driving.tolist(), strict=True)),
        )

    def column_named(self, name: str) -> str:
        """The state or driver that a name, a label or a symbol stands for."""
        symbols = self.system.members[0].symbols()
        columns = {each.label: each.column for each in symbols.inputs}
        for shown in (symbols.names, notation_of(self.record, symbols).names, self.names.inputs):
            columns |= zip(shown, self.names.inputs, strict=True)
        return columns.get(name.replace("'", PRIME), columns.get(name, name))

    def score(self, path: Path, reading: Reading | None = None) -> tuple[Misses, int, list[str]]:
        """The recommended system on another file, with only the starts fitted. Also its rows, and notes."""
        table = read_table(path, reading)
        record, notes = self._record_in(table, self.names.drivers)
        misses = replayed(Study(replace(record, names=self.names)), self.solution().trees)
        return (
            misses,
            len(record.observations.time),
            [*table.notes, *(n for n in notes if n != NOTHING_HELD_OUT)],
        )

    def with_inputs(self, table: Table) -> Table:
        """For predicting rates: with the velocities that a file lacks, and dates counted as in the search."""
        names, columns = self.names, {each.name: each for each in table.columns}
        notes = ["The predictions are rates of change. 'paretoscope simulate' gives the states over time."]
        if (lacking := [name for name in names.velocities if name not in columns]) and names.time in columns:
            rows = self._record_in(table, ())[0].observations
            smooth, places = smoothed(rows), np.searchsorted(table.row_numbers, rows.row_numbers)
            values = np.full((len(names.velocities), table.rows), np.nan)
            values[:, places] = np.where(np.isfinite(smooth.errors[1]), smooth.derivatives[1], np.nan)
            for name, own in zip(names.velocities, values, strict=True):
                columns.setdefault(name, Column(name, Kind.NUMBER, own))
            notes.append(f"The file lacks {named(lacking)}, so the smoothed rates of its rows stand in.")
        if (dates := self.record.dates) and (time := columns.get(names.time)) and time.kind is Kind.DATE:
            elapsed = (time.values - dates.origin) / SECONDS_IN[dates.unit]
            columns[time.name] = replace(time, kind=Kind.NUMBER, values=elapsed)
        return replace(table, columns=tuple(columns.values()), notes=(*table.notes, *notes))

    def notes(self, solution: Solution, scenario: Scenario, simulation: Simulation) -> Iterator[str]:
        """What was assumed."""
        names, series = self.names, series_in(self.study, solution, scenario)
        if scenario.start and (lacking := [name for name in names.states if name not in scenario.start]):
            yield f"The start of {named(lacking)} is the one fitted to the data."
        used = {names.inputs[at] for tree in solution.trees for at in columns_used(tree)}
        taken = [name for name in names.drivers if name in used - {names.time, *scenario.start}]
        own = self.study.observations.time[self.study.series[series]]
        if taken and (simulation.time[0] < own[0] or simulation.time[-1] > own[-1]):
            yield f"Beyond the data, the drivers keep their last values: {named(taken)}."

    def csv(self, simulation: Simulation) -> str:
        """The time and each state, as far as the simulation got."""
        reached, text = np.isfinite(simulation.states).all(axis=0), io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(map(inert, (self.names.time, *self.names.states)))
        times = map(self.record.date if self.record.dates else "{:.15g}".format, simulation.time[reached])
        writer.writerows(zip(times, *simulation.states[:, reached].tolist(), strict=True))
        return text.getvalue()

    def motion(self, choice: str | None = None) -> Motion:
        """For export."""
        solution = self.solution(choice)
        rows = self.study.observations.rows(self.study.series[solution.series])
        span, driving = (float(rows.time[0]), float(rows.time[-1])), tuple(rows.driving[:, 0].tolist())
        return Motion(self.system.id, self.names, solution, span, driving, self.record.dates)

    def _record_in(self, table: Table, drivers: tuple[str, ...]) -> tuple[Record, list[str]]:
        recipe = replace(rates.recipe_of(self.system), inputs=drivers, validation=0, ranges=())
        record, notes = record_from(table, recipe, 0, self.record.dates)
        if bool(record.dates) != bool(self.record.dates):
            kind = "dates" if self.record.dates else "numbers"
            raise UserError(f"{self.names.time!r} must hold {kind}, as in the search.")
        return record, notes

    def _refit(self, trees: tuple[Tree, ...]) -> Solution:
        rules = rules_of(self.system)
        if fit := obedient_fit(trees, self.study.short_track, rules):
            return solve(self.study, fit, rules)
        raise UserError(
            "These equations cannot be integrated from one row to the next: they blow up, have no value, "
            "are too stiff, or break a rule of the search. Choose another model for one of them."
        )


def simulator_of(whole: Run | System) -> Simulator:
    if isinstance(whole, Run) and rates.is_a_rate(whole):
        raise UserError(f"{whole.id} is one equation's front. Name the whole run, {ids.parent_of(whole.id)}.")
    if not (isinstance(whole, System) and rates.has_rates(whole)):
        raise UserError(f"The run {whole.id} has no differential equations. Search with --time and --rates.")
    return _kept(whole.folder, whole.members[0].first.created)


@lru_cache(maxsize=4)
def _kept(folder: Path, created: float) -> Simulator:
    """Another run may later take the same folder, so its time of creation is part of the key."""
    return Simulator(System(folder))
