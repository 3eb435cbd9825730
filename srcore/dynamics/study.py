"""A record, with all that is worked out from it once: smoothed rows, tracks to fit on, and the drivers."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import numpy as np

from srcore.dynamics.drivers import Drivers
from srcore.dynamics.observations import FEWEST_POINTS, Observations, runs_of
from srcore.dynamics.record import Record
from srcore.dynamics.refitting import refit, settled
from srcore.dynamics.simulation import Effort, Forcing, Simulation, simulate
from srcore.dynamics.smoothing import smoothed
from srcore.dynamics.track import Track
from srcore.expressions.tree import Literal, Tree, columns_used, with_constants

FITTED_ROWS = 3000
CHOOSING_ROWS = 400
_EVALUATIONS_A_KNOT = 40
_DRIVEN_TOLERANCE = 100
"""A driver's curve between noisy rows is a guess, which need not be followed as closely by this factor."""


class Study:
    def __init__(self, record: Record) -> None:
        self.record, self.names, self.observations = record, record.names, record.observations
        self.drivers = Drivers(self.observations, self.names.clock)
        self.series = runs_of(self.observations.series)
        self._head, self._tail, self.unseen = (
            cache(self._head_of),
            cache(self._tail_of),
            cache(self._unseen_of),
        )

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

    def start_of(self, trees: Sequence[Tree], series: int) -> np.ndarray:
        return _path(trees, self._head(series))[0]

    def end_of(self, trees: Sequence[Tree], series: int) -> tuple[float, np.ndarray]:
        """The time and the states at the last training row of a series."""
        track = self._tail(series)
        return track.rows.time[-1], _path(trees, track)[-1]

    def accounts_for(self, trees: Sequence[Tree], rows: Observations) -> bool:
        """Whether a system, as it is, leads from each of these rows to the next to within their noise."""
        if np.isfinite(rows.values).sum(axis=1).min() < 2 * FEWEST_POINTS:
            return False
        fit = refit([with_constants(tree, Literal) for tree in trees], self.track_of(rows))
        return bool(fit and not fit.is_disturbed)

    def _head_of(self, series: int) -> Track:
        rows = self.observations.rows(self.series[series]).condensed(CHOOSING_ROWS)
        return self.track_of(rows.rows(runs_of(rows.pieces)[0]))

    def _tail_of(self, series: int) -> Track:
        rows = self.observations.rows(self.series[series]).training.condensed(CHOOSING_ROWS)
        return self.track_of(rows.rows(runs_of(rows.pieces)[-1]))

    def _unseen_of(self, series: int, most: int) -> Observations:
        """The start of its held-out rows, or of all if it has none."""
        rows = self.observations.rows(self.series[series])
        rows = (rows.rows(rows.held_out) if rows.held_out.any() else rows).condensed(most)
        return rows.rows(runs_of(rows.pieces)[0])

    def run(
        self,
        trees: Sequence[Tree],
        start: np.ndarray,
        times: np.ndarray,
        series: int,
        effort: Effort,
        fixed: Mapping[int, float] | None = None,
    ) -> Simulation:
        """With the drivers of a series, but for those that are `fixed` at a value, by their place."""
        first, fixed, forcing = len(self.names.states), fixed or {}, Forcing()
        if used := sorted(
            {column - first for tree in trees for column in columns_used(tree) if column >= first}
        ):
            moving = [at for at in used if at not in fixed]
            curves = not self.drivers.held[moving].all()
            longest = 3 * float(np.median(self.short_track.steps)) * curves
            jumps, knots = self.drivers.jumps(series, moving), self.drivers.knots(series, moving)
            forcing = Forcing(self.drivers.function(series, used, fixed), jumps.tolist(), longest)
            # The steps that the drivers force are no sign of a stiff system.
            passed = sum(int(np.ptp(np.searchsorted(each, times[[0, -1]]))) for each in (jumps, knots))
            effort = Effort(
                effort.evaluations + _EVALUATIONS_A_KNOT * passed,
                effort.tolerance * (_DRIVEN_TOLERANCE if knots.size else 1),
            )
        return simulate(self.names.rates(trees), start, times, self.short_track.spreads, forcing, effort)


def _path(trees: Sequence[Tree], track: Track) -> np.ndarray:
    """The likeliest states, under a system whose parameters stay as they are."""
    fit = refit([with_constants(tree, Literal) for tree in trees], track, iterations=6)
    return settled(fit, iterations=6).path if fit else track.path
