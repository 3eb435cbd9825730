"""The panel of the front: its plot, its replay, its filters and its table."""

import math
from dataclasses import replace

from srcore.problem.model import Model
from srcore.workbench.guesses import openable

from ...figures.theme import message_figure
from ...views import wording
from ...views.front import Offer, Role, Wishes, error_headings, front_picture, rows_of
from . import telling
from .other_file import other_file
from .screen import Screen

_PLOT = "front-plot"
_NOW = 100
_MOST_SPOTS = 60


def plot(screen: Screen) -> str:
    screen.follow("stage", "rounds")
    run, offer, time = screen.run, _offer(screen), _replayed_time(screen)
    with run.snapshot():
        spots = openable(run, most=_MOST_SPOTS) if time is None else []
        behind = [spot for spot in spots if spot.id not in screen.summary.state.front]
        zoom, width = screen.zoom(_PLOT)[1], screen.room(_PLOT)[0]
        figure = front_picture(run, screen.summary, offer, screen.theme, zoom, behind, width)
    screen.draw(_PLOT, figure or message_figure(wording.why_empty(screen.summary), screen.theme))
    moment = "now" if time is None else f"at {wording.duration(time)}"
    return screen.render("front_legend", offer=offer, moment=moment, position=screen.choice("replay"))


def listing(screen: Screen) -> str:
    run, offer = screen.run, _offer(screen)
    rows = rows_of(run, screen.summary, offer)
    return screen.render("front_list", rows=rows, headings=error_headings(run, offer), offer=offer)


def filters(screen: Screen) -> str:
    wishes, symbols = _wishes(screen), screen.run.symbols().inputs[: len(screen.run.dataset.formula_inputs)]
    roles = {"": "any"} | {role.value: role.value for role in Role}
    return screen.render("filters", wishes=wishes, symbols=symbols, roles=roles, file=other_file(screen))


def _offer(screen: Screen) -> Offer:
    screen.follow("stage", "front", "picks", "saved")
    run, time = screen.run, _replayed_time(screen)
    own: list[Model] = [*run.own_models()]
    if screen.has_rates and (best := screen.summary.state.recommended) and not screen.summary.recommended:
        own += [run.model(best)] * all(each.id != best for each in own)
    offer = Offer(screen.summary.front if time is None else run.front_at(time), own)
    if (wishes := _wishes(screen)) and screen.can_check_poles():
        offer = offer.narrowed(run, wishes)
    offer = replace(offer, broken=telling.breaking(screen, offer.models))
    if (file := other_file(screen)) and file.rows:
        errors = {model.id: file.error(model) for model in offer.models}
        offer = replace(offer, tested={id: error for id, error in errors.items() if not math.isnan(error)})
    return offer


def _wishes(screen: Screen) -> Wishes:
    roles = {column: screen.choice(f"only.{column}") for column in range(len(screen.summary.about.inputs))}
    return Wishes(bool(screen.choice("only.safe")), {key: Role(role) for key, role in roles.items() if role})


def _replayed_time(screen: Screen) -> float | None:
    """The slider runs over the front's changes. Over time, most would crowd into its first pixels."""
    position = screen.number("replay")
    if position is None or position >= _NOW or not (arrivals := screen.run.arrivals()):
        return None
    return arrivals[int(position / _NOW * len(arrivals))].time
