"""The run's name and state, and the buttons that steer it. They stand in the top bar."""

from srcore.library.races import CONTENDERS
from srcore.store.state import Status

from ...figures.outlook import outlook_figure
from ...views import wording
from ...views.outlook import outlook_of
from .actions import HEATS, REPLICATES
from .screen import Screen


def bar(screen: Screen) -> str:
    screen.follow("stage", "rounds")
    summary, about = screen.summary, screen.summary.about
    outlook = outlook_of(screen.run) if screen.choice("outlook") else None
    facts = {
        "Run": summary.id,
        "File": about.source.file,
        "Target": about.target,
        "Inputs": ", ".join(about.inputs),
        "Rows": f"{about.train_rows:,} for training, {about.validation_rows:,} for validation",
    }
    return screen.render(
        "head",
        summary=summary,
        name=screen.run.symbols().in_words(summary.name),
        status=wording.status(summary),
        paused=summary.state.status == Status.PAUSED or summary.pausing,
        outlook=outlook,
        figure=outlook and outlook.progress and outlook_figure(outlook.progress, screen.theme),
        facts=facts | wording.settings(about.settings),
        replicates=REPLICATES,
        race=f"{HEATS} runs each of {', '.join(CONTENDERS)}",
    )
