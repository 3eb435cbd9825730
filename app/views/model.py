"""A model at a glance: its formula in symbols, the verdict on it, and its scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from srcore.boosting.outline import abridged, outline
from srcore.expressions.printing import short_text
from srcore.expressions.tree import columns_used, in_group, size
from srcore.problem.model import Model
from srcore.problem.symbols import Symbol
from srcore.selection.pick_names import Pick
from srcore.store.own import OwnModel, has_seen_all_rows
from srcore.store.run import Run, Summary
from srcore.tables.encoding import Encoding
from srcore.tables.expansion import expansion_of
from srcore.verdict.record import Verdict
from srcore.workbench import editing

from ..figures.formula import formula_html
from . import wording
from .forms import form_in_words
from .goodness import headline
from .groups import own_in_words
from .scales import digits
from .subject import Subject, remembered

_LONGEST_EXPANSION = 200


@dataclass(frozen=True)
class Formula:
    html: str
    spoken: str
    legend: list[Symbol]
    expanded: str
    """In the file's own columns, if it uses a derived one."""
    form: str
    own: str
    """Which parameters each group has for itself."""


@dataclass(frozen=True)
class Shift:
    """What an edit did to one error."""

    label: str
    before: float
    after: float
    amount: str


def formula_of(judged: Subject) -> Formula:
    symbols, shown_digits = judged.symbols, digits(judged.run, judged.tree)
    tree, names = abridged(judged.tree, symbols.names, judged.settings)
    left = judged.run.left_side() if judged.classes else symbols.target.name
    return Formula(
        formula_html(tree, names, left, shown_digits),
        f"{left} = {short_text(tree, names, shown_digits)}",
        symbols.legend(judged.tree),
        _expanded(judged),
        form_in_words(judged),
        own_in_words(judged),
    )


def in_a_line(run: Run, models: Sequence[Model]) -> list[str]:
    """They are remembered, since a live front is listed every second."""
    names, settings = run.symbols().names, run.about.settings
    known: dict[str, str] = remembered(run.dataset, ("lines", names, settings), dict)
    for model in (each for each in models if each.id not in known):
        tree = model.tree
        known[model.id] = outline(tree, names, settings) or short_text(tree, names, digits(run, tree))
    return [known[model.id] for model in models]


def verdict_of(judged: Subject) -> Verdict:
    verdict, in_words = judged.verdict, judged.symbols.in_words
    reasons, warnings = (tuple(map(in_words, each)) for each in (verdict.reasons, verdict.warnings))
    return replace(verdict, reasons=reasons, warnings=warnings)


def scores_of(judged: Subject) -> dict[str, str]:
    """By label."""
    model, error = judged.model, judged.settings.objective.name
    name, train, validation = headline(judged)
    rows = "all rows" if has_seen_all_rows(model) else "training"
    scores = {f"{name}, {rows}": train}
    if judged.dataset.held_out.any():
        scores = {
            f"{name}, validation": validation,
            f"{error}, validation": wording.error(model.validation_error),
        }
    return scores | {
        rows if judged.dataset.held_out.any() else f"{error}, {rows}": wording.error(model.train_error),
        "complexity": str(model.complexity),
        "inputs": f"{len(columns_used(in_group(model.tree, None)))} of {len(judged.dataset.formula_inputs)}",
    }


def why_picked(model: Model, summary: Summary) -> str:
    """Empty for a model that is no pick."""
    picks = [pick for pick in Pick if summary.state.picks[pick] == model.id]
    if picks[-1:] == [Pick.ACCURATE] and model.train_error > summary.front[-1].train_error:
        return "Longer formulas score lower, but gain no more than chance would give them"
    return (Pick.RECOMMENDED if Pick.RECOMMENDED in picks else picks[-1]).help if picks else ""


def shifts_of(run: Run, model: Model) -> list[Shift]:
    """From the model that this is an edit of. None for any other."""
    if not isinstance(model, OwnModel) or not model.parent:
        return []
    name, parent = run.about.settings.objective.name, run.model(model.parent)
    before = editing.scores_of(run, parent.tree, model.all_rows)
    train, validation = before.train_error, before.validation_error
    errors = {f"{name} on all rows" if model.all_rows else f"Training {name}": (train, model.train_error)}
    # A parent that was fitted on all rows has no validation error to compare with.
    if parent.validation_error is not None and validation is not None and model.validation_error is not None:
        errors["Validation"] = validation, model.validation_error
    amounts = wording.changes(errors.values())
    return [Shift(label, *errors[label], amount) for label, amount in zip(errors, amounts, strict=True)]


def _expanded(judged: Subject) -> str:
    about = judged.run.about
    expansion = remembered(
        judged.dataset,
        "expansion",
        lambda: expansion_of(about.inputs, Encoding.from_json(about.source.encoding)),
    )
    if (tree := expansion.of(judged.tree)) == judged.tree or size(tree) > _LONGEST_EXPANSION:
        return ""
    symbols = dict(zip(about.inputs, judged.symbols.names, strict=True))
    names = [symbols.get(column, column) for column in expansion.inputs]
    return short_text(tree, names, digits(judged.run, judged.tree))
