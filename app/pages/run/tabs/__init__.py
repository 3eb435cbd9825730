"""The tabs under the verdict. Each module's `views` names its views. The first is open at the start."""

from srcore.errors import UserError

from ...new.fields import worded
from ..screen import Screen
from . import checks, compare, edit, explore, fit

TABS = {"Fit": fit, "Explore": explore, "Checks": checks, "Edit": edit, "Compare": compare}


def open_tab(screen: Screen) -> str:
    tab = screen.one_of("tab", TABS)
    views = TABS[tab].views(screen)
    view = screen.one_of(f"view.{tab}", views)
    try:
        body = views[view](screen)
    except UserError as error:
        body = screen.render("problem", problem=worded(error))
    return screen.render("tab", tab=tab, views=list(views), view=view, body=body)
