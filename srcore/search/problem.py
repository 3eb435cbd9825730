"""The training rows and the settings, in the form that kernels take."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from srcore.errors import UserError
from srcore.formulas.operators import OPERATORS
from srcore.kernels import layout
from srcore.search.scoring import effective_rows, error, error_floor, suited
from srcore.search.settings import Complexity, Initialisation, Loss, Settings
from srcore.tables.dataset import Dataset

WORKING_ROWS = 2016
WIDE_ROWS = 16_352
WIDE_CELLS = 2_000_000
VECTOR_ROWS = 32
"""Sheets are padded to a multiple of this, with rows of no weight, so that no loop has a remainder."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows only: validation rows never steer the search."""

    inputs: tuple[str, ...]
    x: np.ndarray
    y: np.ndarray
    """The target, or its logarithm if that is searched on."""
    weights: np.ndarray
    settings: Settings
    unit: float
    """The error that kernels call 1: about that of the best constant."""
    floor: float

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Problem":
        settings = suited(settings, dataset)
        if len(dataset.inputs) > layout.MAX_INPUTS:
            raise UserError(f"A search takes at most {layout.MAX_INPUTS:,} inputs. Leave some out.")
        train = ~dataset.held_out
        y, weights = dataset.y[train], dataset.weights[train] / dataset.weights[train].max()
        floor = error_floor(dataset, settings)
        centre = np.average(y, weights=weights) if settings.loss == Loss.SQUARED else np.median(y)
        unit = max(error(np.full_like(y, centre), y, weights, settings), 1e6 * floor)
        x = np.ascontiguousarray(dataset.x[:, train])
        return cls(dataset.inputs, x, np.log(y) if settings.log_target else y, weights, settings, unit, floor)

    def loss_weights(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What multiplies each residual, before squares or absolute values are summed."""
        shares = weights / weights.sum()
        if self.settings.loss == Loss.SQUARED:
            return np.sqrt(shares) / self.unit
        return shares / self.unit / (np.abs(y) if self.settings.loss == Loss.RELATIVE else 1)

    def fit_weights(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """What multiplies each residual in the least-squares problem that is nearest to the loss."""
        roots = np.sqrt(weights) / (np.abs(y) if self.settings.loss == Loss.RELATIVE else 1)
        roots /= roots.max()
        return roots / np.linalg.norm(roots)


def draw_data(problem: Problem, random: np.random.Generator) -> layout.Data:
    """An island's own samples of the rows, with its own space to compute in."""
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
    samples.insert(0, _screen(problem, *samples[0], random))
    double = tuple(_sheet(problem, chosen, weights) for chosen, weights in samples)
    single = tuple(_narrowed(sheet) for sheet in double)
    block = _empty_sheet(inputs, min(rows, 480), np.float64)
    return layout.Data(
        single, double, block, problem.x, problem.y, problem.loss_weights(problem.y, problem.weights)
    )


def _screen(
    problem: Problem, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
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
    return aligned_zeros((layout.INPUTS + inputs) * rows, real).reshape(-1, rows)


def _sheet(problem: Problem, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    padding = -len(rows) % VECTOR_ROWS
    rows, weights = np.pad(rows, (0, padding), mode="edge"), np.pad(weights, (0, padding))
    sheet = _empty_sheet(len(problem.x), len(rows), np.float64)
    sheet[layout.INPUTS :] = problem.x[:, rows]
    sheet[layout.TARGET] = y = problem.y[rows]
    sheet[layout.LOSS_WEIGHT] = problem.loss_weights(y, weights)
    sheet[layout.START_WEIGHT] = sheet[layout.FIT_WEIGHT] = problem.fit_weights(y, weights)
    sheet[layout.SHARE] = shares = sheet[layout.START_WEIGHT] ** 2
    sheet[layout.CENTRED_TARGET] = shares * (y - shares @ y)
    return sheet


def _narrowed(sheet: np.ndarray) -> np.ndarray:
    single = _empty_sheet(len(sheet) - layout.INPUTS, sheet.shape[1], np.float32)
    with np.errstate(over="ignore"):
        single[: layout.RESIDUAL], single[layout.INPUTS :] = sheet[: layout.RESIDUAL], sheet[layout.INPUTS :]
    return single


def write_rules(problem: Problem, data: layout.Data, rules: np.void) -> None:
    settings, sample = problem.settings, data.double[layout.WIDE]
    allowed = [operator.name in settings.operators for operator in OPERATORS]
    rules["allowed"], rules["inputs"] = allowed, len(problem.x)
    for arity, kind in ((1, "unary"), (2, "binary")):
        codes = [code for code, operator in enumerate(OPERATORS) if allowed[code] and operator.arity == arity]
        rules[kind][: len(codes)], rules[f"{kind}_count"] = codes, len(codes)
    for name in ("max_size", "max_height", "max_nesting", "tournament", "fit_constants"):
        rules[name] = getattr(settings, name)
    # With as many constants as rows, any form fits exactly.
    rules["max_constants"] = max(len(problem.y) // 2, min(len(problem.y), 2))
    rules["measure"] = getattr(layout, Complexity(settings.complexity).name)
    costs = dict(settings.costs)
    kinds = [*(operator.name for operator in OPERATORS), "constant", "constant", "variable"]
    rules["cost"] = [costs.get(kind, 1) for kind in kinds]
    rules["full_share"] = {Initialisation.FULL: 1, Initialisation.GROW: 0}.get(settings.initialisation, 0.5)
    rules["absolute"], rules["logarithm"] = settings.loss != Loss.SQUARED, settings.log_target
    rules["fit_exponents"] = "pow" in settings.operators or {"exp", "log"} <= set(settings.operators)
    rules["positive"][: len(problem.x)] = problem.x.min(axis=1) >= 0
    working = data.double[layout.WORKING]
    rules["target_mean"] = working[layout.SHARE] @ working[layout.TARGET]
    rules["target_variance"] = np.sum(
        (working[layout.LOSS_WEIGHT] * (working[layout.TARGET] - rules["target_mean"])) ** 2
    )
    low, high = np.quantile(working[layout.TARGET], [0.1, 0.9])
    rules["spiked"] = np.ptp(working[layout.TARGET]) > 5 * (high - low)
    rules["unit"] = problem.unit
    rules["floor"] = problem.floor / problem.unit
    rules["effective_rows"] = effective_rows(problem.weights) * min(1, sample.shape[1] / len(problem.y))
    rules["name_length"][: len(problem.x)] = [min(len(name), 255) for name in problem.inputs]

    columns = np.vstack([sample[layout.INPUTS :], sample[layout.TARGET]])
    sizes, ranges = np.abs(columns).max(axis=1), np.ptp(columns, axis=1)
    digits_lost = float((sizes[ranges > 0] / ranges[ranges > 0]).max(initial=1))
    rules["spread"] = problem.unit * (np.median(np.abs(problem.y)) if settings.loss == Loss.RELATIVE else 1)
    rules["rounding"] = 4e-15 * digits_lost * rules["spread"]
    rules["precise"] = digits_lost > 500 or sizes.max() > 1e9 or sizes[sizes > 0].min(initial=1) < 1e-9
