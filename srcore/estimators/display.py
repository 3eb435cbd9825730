"""Fitted estimators as HTML, for notebooks. Every text is escaped, and colours are left to the theme."""

from collections.abc import Iterable, Sequence
from html import escape

from srcore.estimators.outcome import Outcome
from srcore.expressions.printing import short_number, short_text
from srcore.problem.model import Model
from srcore.tables.phrases import counted

LONGEST_FORMULA = 2000
LONGEST_IN_TABLE = 200
_CODE = "white-space: pre-wrap; background: none; color: inherit"


def page(title: str, pieces: Iterable[str]) -> str:
    """The classes keep MathJax from typesetting a name that holds dollar signs."""
    heading = f'<p><code style="{_CODE}; opacity: 0.7">{escape(title)}</code></p>'
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{"".join(pieces)}</div>'


def remark(words: str) -> str:
    return f"<p>{escape(words)}</p>"


def model_and_front(subject: str, model: Model, outcome: Outcome, names: Sequence[str]) -> str:
    formula = f"{subject} = {_cut(short_text(model.tree, names, 6), LONGEST_FORMULA)}"
    facts = f"{model.id} · complexity {model.complexity} · "
    facts += f"{outcome.error_name} {_error(model.train_error)} in training"
    if model.validation_error is not None:
        facts += f", {_error(model.validation_error)} in validation"
    rows = [
        (
            each.id,
            str(each.complexity),
            _error(each.train_error),
            _error(each.validation_error),
            outcome.picked_as(each),
            _cut(short_text(each.tree, names), LONGEST_IN_TABLE),
        )
        for each in outcome.front
    ]
    bold = [each.id == model.id for each in outcome.front]
    return (
        f'<p><code style="{_CODE}; font-size: 1.25em">{escape(formula)}</code></p>'
        + remark(facts + (f" · run {outcome.run_id}" if outcome.run_id else ""))
        + (remark(" ".join(verdict.lines)) if (verdict := outcome.verdicts.get(model.id)) else "")
        + f"<details><summary>The front: {counted(len(rows), 'model')}, "
        + f"from {outcome.checkpoint.guesses:,} guesses</summary>"
        + table(("Id", "Complexity", "Training", "Validation", "Pick", "Formula"), rows, bold)
        + "</details>"
    )


def table(headings: Sequence[str], rows: Sequence[Sequence[str]], bold: Sequence[bool] | None = None) -> str:
    """The last column holds formulas."""

    def line(tag: str, cells: Sequence[str], strong: bool) -> str:
        texts = [escape(cell) for cell in cells]
        if tag == "td":
            texts[-1] = f'<code style="{_CODE}">{texts[-1]}</code>'
        inner = "".join(
            f'<{tag} style="text-align: left; padding-right: 1em">{each}</{tag}>' for each in texts
        )
        return f'<tr style="font-weight: {"bold" if strong else "normal"}">{inner}</tr>'

    body = "".join(line("td", *pair) for pair in zip(rows, bold or [False] * len(rows), strict=True))
    return f"<table><thead>{line('th', headings, True)}</thead><tbody>{body}</tbody></table>"


def _error(value: float | None) -> str:
    return "" if value is None else short_number(value) if value < float("inf") else "undefined"


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"
