"""The selected model: its formula, the verdict on it, and its tree."""

import re
from typing import Any

from srcore.boosting.sums import terms_of
from srcore.diagnostics.parts import Worth, worths
from srcore.expressions.paths import Path
from srcore.expressions.tree import columns_used
from srcore.selection.pick_names import pick_labels

from ...figures.tree import shrunk, tree_figure
from ...views import knowledge, poles, wording
from ...views.model import formula_of, scores_of, shifts_of, verdict_of, why_picked
from ...views.scales import digits, floor
from ...views.subject import Subject
from . import motion
from .actions import path_from
from .other_file import other_file
from .screen import Screen

_TREE = "tree-plot"
_KINDS = {"g": "Guess", "u": "Your model"}
_EVIDENCE = {
    "^Equally good|^It grows wildly|^It has no value": ("Explore", "Curves"),
    "^It has a pole|^It is undefined": ("Checks", "Poles and rivals"),
    "outliers?, far from": ("Fit", "Worst rows"),
    "the misses grow": ("Fit", "Residuals"),
}
"""The tab and the view that show what a warning says."""


def formula(screen: Screen) -> str:
    if not screen.model_id:
        screen.follow("model", "stage")
        return screen.render("no_model", why=wording.why_empty(screen.summary))
    screen.follow("picks", "saved")
    model, run = screen.judged.model, screen.run
    error = max(model.train_error, floor(run))
    return screen.render(
        "formula",
        **(motion.together(screen) if screen.has_rates else _alone(screen)),
        id=model.id,
        pinned=model.id in run.pinned(),
        places={"guess-plot": (run.found_at(model.id), error), "front-plot": (model.complexity, error)},
    )


def _alone(screen: Screen) -> dict[str, Any]:
    judged = screen.judged
    model, symbols = judged.model, judged.symbols
    return {
        "title": f"{_KINDS.get(model.id[0], 'Model')} {model.id}",
        "label": pick_labels(screen.summary.state.picks).get(model.id, ""),
        "why": why_picked(model, screen.summary),
        "formula": formula_of(judged),
        "equations": [],
        "symbols": [symbols.target, *(symbols.inputs[column] for column in columns_used(model.tree))],
    }


def verdict(screen: Screen) -> str:
    """It weighs the model against the front, so it is made again when the picks move or the search ends."""
    if screen.has_rates:
        return motion.verdict(screen)
    screen.follow("picks", "stage")
    judged, is_ready, file = screen.judged, screen.can_check_poles(), other_file(screen)
    scores = scores_of(judged)
    if file and file.rows:
        scores = {f"{judged.settings.objective.name}, test": wording.error(file.error(judged.model))} | scores
    return screen.render(
        "verdict",
        model=judged.model,
        verdict=verdict_of(judged) if is_ready else None,
        not_yet=poles.NOT_YET,
        evidence=_evidence,
        scores=scores,
        account=knowledge.unit_account(judged),
        poles=poles.in_a_word(judged) if is_ready else None,
        shifts=shifts_of(screen.run, judged.model),
        in_words=judged.symbols.in_words,
    )


def tree(screen: Screen) -> str:
    """A long sum is drawn term by term."""
    if screen.has_rates and screen.choice("tab", motion.TAB) == motion.TAB:
        return ""
    judged, room = screen.judged, screen.room(_TREE)
    look = judged.symbols.names, digits(screen.run, judged.tree), room, screen.theme
    terms = terms_of(judged.tree, judged.settings.log_target) if judged.is_long_sum else []
    place = min(int(screen.number("term") or 1), len(terms))
    if terms:
        figure = tree_figure(terms[place - 1], *look)
    else:
        figure = tree_figure(judged.tree, *look, worths_of(judged), chosen_part(screen))
        figure["layout"]["meta"] = {"model": judged.model.id}
    screen.draw(_TREE, shrunk(figure, room))
    return screen.render("tree", place=place, terms=len(terms))


def chosen_part(screen: Screen) -> Path | None:
    part = screen.choice("part")
    return path_from(part["path"]) if part and part["model"] == screen.model_id else None


def worths_of(judged: Subject) -> dict[Path, Worth]:
    return judged.result(
        "worths", lambda: worths(judged.tree, judged.dataset, judged.settings, floor(judged.run))
    )


def _evidence(warning: str) -> dict[str, str | None] | None:
    places = (place for pattern, place in _EVIDENCE.items() if re.search(pattern, warning))
    return next(({"tab": tab, f"view.{tab}": view, "part": None} for tab, view in places), None)
