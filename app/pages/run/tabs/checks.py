"""The Checks tab: whether a model has poles, beats the usual alternatives, and has settled constants."""

from collections.abc import Callable

from ....views import knowledge, poles
from ....views.constants import constants_view
from ....views.rivals import rivals_of
from ..screen import Screen


def views(_: Screen) -> dict[str, Callable[[Screen], str]]:
    return {"Poles and rivals": _poles_and_rivals, "Constants": _constants}


def _poles_and_rivals(screen: Screen) -> str:
    judged = screen.judged
    hazards = [poles.hazard_of(each, judged) for each in judged.poles] if screen.can_check_poles() else None
    if (rivals := rivals_of(judged)).conclusion is None:
        screen.follow("clock")
    return screen.render("checks/poles_and_rivals", hazards=hazards, not_yet=poles.NOT_YET, rivals=rivals)


def _constants(screen: Screen) -> str:
    return screen.render(
        "checks/constants",
        constants=constants_view(screen.judged),
        account=knowledge.unit_account(screen.judged),
        groups=knowledge.groups(screen.run),
    )
