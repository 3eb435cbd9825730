"""Differential equations from a table of series in time."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from srcore.dynamics.choosing import COUNTED_FITS, Chooser
from srcore.dynamics.record import Record, Solution
from srcore.dynamics.rules import Rules
from srcore.dynamics.scenario import Scenario, played, times_of
from srcore.dynamics.simulation import PATIENCE
from srcore.dynamics.study import Study
from srcore.errors import UserError
from srcore.estimators.frames import table_of
from srcore.estimators.parameters import as_value_errors, seed_from, settings_from
from srcore.estimators.searching import search
from srcore.estimators.storing import SOURCE
from srcore.expressions.printing import sympy_text
from srcore.problem.fields import listed_names
from srcore.runs.rates import plan
from srcore.store.catalog import open_any
from srcore.tables.features import SECONDS_IN
from srcore.tables.recipe import Recipe
from srcore.verdict.record import Verdict
from srcore.workbench.simulating import simulator_of


class ParetoGPDynamics(BaseEstimator):
    """Finds differential equations, and simulates them. It does what `paretoscope search --rates` does.

    `seconds` or `guesses` limit the search for the whole system; choosing on the trajectory follows it.
    `order` is 2 for positions without their velocities, and by default the rows decide. `validation` is the
    share to hold out at the end of each series. `settings` holds any other setting, by its name.
    """

    equations_: dict[str, str]
    """The rate of each state, at full precision."""
    verdict_: Verdict

    def __init__(
        self,
        seconds: float | None = None,
        guesses: int | None = None,
        order: int | None = None,
        validation: float | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.seconds, self.guesses, self.order, self.validation = seconds, guesses, order, validation
        self.settings, self.n_jobs, self.random_state = settings, n_jobs, random_state

    def fit(
        self,
        X: Any,
        time: Any,
        rates: Sequence[str] | None = None,
        inputs: Sequence[str] | None = None,
        series: str | None = None,
    ) -> Self:
        """`time` is a column of X, or the times themselves. `rates` names the states, and `inputs` drivers.

        Without `rates`, every column that has no other use is a state. An array has x0, x1 and so on.
        """
        with as_value_errors():
            frame = pd.DataFrame(X)
            if not all(isinstance(name, str) for name in frame.columns):
                frame = frame.set_axis([f"x{at}" for at in range(frame.shape[1])], axis=1)
            if not isinstance(time, str):
                if np.shape(time) != (len(frame),) or "t" in frame:
                    raise UserError(
                        "time must name a column of X, or be one time a row if X has no column 't'."
                    )
                frame, time = frame.assign(t=pd.Index(time)), "t"
            drivers = None if inputs is None else _names(inputs)
            others = [name for name in frame.columns if name not in (time, series, *(drivers or ()))]
            if not (states := _names(others if rates is None else rates)):
                raise UserError("There must be at least one state.")
            choices = {"time": time, "series": series, "order": self.order, "validation": self.validation}
            recipe = Recipe(rates=states, inputs=drivers, **choices)
            settings = settings_from(self.get_params(), {}, seed_from(self.random_state))
            study, members, _ = plan(table_of(frame), recipe, settings, SOURCE)
            datasets, own = [each.dataset for each in members], [each.settings for each in members]
            outcomes = search(
                datasets, own, [None] * len(own), self.random_state is not None, snapshots=False
            )
            fronts = [[model.tree for model in each.checkpoint.front] for each in outcomes]
            chooser = Chooser(study.short_track, [Rules.of(each.dataset, each.settings) for each in members])
            chooser.offer(fronts)
            chooser.search(lambda: chooser.fits >= COUNTED_FITS * len(members))
            if not chooser.candidates:
                raise UserError("No system could be simulated. Search for longer.")
            return self._keep(study.record, chooser.solution(study, thorough=True))

    @classmethod
    def from_run(cls, run: str, model: str | None = None) -> Self:
        """A stored run that was searched with --rates. `model` is a choice such as `m3,m7`."""
        with as_value_errors():
            simulator = simulator_of(open_any(run))
            return cls()._keep(simulator.record, simulator.solution(model))

    def simulate(
        self,
        start: Mapping[str, float] | Sequence[float] | None = None,
        until: Any = None,
        times: Any = None,
        series: str | None = None,
    ) -> pd.DataFrame:
        """The time and each state, from `start` at the first of the `times`, or at the data's first.

        What is not given is as in the data. A driver that `start` names stays at that value.
        """
        check_is_fitted(self)
        record, study, names = self._record, self._study, self._record.names
        with as_value_errors():
            if start is not None and not isinstance(start, Mapping | pd.Series):
                if np.shape(start) != (len(names.states),):
                    raise UserError(f"start must have one value for each of {', '.join(names.states)}.")
                start = dict(zip(names.states, start, strict=True))
            until = None if until is None else record.time_from(str(until))
            label = None if series is None else str(series)
            scenario = Scenario({} if start is None else dict(start), until, series=label)
            if times is None:
                times = times_of(study, self._solution, scenario)
            else:
                times = np.array([record.time_from(str(each)) for each in times])
                if until is not None or not (
                    times.size and np.isfinite(times).all() and all(np.diff(times) > 0)
                ):
                    raise UserError("times must rise, and cannot be combined with until.")
            simulation = played(study, self._solution, scenario, times, PATIENCE)
            if simulation.trouble:
                raise UserError(
                    f"The simulation {simulation.trouble} at {record.moment(simulation.reached)}."
                )
        if dates := record.dates:
            times = pd.to_datetime(
                np.round(1000 * (dates.origin + times * SECONDS_IN[dates.unit])), unit="ms"
            )
        return pd.DataFrame({names.time: times, **dict(zip(names.states, simulation.states, strict=True))})

    def _keep(self, record: Record, solution: Solution) -> Self:
        self.__dict__.pop("_study", None)
        self._record, self._solution, self.verdict_, names = record, solution, solution.verdict, record.names
        formulas = (sympy_text(tree, names.inputs) for tree in names.rates(solution.trees))
        self.equations_ = dict(zip(names.states, formulas, strict=True))
        return self

    @cached_property
    def _study(self) -> Study:
        return Study(self._record)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_study"}


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return listed_names(names) if isinstance(names, str) else tuple(names)
