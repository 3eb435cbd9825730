"""The training rows, in the form that kernels take."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from srcore.errors import UserError
from srcore.expressions.forms import Form
from srcore.expressions.limits import MAX_OWN
from srcore.fitting.forms import check_form, form_for
from srcore.kernels import layout
from srcore.kernels.constraints.hunting import draw_tests
from srcore.kernels.constraints.regions import region_of
from srcore.problem.dataset import Dataset
from srcore.problem.domain import Domain, surroundings
from srcore.problem.objective import Objective
from srcore.problem.rows import telling_rows
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.scoring import suited
from srcore.problem.settings import Settings
from srcore.problem.symbols import chosen_symbols, symbols_for
from srcore.search.grouping import Groups
from srcore.units.columns import ColumnUnits

WORKING_ROWS = 2016
WIDE_ROWS = 16_352
WIDE_CELLS = 2_000_000
VECTOR_ROWS = 32
"""Sheets are padded to a multiple of this, with rows of no weight, so that no loop has a remainder."""


@dataclass(frozen=True, eq=False)
class TrainingProblem:
    """Training rows only: validation rows never steer the search."""

    inputs: tuple[str, ...]
    x: np.ndarray
    observed: np.ndarray
    y: np.ndarray
    """The target, or its logarithm if that is searched on."""
    weights: np.ndarray
    settings: Settings
    unit: float
    """The error that kernels call 1: about that of the best constant."""
    smooth_unit: float
    """The same under the objective that parameters are fitted to."""
    floor: float
    telling_rows: float
    surroundings: Domain
    """With its limits on the scale of the search."""
    domain: Domain
    """With the user's rules."""
    units: ColumnUnits | None = None
    """Of measurement, if the user gave any."""
    form: Form | None = None
    groups: Groups | None = None
    """The rows are sorted by them, and the inputs lack their column."""
    shown_names: tuple[str, ...] = ()
    """Of the columns. No parameter may be called so."""

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "TrainingProblem":
        settings = suited(settings, dataset)
        if len(dataset.inputs) > layout.MAX_INPUTS:
            raise UserError(f"A search takes at most {layout.MAX_INPUTS:,} inputs. Leave some out.")
        check_form(dataset, settings)
        train, groups, inputs = np.flatnonzero(~dataset.held_out), None, dataset.formula_inputs
        if dataset.groups:
            if not settings.objective.is_smooth:
                raise UserError("Parameters for each group (per) cannot be fitted under a loss of your own.")
            groups, order = Groups.of(
                dataset.x[-1, train].astype(int), len(dataset.groups), settings.seed or 0
            )
            train = train[order]
        y, weights = dataset.y[train], dataset.weights[train] / dataset.weights[train].max()

        def unit(objective: Objective) -> float:
            typical = objective.error(np.full_like(y, objective.typical(y, weights)), y, weights)
            if typical == np.inf:
                raise UserError("The error of a constant is not finite, so formulas cannot be compared.")
            return max(typical, objective.floor(dataset) * (1 if objective.classifies else 1e6))

        x, objective = np.ascontiguousarray(dataset.x[: len(inputs), train]), settings.objective
        units = unit(objective), unit(objective.smooth)
        around, floor = surroundings(dataset, objective.classifies), objective.floor(dataset)
        telling = telling_rows(dataset, train)
        if objective.log_target:
            with np.errstate(divide="ignore"):
                around = replace(around, limits=tuple(np.log(np.maximum(around.limits, 0))))
        domains = around, ruled_domain(dataset, settings)
        problem = cls(inputs, x, y, objective.linked(y), weights, settings, *units, floor, telling, *domains)
        form, names = form_for(dataset, settings), _shown_names(dataset, settings)
        return replace(problem, units=settings.units_of(dataset), form=form, groups=groups, shown_names=names)

    @property
    def lines(self) -> int:
        """Of inputs on a sheet. A genome has its holes' arguments there, and then its own parameters."""
        if self.form is None:
            return len(self.x)
        return max(len(self.x), sum(len(uses[0]) for uses in self.form.holes.values())) + layout.HANDLES

    @property
    def objective(self) -> Objective:
        return self.settings.objective

    def loss_weights(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What multiplies each residual, before squares or absolute values are summed."""
        shares, objective = weights / weights.sum(), self.objective
        if objective.power == 2:
            return np.sqrt(shares) / self.smooth_unit
        return shares / self.smooth_unit / (objective.scales(y) * 2 / sum(objective.tilts))

    def fit_weights(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What multiplies each residual in the least-squares problem that is nearest to the loss."""
        roots = np.sqrt(weights) / self.objective.scales(y)
        roots /= roots.max()
        return roots / np.linalg.norm(roots)


def _shown_names(dataset: Dataset, settings: Settings) -> tuple[str, ...]:
    if not dataset.groups:
        return ()
    symbols = [each.name for each in symbols_for(dataset.inputs, dataset.target).all]
    return dataset.target, dataset.inputs[-1], *symbols, *chosen_symbols(settings.symbol).values()


def _sizes_by_group(groups: Groups) -> list[np.ndarray]:
    """Of each sample, and then of all rows."""
    wanted = layout.SCREEN_ROWS, WORKING_ROWS, WIDE_ROWS // 4, WIDE_ROWS
    return [*(groups.sample_sizes(*each) for each in enumerate(wanted)), np.diff(groups.starts)]


def write_blocks(problem: TrainingProblem, data: layout.Data, blocks: np.void) -> None:
    """Where each group's rows lie in each sample. Without groups, all rows are one."""
    widths = [*(sheet.shape[1] for sheet in (*data.double, data.all_groups)), len(problem.y)]
    sizes = _sizes_by_group(problem.groups) if problem.groups else np.reshape(widths, (-1, 1))
    for sample, (each, width) in enumerate(zip(sizes, widths, strict=True)):
        blocks["groups"][sample], blocks["rows"][sample] = len(each), each.sum()
        blocks["start"][sample, 1 : len(each) + 1] = [*each.cumsum()[:-1], width]


def _samples_of_groups(
    problem: TrainingProblem, groups: Groups, random: np.random.Generator
) -> list[tuple[np.ndarray, np.ndarray]]:
    drawn = (groups.draw(sizes, problem.y, random) for sizes in _sizes_by_group(groups)[:-1])
    return [(rows, problem.weights[rows] * stands_for) for rows, stands_for in drawn]


def _samples(problem: TrainingProblem, random: np.random.Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    inputs, rows = problem.x.shape
    # The extremes of every column are in the samples, or a root or logarithm would fail only outside them.
    extremes = np.unique([problem.x[:100].argmin(axis=1), problem.x[:100].argmax(axis=1)])
    others = random.permutation(np.setdiff1d(np.arange(rows), extremes, assume_unique=True))
    samples = []
    for count in (WORKING_ROWS, max(WORKING_ROWS, min(WIDE_ROWS, WIDE_CELLS // inputs))):
        chosen = np.concatenate([extremes, others[: count - len(extremes)]])
        weights = problem.weights[chosen]
        weights[: len(extremes)] *= len(chosen) / rows
        samples.append((chosen, weights))
    return [_screen(problem, *samples[0], random), *samples]


def draw_data(problem: TrainingProblem, random: np.random.Generator) -> layout.Data:
    """An island's own samples of the rows, with its own space to compute in."""
    (inputs, rows), groups = problem.x.shape, problem.groups
    samples = _samples_of_groups(problem, groups, random) if groups else _samples(problem, random)
    sheets = [_sheet(problem, chosen, weights) for chosen, weights in samples]
    double = tuple(sheets[: layout.ALL_ROWS])
    single = tuple(_narrowed(sheet) for sheet in double)
    block = _empty_sheet(inputs, min(rows, 480), np.float64)
    points = problem.x[:, samples[layout.WORKING][0]]
    among, around, ruled = (
        region_of(domain, range(inputs), layout.MAX_NODES, layout.MAX_NODES)
        for domain in (Domain(points, _levels(points, rows)), problem.surroundings, problem.domain)
    )
    ruled.rules["exponential"] = problem.settings.log_target
    tests = _empty_sheet(inputs, layout.TESTS * ruled.rules["points"].sum(), np.float64)
    if problem.domain.rules:
        draw_tests(ruled, tests)
    loss_weights = problem.loss_weights(problem.y, problem.weights)
    view = _sheet(problem, *samples[layout.SCREEN]) if problem.form else double[layout.SCREEN]
    tables = np.zeros((layout.MAX_MAIL, MAX_OWN, len(groups.order) if groups else 0))
    whole, regions = (problem.x, problem.y, loss_weights), (among, around, ruled)
    return layout.Data(single, double, block, *whole, *regions, tests, view, sheets[-1], tables)


def _levels(sample: np.ndarray, rows: int) -> np.ndarray:
    """About how many distinct values each input has among all the rows."""
    seen = 1 + np.count_nonzero(np.diff(np.sort(sample)), axis=1)
    return np.where(seen > 0.6 * sample.shape[1], seen * rows / sample.shape[1], seen)


def _screen(
    problem: TrainingProblem, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A few rows spread evenly over the target's values, each as likely as its weight."""
    if len(rows) <= layout.SCREEN_ROWS:
        return rows, weights
    order = np.argsort(problem.y[rows], kind="stable")
    marks = (np.arange(layout.SCREEN_ROWS) + random.random(layout.SCREEN_ROWS)) / layout.SCREEN_ROWS
    # Drawing by the root of the weight keeps light rows in view, in case a few rows weigh nearly all.
    odds = np.sqrt(weights[order])
    drawn = np.searchsorted(np.cumsum(odds), marks * odds.sum()).clip(max=len(rows) - 1)
    return rows[order[drawn]], odds[drawn]


def aligned_zeros(count: int, kind: DTypeLike) -> np.ndarray:
    """Zeros that start on a cache line."""
    size = count * np.dtype(kind).itemsize
    space = np.zeros(size + 64, dtype=np.uint8)
    return space[-space.ctypes.data % 64 :][:size].view(kind)


def _empty_sheet(inputs: int, rows: int, real: type) -> np.ndarray:
    return aligned_zeros((layout.INPUTS + inputs) * rows, real).reshape(layout.INPUTS + inputs, rows)


def _sheet(problem: TrainingProblem, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    padding = -len(rows) % VECTOR_ROWS
    rows, weights = np.pad(rows, (0, padding), mode="edge"), np.pad(weights, (0, padding))
    sheet = _empty_sheet(problem.lines, len(rows), np.float64)
    sheet[layout.INPUTS :][: len(problem.x)] = problem.x[:, rows]
    y = sheet[layout.LABEL] = problem.y[rows]
    if problem.settings.classifies:
        # Labels a little short of 0 and 1 keep constants finite where a formula separates the classes.
        sheet[layout.LABEL] = 0.5 + (y - 0.5) * (1 - 1 / min(len(problem.y) + 1, 100_000))
        y = 4 * sheet[layout.LABEL] - 2
    sheet[layout.TARGET] = y
    sheet[layout.LOSS_WEIGHT] = problem.loss_weights(y, weights)
    sheet[layout.START_WEIGHT] = sheet[layout.FIT_WEIGHT] = problem.fit_weights(y, weights)
    sheet[layout.SHARE] = sheet[layout.START_WEIGHT] ** 2
    return sheet


def _narrowed(sheet: np.ndarray) -> np.ndarray:
    single = _empty_sheet(len(sheet) - layout.INPUTS, sheet.shape[1], np.float32)
    with np.errstate(over="ignore"):
        single[: layout.RESIDUAL], single[layout.INPUTS :] = sheet[: layout.RESIDUAL], sheet[layout.INPUTS :]
    return single
