"""What the user has told a run, in words: its rules, the rows that it leaves out, and its units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from srcore.diagnostics.rules import Proof, standings
from srcore.problem.fields import names_in
from srcore.problem.left_out import named_rows
from srcore.problem.ruled_domain import ruled_domain
from srcore.problem.rules import HAS_VALUE, Claim, Rule, Stretch, domain_of
from srcore.problem.settings import Settings
from srcore.problem.shape_settings import ShapeSettings
from srcore.store.run import Run
from srcore.tables.phrases import counted, listed
from srcore.units.account import UnitAccount, account_of, groups_sentence
from srcore.units.columns import stated
from srcore.workbench.painting import Told
from srcore.workbench.strokes import run_factors

from .factors import value_text
from .subject import Subject

LISTED = (*names_in(ShapeSettings), "without_rows", "unit")
"""The settings that are put in words here."""
_MINUS = re.compile(r"(?<= )-(?=\d)")
_MOST_LISTED = 12


@dataclass(frozen=True)
class Entry:
    text: str
    """As the settings have it."""
    words: str
    scope: str = ""
    is_new: bool = False
    """The search has not been told yet."""
    sliders: Mapping[str, float] = field(default_factory=dict)
    """Where a mark at the sliders holds, by the factors' keys."""
    proof: Proof | None = None
    cost: str = ""


def entries(
    run: Run, told: Told, proofs: Mapping[Rule, Proof] | None = None, costs: Sequence[str] = ()
) -> list[Entry]:
    in_words, new = run.symbols().in_words, told.new_rules
    found = [
        replace(
            _rule_entry(run, rule, told.settings),
            is_new=rule in new,
            proof=(proofs or {}).get(rule),
            cost=next((in_words(each) for each in costs if repr(rule.words) in each), ""),
        )
        for rule in told.settings.rules
    ]
    return found + [_rows_entry(run, text, text in told.new_rows) for text in told.settings.without_rows]


def marks_in_words(run: Run, told: Told) -> list[Entry]:
    """The rules that show on a curve, and all that the search has yet to be told."""
    drawn = {rule.text for rule in told.settings.rules if along_a_curve(rule)[0]}
    return [each for each in entries(run, told) if each.is_new or each.text in drawn]


def count(settings: Settings) -> int:
    return len(settings.rules) + len(settings.without_rows) + len(stated(settings.unit))


def proofs_of(judged: Subject, settings: Settings) -> dict[Rule, Proof]:
    def work_out() -> dict[Rule, Proof]:
        found = standings(judged.tree, ruled_domain(judged.dataset, settings))
        return {each.placed.rule: each.proof for each in found}

    return judged.result(("proofs", settings), work_out)


def along_a_curve(rule: Rule) -> tuple[Stretch | None, tuple[Stretch, ...]]:
    """The stretch of the curve that a rule marks, if it marks one, and its other places."""
    if not rule.where or rule.far or rule.inputs not in ((), (rule.where[0].name,)):
        return None, rule.where
    return rule.where[0], rule.where[1:]


def column_units(run: Run) -> dict[str, str]:
    """By label."""
    in_words = run.symbols().in_words
    return {in_words(name): unit for name, unit in stated(run.about.settings.unit).items()}


def groups(run: Run) -> str:
    units, symbols = run.about.settings.units_of(run.dataset), run.symbols()
    return groups_sentence(units, (*symbols.names, symbols.target.name)) if units else ""


def unit_account(judged: Subject) -> UnitAccount | None:
    units = judged.settings.units_of(judged.dataset)
    return judged.result("units", lambda: account_of(judged.tree, units)) if units else None


def _rule_entry(run: Run, rule: Rule, settings: Settings) -> Entry:
    symbols, inputs = run.symbols(), run.first.inputs
    stretch, others = along_a_curve(rule)
    is_held = stretch and 0 < len(others) == len(inputs) - 1 and all(low == high for _, low, high in others)
    said = replace(rule, where=rule.where[:1]) if is_held else rule
    if rule == HAS_VALUE:
        said = Rule(Claim.WITHIN, where=domain_of(settings))
    subject = "The probability" if settings.classifies else symbols.target.name
    entry = Entry(rule.text, f"{subject} {_MINUS.sub('−', symbols.in_words(said.words))}")
    if not is_held:
        return replace(entry, scope="for all other inputs" * (0 < len(rule.names) < len(inputs)))
    place = np.array([[low] for _, low, _ in sorted(rule.where, key=lambda each: inputs.index(each.name))])
    held = {each: float(each.read(place)[0]) for each in run_factors(run) if each.name != rule.where[0].name}
    names = dict(zip(inputs, symbols.names, strict=True))
    values = (f"{names.get(each.name, each.name)}\xa0=\xa0{value_text(each, held[each])}" for each in held)
    sliders = {each.key: value for each, value in held.items()}
    return replace(entry, scope=f"only at {listed(values, _MOST_LISTED)}", sliders=sliders)


def _rows_entry(run: Run, text: str, is_new: bool) -> Entry:
    rows = int(named_rows(run.stored_dataset, [text]).sum())
    spans = listed((each.strip().replace("..", " to ") for each in text.split(",")), _MOST_LISTED)
    if rows == 1:
        return Entry(text, f"Leave out row {spans}", is_new=is_new)
    return Entry(text, f"Leave out {counted(rows, 'row')}", spans, is_new)
