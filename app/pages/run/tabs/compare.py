"""The Compare tab: really different candidates, other forms that are about as good, and the pinned models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from srcore.diagnostics.factors import factors_used
from srcore.diagnostics.similar import WORSE_AT_MOST, Filter, similar
from srcore.errors import UserError
from srcore.expressions.operators import OPERATORS
from srcore.problem.model import Model
from srcore.store.run import LONGEST_NOTE
from srcore.workbench.choosing import candidates

from ....figures.response import curve_figure, target_axis
from ....figures.theme import Figure, as_thumbnail
from ....views import poles, response, wording
from ....views.front import Offer, error_headings, rows_of
from ....views.goodness import picture
from ....views.model import in_a_line, scores_of
from ....views.scales import floor
from ....views.subject import Subject, open_subject, remembered, scored
from ..screen import Screen


@dataclass(frozen=True)
class Card:
    model: Model
    formula: str
    scores: dict[str, str]
    figure: Figure
    note: str | None


def views(_: Screen) -> dict[str, Callable[[Screen], str]]:
    return {"Candidates": _candidates, "Similar": _similar, "Pins": _pins}


def _candidates(screen: Screen) -> str:
    screen.follow("stage", "picks", "a while")
    if not screen.can_check_poles():
        return screen.render("problem", problem=poles.NOT_YET)
    return _side_by_side(screen, "candidates", candidates(screen.run), {})


def _pins(screen: Screen) -> str:
    screen.follow("saved")
    if not (pins := screen.run.pins()):
        raise UserError("Nothing is pinned yet. Press Pin to keep the selected model here, with a note.")
    return _side_by_side(
        screen, "pins", [pin.model for pin in pins], {pin.model.id: pin.note for pin in pins}
    )


def _side_by_side(screen: Screen, template: str, models: Sequence[Model], notes: dict[str, str]) -> str:
    """All show the same thing: the response to one input, at first where they differ most, or the fit."""
    if not models:
        raise UserError(wording.why_empty(screen.summary))
    subjects = [open_subject(screen.run.id, model.id) for model in models]
    first, theme = subjects[0], replace(screen.theme, selected=screen.theme.accent)
    used = {factor for each in subjects for factor in factors_used(each.written_out.tree, first.all_factors)}
    factors = response.by_relevance(first, list(used)) if screen.can_check_poles() else []
    found = [response.curves_of(each.written_out, factors, {}, {}) for each in subjects]
    names = {each.key: first.title(each.name, with_unit=False) for each in used}
    places = {factors[place].key: place for place in response.by_disagreement(found)}
    options = {key: f"response to {names[key]}" for key in places} | {"fit": "the fit"}
    if (shown := screen.one_of("compared", options)) == "fit":
        figures = [picture(each, theme)[0] for each in subjects]
    else:
        found = [replace(each, curves=[each.curves[places[shown]]]) for each in found]
        y_axis = target_axis(found, theme)
        figures = [curve_figure(each.curves[0], each, y_axis, theme) for each in found]
    cards = [
        Card(
            each.model,
            in_a_line(screen.run, [each.model])[0],
            scores_of(each),
            figure,
            notes.get(each.model.id),
        )
        for each, figure in zip(subjects, map(as_thumbnail, figures), strict=True)
    ]
    return screen.render(f"compare/{template}", cards=cards, options=options, longest_note=LONGEST_NOTE)


def _similar(screen: Screen) -> str:
    """The list stays as it is while the selection moves within it."""
    run, names = screen.run, screen.run.symbols().names
    options = {str(at): name for at, name in enumerate(names)}
    options |= {each.name: f"operator {each.label}" for each in OPERATORS}
    needed, banned = (
        [key for key in options if screen.choice(f"{side}.{key}")] for side in ("with", "without")
    )
    wanted = Filter(
        with_inputs=frozenset(int(each) for each in needed if each.isdigit()),
        without_inputs=frozenset(int(each) for each in banned if each.isdigit()),
        with_operators=frozenset(filter(str.isalpha, needed)),
        without_operators=frozenset(filter(str.isalpha, banned)),
        largest=int(screen.number("largest") or 0) or None,
    )
    judged, anchor = screen.judged, screen.choice("similar", None)
    if anchor and judged.model.id in anchor["listed"]:
        judged = open_subject(run.id, anchor["listed"][0])
    if judged.is_long_sum:
        raise UserError("A long boosted sum has no other forms. The shorter sums are on the front.")
    moment = anchor["moment"] if anchor else screen.summary.state.rounds
    key = "similar", judged.model.id, judged.settings, wanted, moment
    found = remembered(run.dataset, key, lambda: _look_for_similar(judged, wanted))
    offer = Offer([judged.model, *(scored(run, id) for id in found)])
    rows = {row.id: row for row in rows_of(run, screen.summary, offer)}
    caption = f"Other forms behind the front, nearest to {judged.model.id} in size and error first."
    if not found:
        caption = f"The search has kept no other form with at most {WORSE_AT_MOST:g} times the error of "
        caption += judged.model.id + ("." if wanted == Filter() else " that passes these filters.")
    return screen.render(
        "compare/similar",
        options=options,
        rows=[rows[model.id] for model in offer.front],
        headings=error_headings(run, offer),
        anchor={"listed": [model.id for model in offer.front], "moment": moment},
        caption=caption,
    )


def _look_for_similar(judged: Subject, wanted: Filter) -> list[str]:
    run = judged.run
    with run.snapshot():
        front = run.summary().front
        found = similar(
            judged.model, run.runners_up(), front, run.dataset, judged.settings, floor(run), wanted
        )
        run.keep(found)
    return found
