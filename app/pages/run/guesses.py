"""The panel of every guess, whether the search is worth waiting for, and looking inside it."""

from srcore.store.state import Status
from srcore.store.timeline import Layer
from srcore.workbench.guesses import openable

from ...figures.guesses import Colouring, as_strip
from ...figures.outlook import outlook_figure
from ...figures.sources import source_colours, source_name
from ...figures.theme import message_figure
from ...figures.trends import trends_figure
from ...views import wording
from ...views.guesses import guess_picture, horizon, origin_rows
from ...views.outlook import outlook_of
from .screen import Screen

_PLOT = "guess-plot"
_STRIP = 150
"""The height in pixels under which the plot goes without its labels."""
_MOST_SPOTS = 80


def plot(screen: Screen) -> str:
    screen.follow("stage", "rounds")
    run, summary, zoom, colouring = screen.run, screen.summary, screen.zoom(_PLOT), _colouring(screen)
    with run.snapshot():
        spots = openable(run, span=zoom[0] or (0, summary.state.seconds), most=_MOST_SPOTS)
        figure = guess_picture(run, summary, screen.theme, zoom, colouring, spots, screen.room(_PLOT))
        totals = figure and run.stream.totals()
    if not figure or not totals:
        screen.draw(_PLOT, message_figure(wording.why_empty(summary), screen.theme))
        return ""
    screen.draw(_PLOT, as_strip(figure) if screen.room(_PLOT)[1] < _STRIP else figure)
    ending = summary.state.message.removesuffix(".") * (summary.state.status == Status.FINISHED)
    facts = [
        wording.progress(summary),
        f"{totals.failed / totals.guesses:.1%} failed",
        ending[:1].lower() + ending[1:],
    ]
    hints = ["Blue errors are estimates. The other dots open with a click."]
    if colouring and colouring.only is not None:
        hints.append(
            f"Only {source_name(colouring.layer, colouring.only)}, but those dots are of any source."
        )
    if totals.singles_since:
        hints.append(f"Zooming ends at counts before {wording.duration(totals.singles_since)}.")
    elif not any(zoom):
        hints.append("Drag to zoom.")
    return screen.render("guesses", facts=" · ".join(filter(None, facts)).split(" · "), hint=" ".join(hints))


def outlook(screen: Screen) -> str:
    """Nothing is worked out until the question is opened."""
    screen.follow("stage")
    if not screen.choice("outlook"):
        return screen.render("outlook", outlook=None)
    screen.follow("rounds")
    found = outlook_of(screen.run)
    figure = found.progress and outlook_figure(found.progress, screen.theme)
    return screen.render("outlook", outlook=found, figure=figure)


def inside(screen: Screen) -> str:
    if not screen.choice("inside"):
        return ""
    screen.follow("stage", "rounds")
    run, summary, theme, times = screen.run, screen.summary, screen.theme, screen.zoom(_PLOT)[0]
    with run.snapshot():
        trends, origins = run.stream.trends(times), origin_rows(run, theme)
        made = {layer: run.stream.guesses_by(layer) for layer in (Layer.ORIGIN, Layer.ISLAND)}
    if trends:
        error = summary.about.settings.objective.name
        figure = trends_figure(trends, error, times or (0, horizon(summary)), theme)
    else:
        figure = message_figure("No guesses here." if summary.front else wording.why_empty(summary), theme)
    sources = {
        f"{layer} {each}": f"Only {source_name(layer, each)}" for layer in made for each in made[layer]
    }
    return screen.render(
        "inside",
        figure=figure,
        sources={"": "All guesses"} | sources,
        origins=origins,
        islands=list(made[Layer.ISLAND]),
        colours=source_colours(Layer.ISLAND, theme),
    )


def _colouring(screen: Screen) -> Colouring | None:
    if not screen.choice("inside"):
        return None
    if only := screen.choice("inside.only"):
        layer, source = only.split()
        return Colouring(Layer(layer), int(source))
    return Colouring(Layer(layer)) if (layer := screen.choice("inside.colour")) else None
