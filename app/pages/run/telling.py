"""Telling the search what the user knows: the tools that paint, and the list in the top bar.

`assets/run/painting.js` turns a drag into the same request that the list's forms make.
"""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from srcore.diagnostics.factors import Factor
from srcore.errors import UserError
from srcore.problem.left_out import named_rows
from srcore.problem.model import Model
from srcore.problem.rules import Claim
from srcore.problem.settings import Settings, Strategy
from srcore.runs import systems
from srcore.store.run import Run
from srcore.tables.phrases import counted
from srcore.workbench import painting
from srcore.workbench.strokes import Stroke, at_the_sliders, rule_from, run_factors

from ...figures.marks import Mark, with_crosses
from ...figures.theme import Figure
from ...views import knowledge
from ...views.parent import whole_of
from .screen import Screen

T = TypeVar("T")
POINT = "point"
_TOOLS = {
    Claim.INCREASING: ("↗ rises", "Drag along a stretch on which the curve never falls"),
    Claim.DECREASING: ("↘ falls", "Drag along a stretch on which the curve never rises"),
    Claim.WITHIN: ("▭ stays within", "Drag a box. Past the plot's top or foot, that end stays open"),
    POINT: ("◆ passes through", "Click where the curve must pass"),
}
_TYPED: dict[str, str] = {
    Claim.WITHIN: "stays within",
    POINT: "passes through",
    Claim.INCREASING: "rises",
    Claim.DECREASING: "falls",
    **{claim.value: f"is {claim}" for claim in (Claim.CONVEX, Claim.CONCAVE, Claim.ODD, Claim.EVEN)},
}
_OF_A_PROBABILITY = (Claim.INCREASING, Claim.DECREASING, Claim.EVEN)
_SCOPES = {"sliders": "at these sliders", "all": "for all other inputs"}


@dataclass(frozen=True)
class Brush:
    tools: Mapping[str, tuple[str, str]]
    """A label and a hint, by name."""
    tool: str
    scopes: Mapping[str, str]
    scope: str


def brush(screen: Screen) -> Brush:
    """A direction is seldom known at one setting alone, and a value seldom at all of them."""
    tools = _allowed(_TOOLS, screen.summary.about.settings)
    tool = chosen if (chosen := screen.choice("tool")) in tools else ""
    scope = screen.choice(f"scope.{tool}", "sliders" if tool in (Claim.WITHIN, POINT) else "all")
    return Brush(tools, tool, _SCOPES if tool and run_factors(screen.run)[1:] else {}, scope)


def takes_marks(settings: Settings) -> bool:
    return settings.strategy != Strategy.BOOSTING


def breaking(screen: Screen, models: Iterable[Model]) -> set[str]:
    """The ids of those that break a mark which the search does not have yet."""
    settings = screen.told.settings
    if settings.rules == screen.summary.about.settings.rules or not screen.can_check_poles():
        return set()
    return painting.breaking(screen.run, settings, models)


def news(screen: Screen) -> str:
    """What stands beside `Search with these`. Empty if the search has every mark."""
    told, front, said = screen.told, screen.summary.front, []
    if told.new_rules:
        screen.follow("front")
        obeying = len(front) - len(breaking(screen, front))
        verb = "obeys" if obeying == 1 else "obey"
        said.append(f"{obeying} of {counted(len(front), 'model')} {verb}" if obeying else "Nothing obeys yet")
    if told.new_rows:
        said.append(f"{counted(len(_new_rows(screen)), 'row')} to leave out")
    return " · ".join(said) if not told.new_rules or screen.can_check_poles() else "Checking the models…"


def marks_on(screen: Screen, factor: Factor, held: Mapping[str, float]) -> list[Mark]:
    placed = [(rule, *knowledge.along_a_curve(rule)) for rule in screen.told.settings.rules]
    marks = []
    for rule, stretch, others in placed:
        if stretch and stretch.name == screen.summary.about.inputs[factor.columns[0]] and not factor.levels:
            values = at_the_sliders(screen.run, held)
            is_here = all(low <= values[name] <= high for name, low, high in others)
            marks.append(Mark(rule.claim, (stretch.low, stretch.high), rule.limits, is_here))
    return marks


