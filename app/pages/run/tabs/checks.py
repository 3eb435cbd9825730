"""Two checks of a model: whether it has poles, and whether it beats the usual alternatives."""

from concurrent.futures import Future
from threading import Thread
from typing import Any

from dash import Input, Output, State, callback, dcc, html
from dash.development.base_component import Component

from srcore.diagnostics.comparison import (
    Standing,
    boosted_scores,
    constant_scores,
    linear_scores,
    rival_names,
    rows_for_trees,
    scores_of,
)
from srcore.diagnostics.poles import Finding, Gravity
from srcore.problem.losses import Loss
from srcore.problem.rows import predictions

from ....views import wording
from ....views.scales import floor
from ....views.subject import Subject, remembered
from .. import ids, pole_wait
from ..reading import leave_as_it_is, subject
from .controls import value_text
from .frame import number, shown, table

SHOWN = shown("Checks")
POLES = "poles"
RIVALS = "rivals"
WAITING = "rivals-waiting"
_VERDICTS = {
    Gravity.POLE_AMONG_DATA: (
        "Pole among your rows",
        "The formula grows without end where {} is zero, such as at {}.",
    ),
    Gravity.POLE: (
        "Pole within the ranges",
        "The formula grows without end where {} is zero, such as at {}.",
    ),
    Gravity.UNDEFINED: ("Undefined within the ranges", "{} has no value at, for example, {}."),
    Gravity.NOT_RULED_OUT: (
        "Could not rule out",
        "{} may have no value around {}. "
        "The formula was not seen to fail or blow up there, so that part may cancel.",
    ),
}
_SAFE = "Interval arithmetic shows that the formula has a finite value throughout the training rows' ranges."
_FITS = (constant_scores, linear_scores, boosted_scores)


def layout() -> list[Component]:
    body = [
        html.H3("Poles", className="panel-title"),
        html.Div(id=POLES),
        html.H3("Compared to what?", className="panel-title"),
        html.Div(id=RIVALS),
    ]
    return [
        html.Div(body, className="scrolls", tabIndex=0),
        dcc.Interval(id=WAITING, interval=700, disabled=True),
    ]


@callback(
    Output(POLES, "children"),
    Input(SHOWN, "data"),
    pole_wait.READY,
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_poles(model_id: str, ready: bool, run_id: str) -> list[Component]:
    judged = subject(run_id, model_id)
    if not ready:
        return [html.P(pole_wait.NOT_YET, className="finding")]
    safe = html.P([html.B("None"), _SAFE], className="finding safe")
    return [_finding(finding, judged) for finding in judged.poles] or [safe]


def _finding(finding: Finding, judged: Subject) -> Component:
    places = []
    for factor, *ends in finding.place:
        # Bisection ends a hair from zero, which would print as 1.3e-17.
        hair = 0 if factor.logarithmic else 1e-9 * (factor.high - factor.low)
        low, high = (value_text(factor, end * (abs(end) > hair)) for end in ends)
        if low == high:
            places.append(f"{factor.name} = {low}")
        elif not factor.levels:
            places.append(f"{factor.name} from {low} to {high}")
    title, sentence = _VERDICTS[finding.gravity]
    before, after = sentence.split("{}", 1)
    words: list[Any] = [
        before,
        html.Code(judged.text(finding.part)),
        after.format(", ".join(places) or "any input"),
    ]
    kind = "unsure" if finding.gravity == Gravity.NOT_RULED_OUT else "proven"
    return html.P([html.B(title), *words], className=f"finding {kind}")


@callback(
    Output(RIVALS, "children"),
    Output(WAITING, "disabled"),
    Input(SHOWN, "data"),
    Input(WAITING, "n_intervals"),
    State(ids.RUN, "data"),
    on_error=leave_as_it_is,
)
def show_rivals(model_id: str, _: int, run_id: str) -> tuple[list[Component], bool]:
    judged = subject(run_id, model_id)
    dataset, settings = judged.dataset, judged.settings
    fits = remembered(dataset, ("rivals", settings), lambda: _start_fitting(judged))
    own = judged.result("scores", lambda: scores_of(predictions(judged.tree, dataset), dataset, settings))
    done = all(fit.done() for fit in fits)
    rows: list[list[Any]] = [[html.B("This model"), *map(html.B, _cells(own))]]
    rows += [[name, *_outcome(fit)] for name, fit in zip(rival_names(settings), fits, strict=True)]
    error, split = settings.objective.name, "validation" if dataset.held_out.any() else "training"
    headings: list[Any] = [
        "",
        f"Training {error}",
        f"Validation {error}",
        f"{'AUC' if settings.classifies else wording.r_squared_name(settings)}, {split}",
    ]
    if not dataset.held_out.any():
        headings, *rows = ([*row[:2], *row[3:]] for row in (headings, *rows))
    parts: list[Component] = [html.Div(table(headings, rows), className="wide")]
    if done:
        parts.append(html.P(_verdict(judged, own, fits[-1]), className="caption"))
    return parts, done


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


def _outcome(fit: Future[Standing | None]) -> list[Any]:
    if not fit.done():
        return [html.Span("fitting…", className="hint"), "", ""]
    if error := fit.exception():
        return [html.Span("failed", className="hint", title=str(error)), "", ""]
    scores = fit.result()
    return _cells(scores) if scores else [html.Span("too few rows", className="hint"), "", ""]


def _verdict(judged: Subject, own: Standing, fit: Future[Standing | None]) -> str:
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
