"""Whether a model beats the usual alternatives."""

from concurrent.futures import Future
from dataclasses import dataclass
from threading import Thread

from srcore.diagnostics.comparison import (
    Standing,
    boosted_scores,
    constant_scores,
    linear_scores,
    rival_names,
    rows_for_trees,
    scores_of,
)
from srcore.problem.losses import Loss
from srcore.problem.rows import predictions

from . import wording
from .records import Table, Words
from .scales import floor
from .subject import Subject, remembered
from .wording import number

_FITS = (constant_scores, linear_scores, boosted_scores)
_OF_GROUPS = " Only the trees are told each row's group. The other two fit all groups alike."


@dataclass(frozen=True)
class Rivals:
    table: Table
    conclusion: str | None
    """None while some are being fitted."""


def rivals_of(judged: Subject) -> Rivals:
    dataset, settings = judged.dataset, judged.settings
    fits = remembered(dataset, ("rivals", settings), lambda: _start_fitting(judged))
    own = judged.result("scores", lambda: scores_of(predictions(judged.tree, dataset), dataset, settings))
    done, held_out = all(fit.done() for fit in fits), dataset.held_out.any()
    rows: list[list[str | Words]] = [[Words(each, "strong") for each in ("This model", *_cells(own))]]
    rows += [[name, *_outcome(fit)] for name, fit in zip(rival_names(settings), fits, strict=True)]
    error, goodness = (
        settings.objective.name,
        "AUC" if settings.classifies else wording.r_squared_name(settings),
    )
    headings = ["", f"Training {error}", f"Validation {error}", f"{goodness}, validation"]
    if not held_out:
        headings, rows = [*headings[:2], f"{goodness}, training"], [[*row[:2], row[3]] for row in rows]
    conclusion = _conclusion(judged, own, fits[-1]) + _OF_GROUPS * bool(dataset.groups) if done else None
    return Rivals(Table(headings, rows), conclusion)


def _start_fitting(judged: Subject) -> list[Future[Standing | None]]:
    """In a daemon thread, so that neither the page nor quitting waits for it."""
    fits: list[Future[Standing | None]] = [Future() for _ in _FITS]

    def work() -> None:
        for fit, scores in zip(fits, _FITS, strict=True):
            try:
                fit.set_result(scores(judged.dataset, judged.settings))
            except Exception as error:  # the table shows it
                fit.set_exception(error)

    Thread(target=work, daemon=True).start()
    return fits


def _cells(scores: Standing) -> list[str]:
    return [
        wording.error(scores.train_error),
        wording.error(scores.validation_error),
        wording.r_squared(scores.r2 if scores.auc is None else scores.auc),
    ]


def _outcome(fit: Future[Standing | None]) -> list[str | Words]:
    if not fit.done():
        return [Words("fitting…", "hint"), "", ""]
    if error := fit.exception():
        return [Words("failed", "hint", str(error)), "", ""]
    scores = fit.result()
    return [*_cells(scores)] if scores else [Words("too few rows", "hint"), "", ""]


def _conclusion(judged: Subject, own: Standing, fit: Future[Standing | None]) -> str:
    if error := fit.exception():
        return f"The trees could not be fitted: {error}"
    if (trees := fit.result()) is None:
        return ""
    if own.validation_error is None or trees.validation_error is None:
        return (
            "No rows are held out. Trees can learn training rows by heart, so their error here says little."
        )
    ratio = max(own.validation_error, floor(judged.run)) / max(trees.validation_error, floor(judged.run))
    if ratio <= 1.1:
        verdict = "On the held-out rows this formula is " + (
            "better than" if ratio < 0.9 else "about as good as"
        )
        verdict += " the trees, which have no formula to read."
    else:
        size = f"has {number(ratio, 2)} times the trees' error" if ratio < float("inf") else "fails"
        if trees.validation_error == 0 and ratio < float("inf"):
            size = "makes mistakes and the trees make none"
        verdict = f"On the held-out rows this formula {size}, so the inputs hold more than it captures."
    train = int((~judged.dataset.held_out).sum())
    used = rows_for_trees(train, len(judged.dataset.inputs))
    if judged.settings.loss == Loss.WORST:
        verdict += " The trees were fitted to squared error."
    return verdict + f" The trees saw up to {used:,} of the {train:,} training rows." * (used < train)
