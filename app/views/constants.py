"""The model's constants, and how well the data pin each one down."""

from collections.abc import Sequence
from dataclasses import dataclass

from srcore.diagnostics.constants import Doubt, Estimate, estimates
from srcore.diagnostics.error_bars import chi_squared
from srcore.expressions.tree import Parameter, constants_of, nodes, with_constants
from srcore.fitting.template import Template
from srcore.fitting.uncertainty import SEPARATED
from srcore.store.own import OwnModel

from ..figures.formula import expression_html
from . import knowledge, wording
from .records import Table, Words
from .scales import digits, floor
from .subject import Subject
from .wording import digits_to_resolve, number

_DOUBTS = {
    Doubt.REDUNDANT: "others can stand in for it",
    Doubt.UNKNOWN: "too few rows, or no slope",
    Doubt.MAY_BE_ZERO: "could be zero",
    Doubt.OWN: "each group has its own; this is their median",
    Doubt.LOOSE: "loosely pinned down",
}
_BOOSTED = (
    "Boosting holds weights back from their best fit, so they have no standard errors. See Fit › Terms."
)
_ALL_FIXED = "Every constant of this model is fixed. Free one under Edit to see how well the rows pin it."
_CAVEAT = (
    "These assume the right form, constants at their best fit, and independent rows. "
    "If the search chose the form from the same rows, the real uncertainty is larger."
)


@dataclass(frozen=True)
class Constants:
    caption: str
    form: str = ""
    """The formula with names for its constants, as HTML."""
    table: Table | None = None


def constants_view(judged: Subject) -> Constants:
    if judged.is_long_sum:
        return Constants(_BOOSTED)
    # The search chose its literals by the rows too, so their uncertainty is of interest.
    tree = judged.tree if isinstance(judged.model, OwnModel) else with_constants(judged.tree, Parameter)
    inputs, template = judged.symbols.names, Template.of(tree, len(judged.dataset.inputs))
    if not template.parameters:
        return Constants(_ALL_FIXED if constants_of(tree) else "This model has no constants.")
    found = judged.result(
        f"constants {template.parameters}",
        lambda: estimates(template, judged.dataset, judged.settings, judged.is_balanced),
    )
    names, shown_digits = _names(template.names, inputs), digits(judged.run, judged.tree)
    exact = judged.model.train_error <= floor(judged.run)
    symbols = {each.value: wording.symbols(each) for each in constants_of(judged.tree).values()}
    rows = [
        _row(name, each, symbols.get(each.value, ""), unit, names, shown_digits, exact)
        for name, each, unit in zip(names, found, _units(judged, template), strict=True)
    ]
    lack = _why_no_errors(judged)
    headings = ["", "Value", *["Std. error", "95% interval", ""] * (not lack)]
    return Constants(
        lack or ("The fit is exact, so only rounding is left." if exact else _caveat(judged)),
        expression_html(template.tree, [*inputs, *names], shown_digits),
        Table(headings, [row[: len(headings)] for row in rows], texts=(0, 4)),
    )


def _units(judged: Subject, template: Template) -> list[str]:
    """Of each parameter. Empty for a pure number."""
    account, numbers = knowledge.unit_account(judged), list(map(template.number_of, nodes(template.tree)))
    units = (
        {numbers[each.place]: each.unit for each in account.numbers if each.unit != "1"} if account else {}
    )
    return [units.get(number, "") for number in range(len(template.parameters))]


def _caveat(judged: Subject) -> str:
    bars = chi_squared(judged.tree, judged.dataset)
    return f"{_CAVEAT} {bars.assumption}" if bars else _CAVEAT


def _names(given: Sequence[str], inputs: Sequence[str]) -> list[str]:
    """Their own where they have one, and else numbered ones that no input has."""
    numbered = ([f"{letter}{number + 1}" for number in range(len(given))] for letter in "ckpqθ")
    others = min(numbered, key=lambda names: len(set(names).intersection((*inputs, *given))))
    return [
        name if name and given.count(name) == 1 else other for name, other in zip(given, others, strict=True)
    ]


def _why_no_errors(judged: Subject) -> str | None:
    if not judged.settings.objective.is_smooth:
        return (
            f"There are no standard errors under {judged.settings.objective.name}, which hangs on a few rows."
        )
    return SEPARATED if judged.classes and judged.class_fit.train.confusion().accuracy == 1 else None


def _row(
    name: str, estimate: Estimate, symbols: str, unit: str, names: list[str], least: int, exact: bool
) -> list[str | Words]:
    value, margin = estimate.value, estimate.margin
    known = estimate.doubt not in (Doubt.REDUNDANT, Doubt.UNKNOWN, Doubt.OWN)
    digits = digits_to_resolve(value, margin, 3) if known and not exact else least
    interval = f"{number(value - margin, digits)} to {number(value + margin, digits)}" if known else "–"
    remark = Words("")
    if estimate.doubt:
        remark = Words(_DOUBTS[estimate.doubt], "doubt")
    elif estimate.partner is not None and not exact:
        remark = Words(f"moves with {names[estimate.partner]}", "hint")
    written = f"{symbols} ≈ " * bool(symbols) + number(value, max(digits, least)) + f" {unit}" * bool(unit)
    return [Words(name, "symbol"), written, number(estimate.stderr, 2), interval, remark]
