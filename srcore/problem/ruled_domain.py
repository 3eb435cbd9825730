"""The domain over which a table's rules hold, and each rule's own box in it."""

import difflib
from collections.abc import Iterable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from srcore.errors import UserError
from srcore.problem.dataset import Dataset
from srcore.problem.domain import PROBES, Domain, PlacedRule
from srcore.problem.rules import Rule, Stretch, domain_of, rules_of
from srcore.problem.shape_settings import ShapeSettings
from srcore.tables.phrases import named

FAR = (1e9, 1e15)
"""Where a limit is tested, in multiples of the input's size."""
_ROUNDING, _EQUAL, _AT_LIMIT = 1e-13, 1e-9, 1e-4
"""By what share of the target's size a model may miss a bound, a value and a limit."""
_ALL_ROWS: WeakKeyDictionary[Dataset, Domain] = WeakKeyDictionary()


def ruled_domain(dataset: Dataset, settings: ShapeSettings) -> Domain:
    """Every mix of values within the inputs' ranges, not only those that rows come near."""
    return domain_with(dataset, rules_of(settings), domain_of(settings))


def domain_with(dataset: Dataset, rules: Sequence[Rule], stretches: Iterable[Stretch] = ()) -> Domain:
    if not rules:
        return Domain(dataset.x[:, :1])
    rows = _ALL_ROWS.setdefault(dataset, Domain(dataset.x))
    low, high = box = _narrowed(_reaching(rows.ranges, rules, dataset.inputs), stretches, dataset.inputs)
    shares = np.random.default_rng(0).random((len(low), PROBES))
    for column in range(len(low)):
        shares[column, 2 * column % PROBES :][:2] = 0, 1
    switches = rows.switches & (box == rows.ranges).all(axis=0)
    shares[switches] = shares[switches].round()
    points = low[:, None] * (1 - shares) + high[:, None] * shares
    return Domain(points, rules=tuple(_placed(rule, box, switches, dataset) for rule in rules))


def column_of(name: str, inputs: Sequence[str]) -> int:
    if name not in inputs:
        close = difflib.get_close_matches(name, inputs, 1) or [
            each for each in inputs if each.lower().startswith(name.lower())
        ]
        hint = f"Did you mean {close[0]!r}?" if close else f"The inputs are {named(inputs, 12)}."
        raise UserError(f"A rule names {name[:80]!r}, which is not an input. {hint}")
    return inputs.index(name)


def _reaching(ranges: np.ndarray, rules: Sequence[Rule], inputs: Sequence[str]) -> np.ndarray:
    """Out to each place that a rule names, or a formula could do anything on its way there."""
    box = ranges.copy()
    for stretch in (each for rule in rules for each in rule.where):
        column = column_of(stretch.name, inputs)
        ends = [*box[:, column], *filter(np.isfinite, stretch[1:])]
        box[:, column] = min(ends), max(ends)
    return box


def _narrowed(box: np.ndarray, stretches: Iterable[Stretch], inputs: Sequence[str]) -> np.ndarray:
    box = box.copy()
    for stretch in stretches:
        ends, column = np.array(stretch[1:]), column_of(stretch.name, inputs)
        if np.isinf(ends[0]) and ends[0] == ends[1]:
            box[:, column] = np.sort(np.sign(ends) * (np.abs(box[:, column]).max() or 1) * FAR)
        else:
            box[:, column] = np.where(np.isinf(ends), box[:, column], ends)
        if box[0, column] > box[1, column] or np.abs(box[:, column]).max() > 1e150:
            raise UserError(f"{stretch.text} lies outside the range of {stretch.name!r}. Give both its ends.")
    return box


def _placed(rule: Rule, domain: np.ndarray, switches: np.ndarray, dataset: Dataset) -> PlacedRule:
    box = _narrowed(domain, rule.where, dataset.inputs)
    columns = tuple(column_of(name, dataset.inputs) for name in rule.inputs)
    if dataset.groups and dataset.inputs[-1] in rule.inputs:
        raise UserError(
            f"The rule '{rule.words}' names the groups' label (--per), which has no order and is no input."
        )
    spread, size = float(np.ptp(dataset.y)), float(np.abs(dataset.y).max()) or 1.0
    tolerance = _ROUNDING * size
    if rule.claim.order:
        low, high = box[:, columns[0]]
        if low == high or (switches[columns[0]] and rule.claim.order == 2):
            raise UserError(f"The rule '{rule.words}' needs a stretch over which {rule.inputs[0]!r} varies.")
        # Far from zero, an input's own rounding shows in the differences.
        tolerance += _ROUNDING * spread * max(abs(low), abs(high)) / (high - low)
    elif rule.far:
        tolerance += _AT_LIMIT * spread
    elif rule.inputs or rule.limits[0] == rule.limits[1]:
        tolerance += _EQUAL * spread
    return PlacedRule(rule, columns, box, tolerance, spread or size)