def lassoed(screen: Screen, figure: Figure) -> dict[str, Any]:
    """What a template needs for a plot of the rows, in which they can be left out."""
    told, is_on = screen.told, bool(screen.choice("lasso"))
    shown = told.settings.without_rows if is_on else told.new_rows
    return {
        "figure": with_crosses(figure, _new_rows(screen), screen.theme),
        "lasso": is_on if takes_marks(told.settings) else None,
        "news": news(screen),
        "entries": [each for each in knowledge.entries(screen.run, told) if each.text in shown],
    }


def panel(screen: Screen) -> str:
    """What I know. It is filled only while it is open."""
    if not screen.choice("knowing"):
        return ""
    screen.follow("model", "stage", "costs")
    run, told, state = screen.run, screen.told, screen.summary.state
    judged = screen.judged if screen.model_id else None
    proofs = knowledge.proofs_of(judged, told.settings) if judged and screen.can_check_poles() else {}
    in_words = run.symbols().in_words
    return screen.render(
        "knowledge",
        entries=knowledge.entries(run, told, proofs, state.rule_costs),
        news=news(screen),
        units=knowledge.column_units(run),
        groups=knowledge.groups(run),
        account=judged and knowledge.unit_account(judged),
        claims=_allowed(_TYPED, told.settings),
        inputs={each.key: in_words(each.name) for each in run_factors(run) if not each.levels},
        scopes=dict(reversed(_SCOPES.items())) if run_factors(run)[1:] else {},
    )


def act(run: Run, request: dict[str, Any]) -> dict[str, Any]:
    try:
        match request["action"]:
            case "mark":
                painting.add_rule(run, rule_from(run, _stroke(request)))
            case "leave-out":
                painting.leave_out(run, request["rows"])
            case "unmark":
                painting.undo(run, request["text"])
            case _:
                return _search(run, request["model"])
    except UserError as error:
        raise UserError(run.symbols().in_words(str(error))) from None
    return {}


def _search(run: Run, selected: str | None) -> dict[str, Any]:
    """The selection goes back to following the search, unless the user chose a model that obeys."""
    settings, chosen = painting.told(run).settings, run.chosen()
    stays = chosen and chosen == selected and not painting.breaking(run, settings, [run.model(chosen)])
    waits = systems.carry_on(whole := whole_of(run), run, painting.search_with_marks)
    if not stays:
        run.choose(None)
    return {"launch": whole.id if waits else None, "follow": not stays}


def _stroke(request: dict[str, Any]) -> Stroke:
    """A blank end is open."""
    tool, factor, held = request["tool"], request["factor"], request.get("held")
    if tool == POINT:
        x, y = (_number(request.get(name), None) for name in "xy")
        return Stroke(Claim.WITHIN, factor, (x, x), (y, y), held)
    left, low = (_number(request.get(name), -math.inf) for name in ("left", "low"))
    right, high = (_number(request.get(name), math.inf) for name in ("right", "high"))
    return Stroke(Claim(tool), factor, (left, right), (low, high), held)


def _number(typed: str | float | None, blank: float | None) -> float:
    if not (text := "" if typed is None else str(typed).strip()):
        if blank is None:
            raise UserError("A point needs both the input's value and the target's.")
        return blank
    with suppress(ValueError):
        if not math.isnan(value := float(text.replace("−", "-"))):
            return value
    raise UserError(f"A mark needs a number such as 2.5, not {text[:60]!r}.")


def _allowed(claims: Mapping[str, T], settings: Settings) -> dict[str, T]:
    if not takes_marks(settings):
        return {}
    return {key: each for key, each in claims.items() if key in _OF_A_PROBABILITY or not settings.classifies}


def _new_rows(screen: Screen) -> set[int]:
    texts, dataset = screen.told.new_rows, screen.run.stored_dataset
    return set(dataset.row_numbers[named_rows(dataset, texts)].tolist()) if texts else set()
