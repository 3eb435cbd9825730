"""Forecasts that run free: where a target is blank, its prediction stands in for it in later rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from srcore.errors import UserError
from srcore.exports.subject import Subject
from srcore.expressions.tree import Variable, evaluate
from srcore.tables.encoding import encode
from srcore.tables.features import Feature, Formula, Lagged, Step, leaves, sources, values_of, within
from srcore.tables.phrases import counted, named
from srcore.tables.series import Series, series_of
from srcore.tables.table import Column, Kind, Table


def fed_back(table: Table, subjects: Sequence[Subject], free: bool = False) -> tuple[Table, list[str]]:
    """The table with the formulas' lagged inputs as further columns, and notes.

    If they run `free`, the targets are read only for as long as each series needs to start.
    """
    used = [feature for subject in subjects for feature in subject.features.values()]
    parts = list(dict.fromkeys(part for feature in used for part in within(feature, table.names)))
    lags = [each for each in parts if isinstance(each, Lagged) and each.column not in table.names]
    targets = {subject.encoding.target: subject for subject in subjects if subject.encoding.target}
    fed = {part for target in targets for part in (target, _differenced(target)) if part in parts}
    read = {name for feature in used for name in sources(feature, table.names)}
    if free and (classes := [each.target for each in subjects if each.classes and each.target in read]):
        raise UserError(f"Only a number can be fed back (--free-run), and {classes[0]!r} holds classes.")
    if not (lags and fed):
        idle = "No formula takes earlier values of a target, so running free changes nothing."
        return table, [idle] * free
    inputs = [encode(table, each.encoding, each.features)[0][list(each.features)] for each in subjects]
    columns = {column.name: column for column in table.columns}
    series = series_of(columns, lags[0].time, lags[0].series)
    observed = list(dict.fromkeys(name for part in fed for name in sources(part, columns)))
    observed = [name for name in observed if name not in (lags[0].time, lags[0].series)]
    if free:
        begun = _begun(series, ~np.isnan(np.vstack(inputs)).any(axis=0))
        for name in observed:
            columns[name] = replace(columns[name], values=np.where(begun, np.nan, columns[name].values))
    values = {part: values_of(part, columns).copy() for part in parts}
    moving = [part for part in parts if fed.intersection(within(part, columns))]
    forecast = _Forecast(series, values, moving, fed, targets)
    if not (filled := forecast.run()):
        return table, []
    added = (Column(each.column, Kind.NUMBER, forecast.values[each]) for each in lags)
    why = "As the forecast runs free" if free else "Where the file has none"
    note = f"{why}, predictions stand in for earlier values of {named(observed)}: {counted(filled, 'row')}."
    return replace(table, columns=(*table.columns, *added)), [f"{note} Their errors add up."]


def _differenced(target: Feature) -> Feature | None:
    """What a target such as `diff(x)` is the difference of. Its predictions add up to that."""
    step = next(leaves(target))
    is_bare = isinstance(target, Formula) and isinstance(target.tree, Variable)
    return step.part if is_bare and isinstance(step, Lagged) and step.step is Step.DIFF else None


def _begun(series: Series, complete: np.ndarray) -> np.ndarray:
    """True from the first complete row of each series."""
    begun = np.zeros_like(complete)
    for rows in series.rows:
        begun[rows] = np.logical_or.accumulate(complete[rows])
    return begun


class _Forecast:
    """Fills the gaps in the values of features, a step at a time and in all series at once."""

    def __init__(
        self,
        series: Series,
        values: dict[Feature, np.ndarray],
        moving: list[Feature],
        fed: set[Feature],
        targets: dict[Feature, Subject],
    ) -> None:
        self.values, self._series, self._fed, self._targets = values, series, fed, targets
        self._moving = moving
        """Those that follow from what is fed, each after its parts."""
        sums = [each for each in moving if isinstance(each, Lagged) and each.step is Step.CUMSUM]
        self._totals: dict[Feature, np.ndarray] = {each: np.zeros(len(series.steps)) for each in sums}
        # A running sum has passed over the blanks, so all that follows from one is made anew.
        for each in moving:
            if each not in fed and self._totals.keys() & within(each):
                values[each][:] = np.nan
        self._earlier = cache(series.earlier)

    def run(self) -> int:
        """Returns how many rows had a prediction filled in."""
        steps, blank = self._series.steps, self._blank()
        gaps = np.flatnonzero(
            np.isnan([self.values[each] for each in self._moving]).any(axis=0) & (steps >= 0)
        )
        gaps = gaps[np.argsort(steps[gaps], kind="stable")]
        for rows in np.split(gaps, np.flatnonzero(np.diff(steps[gaps])) + 1) if blank.any() else ():
            self._update(rows)
            for target, subject in self._targets.items():
                self._feed(target, self._predicted(subject, rows), rows)
            self._update(rows)
        return int((blank & ~self._blank()).sum())

    def _blank(self) -> np.ndarray:
        return np.isnan(np.sum([self.values[each] for each in self._fed], axis=0))

    def _predicted(self, subject: Subject, rows: np.ndarray) -> np.ndarray:
        x = np.zeros((len(subject.inputs), len(rows)))
        for position, feature in subject.features.items():
            x[position] = self.values[feature][rows]
        return np.where(np.isnan(x).any(axis=0), np.nan, evaluate(subject.tree, x))

    def _feed(self, target: Feature, predicted: np.ndarray, rows: np.ndarray) -> None:
        if target in self._fed:
            self._fill(target, rows, predicted)
        if (summed := _differenced(target)) in self._fed and isinstance(step := next(leaves(target)), Lagged):
            self._fill(summed, rows, self._before(summed, rows, step.steps) + predicted)

    def _update(self, rows: np.ndarray) -> None:
        for feature in self._moving:
            if not np.isnan(self.values[feature][rows]).any():
                continue
            match feature:
                case Formula(tree, parts):
                    new = evaluate(tree, np.array([self.values[part][rows] for part in parts]))
                case Lagged(_, Step.LAG, part, steps):
                    new = self._before(part, rows, steps)
                case Lagged(_, Step.DIFF, part, steps):
                    new = self.values[part][rows] - self._before(part, rows, steps)
                case Lagged(_, Step.CUMSUM, part):
                    totals, before, added = (
                        self._totals[feature],
                        self._earlier(1)[rows],
                        self.values[part][rows],
                    )
                    totals[rows] = np.where(before >= 0, totals[before], 0) + np.nan_to_num(added)
                    new = np.where(np.isnan(added), np.nan, totals[rows])
                case _:
                    continue
            self._fill(feature, rows, new)

    def _before(self, feature: Feature, rows: np.ndarray, steps: int) -> np.ndarray:
        earlier = self._earlier(steps)[rows]
        return np.where(earlier >= 0, self.values[feature][earlier], np.nan)

    def _fill(self, feature: Feature, rows: np.ndarray, new: np.ndarray) -> None:
        old = self.values[feature][rows]
        self.values[feature][rows] = np.where(np.isnan(old), new, old)
