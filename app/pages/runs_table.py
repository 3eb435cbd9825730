"""The rows of the list of runs."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from srcore.boosting.outline import outline
from srcore.expressions.printing import short_text
from srcore.problem.model import Model
from srcore.store.damage import Unreadable
from srcore.store.run import Summary
from srcore.store.system import SystemSummary, equations_of

from ..views import wording
from ..views.sizes import size_text

_EXPORT_HELP = "Save the run as one file, with its copy of the data"
_SHRINK_HELP = "Keep only its counts, models, pins and notes"


def table(runs: list[Summary | Unreadable]) -> Component:
    titles = ("", "Run", "Status", "Recommended formula", "On disk")
    heading = html.Div([html.Span(text) for text in titles], className="run-row heading")
    return html.Div([heading, *map(_row, runs)], className="panel")


def changing_cells(run: Summary) -> dict[str, Any]:
    """By their ids."""
    return {
        f"state-{run.id}": _state(run),
        f"best-{run.id}": [line for each in equations_of(run) for line in _best(*each)],
        f"size-{run.id}": size_text(run.disk_bytes),
    }


def _row(run: Summary | Unreadable) -> Component:
    def button(action: str, label: str, **more: Any) -> Component:
        more |= {"data-action": action, "data-run": run.id}
        return html.Button(label, className=f"button quiet {action}", **more)

    cells: list[Component]
    actions: list[Component] = []
    if isinstance(run, Unreadable):
        badge = html.Span("Unreadable", className="badge failed")
        cells = [html.Div(), html.Div(run.id), html.Div(badge), html.Div(run.message), html.Div()]
    else:
        created = time.strftime("%d %b %Y, %H:%M", time.localtime(run.about.created)).replace(" ", "\xa0")
        link = dcc.Link(_short_name(run), href=f"/runs/{run.id}", className="run-name")
        details = f"{run.id} · {run.about.source.file} · {created}"
        aria: dict[str, Any] = {"aria-label": f"Compare {run.id}"}
        tick = dmc.Checkbox(value=run.id, size="xs", radius="xs", **aria)
        cells = [
            html.Div(None if isinstance(run, SystemSummary) else tick, className="tick"),
            html.Div([link, html.Div(details, className="hint run-details")]),
            *(html.Div(content, id=id) for id, content in changing_cells(run).items()),
        ]
        address = f"/downloads/{run.id}/run"
        actions = [
            button("rename", "Rename"),
            button("again", "Run again"),
            html.A("Export", href=address, download="", title=_EXPORT_HELP, className="button quiet pack"),
            button("shrink", "Shrink", disabled=run.state.live, title=_SHRINK_HELP),
        ]
    buttons = html.Div([*actions, button("delete", "Delete")], className="actions")
    return html.Div([*cells, buttons], className="run-row", key=run.id)


def _short_name(run: Summary) -> str:
    """A run is named after its target, whose header may be long."""
    header = " ".join(run.about.target.split())
    return " ".join(run.name.split()).replace(header, run.symbols.target.title, 1)


def _state(run: Summary) -> list[Component]:
    return [
        html.Span(wording.status(run), className=f"badge {run.state.status}"),
        html.Div(f"{wording.count(run.state.guesses)} guesses", className="hint"),
    ]


def _best(run: Summary, model: Model | None) -> list[Component]:
    about = run.about
    if model is None:
        return [html.Div(run.state.message or "None yet", className="hint")]
    symbols = run.symbols
    text = outline(model.tree, symbols.names, about.settings) or short_text(model.tree, symbols.names)
    target = symbols.target.name
    formula = f"{f'log-odds({target} = {about.classes.positive})' if about.classes else target} = {text}"
    rows, error = (
        ("training", model.train_error)
        if model.validation_error is None
        else ("validation", model.validation_error)
    )
    score = f"{rows} {about.settings.objective.name} {wording.error(error)} · complexity {model.complexity}"
    title = f"{formula}\n{symbols.legend_text(model.tree)}".strip()
    return [html.Div(formula, title=title), html.Div(score, className="hint")]
