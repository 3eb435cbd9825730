"""From a chosen system to the one that is shown: fitted to the end, simulated, and judged."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from srcore.dynamics.judging import CYCLE, Findings, judge
from srcore.dynamics.observations import Observations, runs_of
from srcore.dynamics.record import Misses, Solution
from srcore.dynamics.refitting import Fit, refit, settled
from srcore.dynamics.rules import Rules, obedient_fit, obeys
from srcore.dynamics.simulation import CARE, GLANCE, Effort, Simulation
from srcore.dynamics.study import CHOOSING_ROWS, FITTED_ROWS, Study
from srcore.expressions.tree import Call, Tree, call, is_number, rebuilt

T = TypeVar("T")
_SCORED_PIECES = 12
_RESTARTS = 3
_LOST = 0.5
"""A simulation has lost the path once it is this share of the spreads away."""


def solve(
    study: Study,
    fit: Fit,
    rules: Sequence[Rules],
    rival: Sequence[Tree | None] = (),
    thorough: bool = False,
) -> Solution:
    """A `thorough` one uses more rows, and drops weights of 1. No refit may break the rules."""
    if thorough and study.track is not study.short_track:
        fit = obedient_fit(fit.trees, study.track, rules) or fit
    is_disturbed, effort = fit.is_disturbed, CARE if thorough else GLANCE
    if obeys(rules, (calm := settled(fit, 25 if thorough else 10)).trees):
        fit = calm
    if (
        thorough
        and not any(each.is_fixed_form for each in rules)
        and obeys(rules, (plain := _without_ones(fit)).trees)
    ):
        fit = plain
    track, trees = fit.shooter.track, fit.trees
    pieces = _some(runs_of(np.r_[0, np.cumsum(~track.linked)]))
    runs = [
        study.run(trees, fit.path[each.start], track.rows.time[each], track.rows.series[each.start], effort)
        for each in pieces
    ]
    training = _misses(study, runs, [track.rows.rows(each) for each in pieces])
    unseen = list(_held_out(study, trees, FITTED_ROWS if thorough else CHOOSING_ROWS, effort))
    validation = _misses(study, *zip(*unseen, strict=True)) if unseen else None
    noise = np.sqrt(fit.likelihood.levels.noise[: len(trees)])
    last = runs[-1]
    ahead = last.time[-1] + np.array([0, np.ptp(last.time) / 2])
    beyond = study.run(
        trees, fit.path[pieces[-1].stop - 1], ahead, track.rows.series[pieces[-1].start], GLANCE
    )
    findings = Findings(
        training,
        validation,
        is_disturbed,
        is_noise=not is_disturbed
        and bool((np.array(training.errors) < 1.5 * noise + track.spreads[: len(trees)] / 1e4).all()),
        horizon=lambda: _horizon(study, fit, max(pieces, key=lambda each: each.stop - each.start)),
        accounts_for_held_out=lambda: all(
            np.ptp(rows.time) > CYCLE * track.time_to_change(fit.path) and study.accounts_for(trees, rows)
            for _, rows in unseen
        ),
        failure=next((each for each in runs if each.trouble), None),
        beyond=beyond,
        rival=rival,
    )
    start, verdict = tuple(fit.path[0].tolist()), judge(study.record, findings)
    return Solution(trees, int(track.rows.series[0]), start, training, validation, verdict)


def _without_ones(fit: Fit) -> Fit:
    """A weight that the rows pin down at 1, as in the rate of a position, is not written."""
    values, errors = fit.values, fit.likelihood.standard_errors
    is_one = (np.abs(np.abs(values) - 1) < 3 * errors + 1e-5) & (errors < 0.03)
    if not is_one.any():
        return fit

    def dropped(_: int, node: Tree) -> Tree:
        if isinstance(node, Call) and node.operator.name == "mul":
            weight, rest = node.operands
            if is_number(weight, 1) or is_number(weight, -1):
                return rest if is_number(weight, 1) else call("neg", rest)
        return node

    trees = [rebuilt(tree, dropped) for tree in fit.shooter.trees(np.where(is_one, np.sign(values), values))]
    plain = refit(trees, fit.shooter.track, fit, calming=1.0)
    return plain if plain and plain.nats < fit.nats else fit


def replayed(study: Study, trees: Sequence[Tree]) -> Misses:
    """On series that a system was not fitted to. Only their starts are."""
    rows = [study.unseen(series, FITTED_ROWS) for series in _some(range(len(study.series)))]
    return _misses(study, [_from_its_start(study, trees, each, CARE) for each in rows], rows)


def _from_its_start(study: Study, trees: Sequence[Tree], rows: Observations, effort: Effort) -> Simulation:
    series = int(rows.series[0])
    return study.run(trees, study.start_of(trees, series), rows.time, series, effort)


def _held_out(
    study: Study, trees: Sequence[Tree], most: int, effort: Effort
) -> Iterator[tuple[Simulation, Observations]]:
    """The end of a series is forecast from the rows before it."""
    observations = study.observations
    for series in _some(np.unique(observations.series[observations.held_out]).tolist()):
        unseen = study.unseen(series, most)
        if observations.held_out[study.series[series].start]:
            yield _from_its_start(study, trees, unseen, effort), unseen
        else:
            time, states = study.end_of(trees, series)
            run = study.run(trees, states, np.r_[time, unseen.time], series, effort)
            yield Simulation(unseen.time, run.states[:, 1:], run.trouble, run.reached), unseen


def _misses(study: Study, runs: Sequence[Simulation], rows: Sequence[Observations]) -> Misses:
    observed = np.hstack([each.values for each in rows])
    simulated = np.hstack([each.states[: len(observed)] for each in runs])
    known = np.isfinite(observed)
    with np.errstate(all="ignore"):
        misses = np.where(known, np.where(np.isnan(simulated), np.inf, simulated - observed), 0)
        squares = (misses**2).sum(axis=1) / known.sum(axis=1).clip(min=1)
        # The end of a series may hardly move, so all errors are set against the spread of all rows.
        variances = np.maximum(
            np.nanvar(study.rows.values, axis=1), study.short_track.spreads[: len(known)] ** 2
        )
        explained = np.clip(1 - squares / variances, 0, 1).mean()
    return Misses(tuple(np.sqrt(squares).tolist()), float(explained))


def _horizon(study: Study, fit: Fit, piece: slice) -> tuple[float, float]:
    """How long a simulation from a point of the path keeps to it, and how long the states take to change."""
    track, spans = fit.shooter.track, []
    time, path = track.rows.time[piece], fit.path[piece]
    for first in np.linspace(0, len(time) / 2, _RESTARTS).astype(int):
        ahead = slice(first, first + CHOOSING_ROWS)
        run = study.run(fit.trees, path[first], time[ahead], track.rows.series[piece.start], GLANCE)
        is_near = np.sqrt((((run.states.T - path[ahead]) / track.spreads) ** 2).mean(axis=1)) < _LOST
        spans.append(run.time[np.minimum.accumulate(is_near)][-1] - time[first])
    return float(np.median(spans)), track.time_to_change(fit.path)


def _some(all_of_them: Sequence[T]) -> list[T]:
    count = min(len(all_of_them), _SCORED_PIECES)
    return [all_of_them[at] for at in np.linspace(0, len(all_of_them) - 1, count).round().astype(int)]
