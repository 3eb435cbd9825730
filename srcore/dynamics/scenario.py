"""A simulation that the user asks for: from some start, until some time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from srcore.dynamics.record import Solution
from srcore.dynamics.simulation import Effort, Simulation
from srcore.dynamics.study import Study
from srcore.errors import UserError
from srcore.tables.phrases import named

MOST_ROWS = 1_000_000
_SMOOTH_CURVE, _USUAL_MOST = 200, 20_000


@dataclass(frozen=True)
class Scenario:
    """Times are in the record's own count. What is not given is as in the data."""

    start: Mapping[str, float] = field(default_factory=dict)
    """Of states, and of drivers that are to stay at one value."""
    until: float | None = None
    begin: float | None = None
    step: float | None = None
    series: str | None = None
    """The label of the one whose start, times and drivers are taken."""


def series_in(study: Study, solution: Solution, scenario: Scenario) -> int:
    labels = study.record.labels
    if scenario.series is None:
        return solution.series
    if scenario.series not in labels:
        known = f"The series are {named(labels, 12)}." if any(labels) else "The data are one series."
        raise UserError(f"There is no series {scenario.series!r}. {known}")
    return labels.index(scenario.series)


def times_of(study: Study, solution: Solution, scenario: Scenario) -> np.ndarray:
    """By default the data's own step, divided as far as a smooth curve needs."""
    record, own = study.record, study.observations.time[study.series[series_in(study, solution, scenario)]]
    begin = own[0] if scenario.begin is None else scenario.begin
    until = own[-1] if scenario.until is None else scenario.until
    if not 0 < until - begin < math.inf:
        raise UserError(
            f"The simulation begins at {record.moment(begin)}, so it must end (--until) after that."
        )
    step, span = scenario.step, until - begin
    if step is None:
        step = float(np.median(np.diff(own)))
        step /= 10 ** max(
            math.ceil(math.log10((10 if record.dates else _SMOOTH_CURVE) * step / span) - 1e-9), 0
        )
        step *= math.ceil(span / step / max(_USUAL_MOST, 2 * len(own)))
    if not (0 < step < math.inf and span / step <= MOST_ROWS):
        raise UserError(f"The step (--step) must be above 0, and give no more than {MOST_ROWS:,} rows.")
    return np.r_[begin + step * np.arange(max(math.ceil(span / step - 1e-6), 1)), until]


def played(
    study: Study, solution: Solution, scenario: Scenario, times: np.ndarray, effort: Effort
) -> Simulation:
    """From the first of the times."""
    names, given, series = study.names, scenario.start, series_in(study, solution, scenario)
    settable = [name for name in names.inputs if name != names.time]
    for name, value in given.items():
        if name not in settable:
            raise UserError(f"{name!r} is no state or driver. The start can set {named(settable, 20)}.")
        if not math.isfinite(value):
            raise UserError(f"The start of {name!r} must be a finite number.")
    start = np.array([given.get(name, np.nan) for name in names.states], dtype=float)
    if lacking := [name for name in names.states if name not in given]:
        if times[0] != (first := study.observations.time[study.series[series].start]):
            raise UserError(
                f"Give the start of {named(lacking)} too, or begin at {study.record.moment(first)}."
            )
        fitted = solution.start if series == solution.series else study.start_of(solution.trees, series)
        start = np.where(np.isnan(start), fitted, start)
    return study.run(solution.trees, start, times, series, effort, fixed_drivers(study, scenario))


def fixed_drivers(study: Study, scenario: Scenario) -> dict[int, float]:
    return {at: scenario.start[name] for at, name in enumerate(study.names.drivers) if name in scenario.start}
