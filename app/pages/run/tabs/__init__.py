"""The tabs under the verdict. Each module's `views` names its views. The first is open at the start."""

from collections.abc import Callable

from srcore.errors import UserError

from ...new.fields import worded
from .. import motion
from ..screen import Screen
from . import checks, compare, edit, explore, fit

Views = Callable[[Screen], dict[str, Callable[[Screen], str]]]
_TABS = {"Fit": fit, "Explore": explore, "Checks": checks, "Edit": edit, "Compare": compare}


def tabs_of(has_rates: bool) -> dict[str, Views]:
    first: dict[str, Views] = {motion.TAB: motion.views} if has_rates else {}
    return first | {name: module.views for name, module in _TABS.items()}


def open_tab(screen: Screen) -> str:
    tabs = tabs_of(screen.has_rates)
    tab = screen.one_of("tab", tabs)
    views = tabs[tab](screen)
    view = screen.one_of(f"view.{tab}", views)
    try:
        body = views[view](screen)
    except UserError as error:
        body = screen.render("problem", problem=worded(error))
    return screen.render("tab", tab=tab, views=list(views), view=view, body=body)
