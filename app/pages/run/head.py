"""The run's name and state, and the buttons that steer it. They stand in the top bar."""

from srcore.library.races import CONTENDERS
from srcore.store.state import Status

from ...views import knowledge, wording
from .actions import HEATS, REPLICATES
from .screen import Screen


def fronts(screen: Screen) -> str:
    """The switch between a parent's members."""
    screen.follow("selection")
    assert screen.parent
    return screen.render("fronts", fronts=screen.parent.fronts)


def bar(screen: Screen) -> str:
    screen.follow("stage of all", "rounds of all", "rounds")
    summary, about = screen.whole, screen.summary.about
    facts = {
        "Run": summary.id,
        "File": about.source.file,
        "Target": screen.parent.system.outline.title if screen.parent else about.target,
        "Inputs": ", ".join(about.inputs),
        "Rows": f"{about.train_rows:,} for training, {about.validation_rows:,} for validation",
    }
    return screen.render(
        "head",
        summary=summary,
        name=screen.run.symbols().in_words(summary.name),
        status=wording.status(summary),
        paused=summary.state.status == Status.PAUSED or summary.pausing,
        facts=facts | wording.settings(about.settings, knowledge.LISTED),
        known=knowledge.count(screen.told.settings),
        replicates=REPLICATES,
        race=f"{HEATS} runs each of {', '.join(CONTENDERS)}",
    )
