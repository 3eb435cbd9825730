"""The Edit tab: the formula as text, its parts, and its constants."""

from collections.abc import Callable

from srcore.expressions.printing import text
from srcore.store.own import OwnModel

from ....views.editor import editables, prunable
from ..screen import Screen


def views(_: Screen) -> dict[str, Callable[[Screen], str]]:
    return {"Editor": _editor}


def _editor(screen: Screen) -> str:
    judged = screen.judged
    is_own = isinstance(judged.model, OwnModel)
    is_too_long = judged.is_long_sum and not is_own
    return screen.render(
        "edit/editor",
        model=judged.model,
        text=text(judged.tree, judged.symbols.names),
        is_own=is_own,
        has_groups=bool(judged.dataset.groups),
        is_too_long=is_too_long,
        parts={} if is_too_long else prunable(judged),
        constants=[] if is_too_long else editables(judged),
    )
