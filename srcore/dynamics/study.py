"""A record, with all that is worked out from it once: smoothed rows, tracks to fit on, and the drivers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from srcore.dynamics.drivers import Drivers
from srcore.dynamics.observations import Observations, runs_of
from srcore.dynamics.record import Record
from srcore.dynamics.refitting import refit, settled
from srcore.dynamics.simulation import EVALUATIONS, Forcing, Simulation, simulate
from srcore.dynamics.smoothing import smoothed
from srcore.dynamics.track import Track
from srcore.expressions.tree import Literal, Tree, with_constants

FITTED_ROWS = 3000
CHOOSING_ROWS = 400


class Study:
    def __init__(self, record: Record) -> None:
        self.record, self.names, self.observations = record, record.names, record.observations
        self.drivers = Drivers(self.observations, self.names.clock)
        self.series = runs_of(self.observations.series)

    @cached_property
    def rows(self) -> Observations:
        """Those that the parameters are fitted on in the end."""
        return self.observations.training.condensed(FITTED_ROWS)

    @cached_property
    def track(self) -> Track:
        return self.track_of(self.rows)

    @cached_property
    def short_track(self) -> Track:
        """For fitting many systems, or one in a moment."""
        rows = self.rows.condensed(CHOOSING_ROWS)
        return self.track if rows is self.rows else self.track_of(rows)

    def track_of(self, rows: Observations) -> Track:
        return Track.of(self.names, rows, self.drivers, smoothed(rows))

    def path_of(self, trees: Sequence[Tree], rows: Observations) -> np.ndarray:
        """The likeliest states at some rows, under a system whose parameters stay as they are."""
        track = self.track_of(rows)
        fit = refit([with_constants(tree, Literal) for tree in trees], track)
        return settled(fit).path if fit else track.path

    def start_of(self, trees: Sequence[Tree], series: int) -> np.ndarray:
        rows = self.observations.rows(self.series[series]).condensed(CHOOSING_ROWS)
        return self.path_of(trees, rows)[0]

    def run(
        self,
        trees: Sequence[Tree],
        start: np.ndarray,
        times: np.ndarray,
        series: int,
        fixed: Mapping[int, float] | None = None,
        evaluations: int = EVALUATIONS,
    ) -> Simulation:
        """With the drivers of a series, but for those that are `fixed` at a value, by their place."""
        forcing = Forcing()
        if self.drivers.count:
            places, values = list(fixed or ()), list((fixed or {}).values())

            def at(time: float) -> list[float]:
                driving = self.drivers.at(series, time)
                driving[places] = values
                return list(driving)

            forcing = Forcing(at, self.drivers.jumps(series).tolist())
            if not self.drivers.held.all():
                forcing = replace(forcing, longest_step=3 * float(np.median(self.short_track.steps)))
        return simulate(self.names.rates(trees), start, times, self.short_track.spreads, forcing, evaluations)
