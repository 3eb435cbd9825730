"""The same judge for every engine: formulas come in as text over x0, x1, ..."""

import warnings
from collections.abc import Callable

import numpy as np
import sympy
from scipy.optimize import least_squares

from benchmarks.problems import Problem, symbols


def parse(formula: str) -> sympy.Expr:
    return sympy.parse_expr(formula.replace("^", "**"), {"square": lambda value: value**2})


def size(formula: sympy.Expr) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))


def _function(
    formula: sympy.Expr, rows: np.ndarray, unknowns: list[sympy.Dummy]
) -> Callable[..., np.ndarray]:
    compiled = sympy.lambdify([*symbols(rows.shape[1] - 1), *unknowns], formula)

    def values(*constants: complex) -> np.ndarray:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            return np.broadcast_to(compiled(*rows.T[:-1], *constants), len(rows))

    return values


def r_squared(formula: sympy.Expr, rows: np.ndarray) -> float:
    """0 if the formula fails on any row."""
    if formula.has(sympy.zoo, sympy.nan, sympy.I):
        return 0.0
    with np.errstate(all="ignore"):
        score = 1 - np.mean((_function(formula, rows, [])() - rows[:, -1]) ** 2) / rows[:, -1].var()
    return float(score) if np.isfinite(score) else 0.0


def _with_unknowns(formula: sympy.Expr, found: dict[sympy.Dummy, float]) -> sympy.Expr:
    """Each floating-point number becomes an unknown. Whole numbers and fractions are part of the form."""
    if formula.is_Float:
        unknown = sympy.Dummy()
        found[unknown] = float(formula)
        return unknown
    return formula.func(*(_with_unknowns(part, found) for part in formula.args)) if formula.args else formula


def recovers(formula: sympy.Expr, problem: Problem, least_r_squared: float = 0.99) -> bool:
    """Short, accurate, exact once refitted on clean rows, and with no term that the refit sends to zero."""
    rows, by_row = problem.test, problem.spans_decades
    if size(formula) > 1.5 * size(problem.law) + 4 or not (
        by_row or r_squared(formula, rows) >= least_r_squared
    ):
        return False
    scales = np.maximum(np.abs(rows[:, -1]), 1e-300) if by_row else rows[:, -1].std()
    found: dict[sympy.Dummy, float] = {}
    form = _with_unknowns(formula, found)
    start = np.array(list(found.values()))

    def residuals(candidate: sympy.Expr) -> Callable[[np.ndarray], np.ndarray]:
        values = _function(candidate, rows, list(found))
        return lambda factors: np.nan_to_num(
            (values(*(factors * start)) - rows[:, -1]) / scales, nan=1e6
        ).clip(-1e6, 1e6)

    factors = np.ones(len(start))
    if found:
        factors = least_squares(
            residuals(form), factors, method="lm", xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=2000
        ).x
    left = np.abs(residuals(form)(factors))
    if np.quantile(left, 0.99) > 1e-6 if by_row else np.sqrt(np.mean(left**2)) > 1e-8:
        return False
    sums = [part for part in sympy.preorder_traversal(form) if part.is_Add]
    shortened = (form.xreplace({whole: whole - term}) for whole in sums for term in whole.args)
    return all(
        short.has(sympy.zoo, sympy.nan) or np.abs(residuals(short)(factors)).max() > 1e-7
        for short in shortened
    )


def has_scale(formula: sympy.Expr) -> bool:
    """Whether refitting its numbers could follow a change of the target's unit."""
    if isinstance(formula, sympy.Add | sympy.Min | sympy.Max):
        return all(map(has_scale, formula.args))
    if formula.is_Mul:
        return any(has_scale(part) for part in formula.args if part != -1)
    return has_scale(formula.base) if formula.is_Pow and formula.exp.is_number else bool(formula.is_number)


def test_error(formula: sympy.Expr, problem: Problem) -> float:
    with np.errstate(all="ignore"):
        return float(np.sqrt(np.mean((_function(formula, problem.test, [])() - problem.test[:, -1]) ** 2)))


def over_linear(formula: sympy.Expr, problem: Problem) -> float:
    """The test RMSE as a multiple of a linear fit's. Infinite if the formula fails on a row."""
    train, test = (np.column_stack([np.ones(len(rows)), rows]) for rows in (problem.train, problem.test))
    linear = test[:, :-1] @ np.linalg.lstsq(train[:, :-1], train[:, -1])[0]
    ratio = test_error(formula, problem) / np.sqrt(np.mean((linear - test[:, -1]) ** 2))
    return float(ratio) if ratio < np.inf else np.inf


def verdict(problem: Problem, picked: str, front: list[str], lenient: bool = False) -> dict[str, object]:
    """`front` runs from the worst training error to the best.

    Operon ends every formula with an offset, needed or not. A lenient verdict also tries each without it.
    """

    def is_law(formula: sympy.Expr) -> bool:
        return recovers(formula, problem) or (lenient and recovers(formula.as_coeff_Add()[1], problem))

    chosen, formulas = parse(picked), [parse(formula) for formula in front]
    result: dict[str, object] = {
        "formula": picked,
        "size": size(chosen),
        "r2": r_squared(chosen, problem.test),
    }
    if problem.law is None:
        small = [formula for formula in formulas if size(formula) <= 20]
        result["r2_small"] = r_squared(small[-1], problem.test) if small else 0.0
        result["over_linear"] = over_linear(chosen, problem)
        result["wave"], result["scaled"] = chosen.has(sympy.sin, sympy.cos), has_scale(chosen)
    elif problem.train is not problem.test:
        result["recovered"] = is_law(chosen)
        result["on_front"] = result["recovered"] or any(map(is_law, formulas))
    return result
