"""Bringing a run's page up to date, with one request a tick and one for each thing that the user does."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from srcore.errors import UserError
from srcore.selection.pick_names import Pick
from srcore.store.catalog import open_run
from srcore.store.run import Run, Summary
from srcore.store.state import Status
from srcore.store.system import runs_of

from ...views import wording
from ...views.parent import parent_of, whole_of
from ...views.subject import scored
from ..new.fields import worded
from . import front, guesses, head, model, tabs, telling
from .screen import Screen

Panel = Callable[[Screen], str]
"""Gives the HTML inside the element of its id."""

_PANELS: dict[str, Panel] = {
    "model-head": model.formula,
    "run-head": head.bar,
    "run-fronts": head.fronts,
    "tree-view": model.tree,
    "model-tab": tabs.open_tab,
    "model-verdict": model.verdict,
    "front-list": front.listing,
    "front-view": front.plot,
    "knowledge-view": telling.panel,
    "guess-view": guesses.plot,
    "front-filters": front.filters,
    "outlook-view": guesses.outlook,
    "inside": guesses.inside,
}
"""The most urgent first."""
_OF_THE_FRONT = ("front-list", "front-view")
_NEED_A_MODEL = ("tree-view", "model-tab", "model-verdict")


@dataclass(frozen=True)
class Request:
    choices: dict[str, Any]
    bases: dict[str, dict[str, int]]
    """What each panel on the page was drawn from."""
    tick: bool
    chosen: str | None = None
    """While it is None, the selection follows the recommended model."""
    click: str | None = None
    """A new choice: a model's id, or a pick's name."""
    members: dict[str, str | None] = field(default_factory=dict)
    """Of a parent: what is chosen on each front."""


def updates(run_id: str, request: Request) -> Iterator[dict[str, Any]]:
    """The state of the page, and then each panel that has changed."""
    try:
        run = open_run(run_id)
        screen, members, refusal = _screen(run, request)
        stale = [
            id
            for id in _PANELS
            if id != "run-fronts" or (screen.parent and screen.parent.system.members[1:])
            if id not in request.bases or screen.has_changed_since(request.bases[id], request.tick)
        ]
    except UserError as error:
        yield {"title": "paretoscope", "live": False, "model": None, "chosen": None, "message": str(error)}
        return
    if "model-head" not in stale:  # the user may be waiting to see which models a mark greys
        stale.sort(key=lambda id: id not in _OF_THE_FRONT)
    elif request.bases and not request.click:  # or for the first guesses
        stale.sort(key=lambda id: id != "guess-view")
    state, chosen = screen.whole.state, members[run.id]
    # A live run has a message when it has refused a change.
    is_troubled = state.live or state.status in (Status.FAILED, Status.INTERRUPTED)
    yield {
        "title": wording.tab_title(screen.whole),
        "live": state.live,
        "model": screen.model_id,
        "chosen": chosen,
        "members": members,
        "selection": screen.parent.selection if screen.parent else screen.model_id,
        "message": refusal or state.message * is_troubled,
        "stale": stale,
    }
    panels = (_drawn(id, replace(screen, basis={}, figures={})) for id in stale)
    yield from islice(panels, 1)  # the formula does not wait for the disk
    if request.click and not refusal:
        with suppress(UserError):  # a full disk need not stop the choosing
            # To choose the recommended model is to follow the recommendation, when the run goes on.
            run.choose(None if chosen == screen.summary.state.recommended else chosen)
            for each in runs_of(whole_of(run)) if not any(members.values()) else ():
                each.choose(None)
    yield from panels


def _screen(run: Run, request: Request) -> tuple[Screen, dict[str, str | None], str]:
    """And what is chosen on each front, and why a click did not take."""
    parent = parent_of(run, {})
    summary = parent.member if parent else run.summary()
    chosen, refusal = _chosen(run, summary, request)
    members = request.members | {run.id: chosen}
    if parent and parent.has_rates and request.click == Pick.RECOMMENDED:
        members = dict.fromkeys(members)  # equations are recommended together
    parent = parent and replace(parent, chosen=members)
    lacks_an_equation = parent and parent.has_rates and not parent.selection
    model_id = None if lacks_an_equation else members[run.id] or summary.state.recommended
    return Screen(run, summary, model_id, request.choices, parent), members, refusal


def _chosen(run: Run, summary: Summary, request: Request) -> tuple[str | None, str]:
    """The chosen model's id, and why a click did not take."""
    if not request.click:
        return request.chosen, ""
    try:
        return scored(run, summary.state.picks.get(request.click) or request.click).id, ""
    except UserError as error:
        return request.chosen, str(error)


def _drawn(id: str, screen: Screen) -> dict[str, Any]:
    return {"panel": id, "html": _html(id, screen), "figures": screen.figures, "basis": screen.basis}


def _html(id: str, screen: Screen) -> str:
    screen.follow("terms")
    if id in _NEED_A_MODEL and not screen.model_id:
        screen.follow("model")
        return ""
    try:
        return _PANELS[id](screen)
    except UserError as error:
        problem = worded(error)
    except Exception as error:  # the other panels go on, and a bug report needs the traceback
        traceback.print_exc()
        problem = f"This panel failed: {error!r}. The terminal has the details."
    screen.follow("model", "stage")
    return screen.render("problem", problem=problem)
