"""Starting replicates of a run, or a race of the strategies, in one click."""

from dash import Input, Output, State, callback, ctx, html, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.library.races import CONTENDERS, replicated
from srcore.runs.creation import create_again
from srcore.store.catalog import open_run

from .. import ids as shell_ids
from . import ids

_REPLICATE, _RACE = "start-replicates", "start-race"
_REPLICATES, _HEATS = 5, 3


def layout() -> Component:
    choices = {
        _REPLICATE: (f"{_REPLICATES} replicates", "These settings again, with other seeds."),
        _RACE: ("Race the strategies", f"{_HEATS} runs each of {', '.join(CONTENDERS)}."),
    }
    buttons = [
        html.Button([html.B(title), html.Span(text, className="hint")], id=id)
        for id, (title, text) in choices.items()
    ]
    note = html.P("Runs take turns, with this run's rows and limits.", className="hint")
    return html.Details(
        [html.Summary("Replicate", className="button quiet"), html.Div([*buttons, note], className="panel")],
        className="race-menu",
    )


@callback(
    Input(_REPLICATE, "n_clicks"),
    Input(_RACE, "n_clicks"),
    State(ids.RUN, "data"),
    prevent_initial_call=True,
    running=[(Output(id, "disabled"), True, False) for id in (_REPLICATE, _RACE)],
)
def start_race(_: int | None, __: int | None, run_id: str) -> None:
    replicates, rivals = (_HEATS, CONTENDERS) if ctx.triggered_id == _RACE else (_REPLICATES, ())
    try:
        runs = replicated(create_again(open_run(run_id)), replicates, rivals)
    except UserError as error:
        set_props(ids.MESSAGE, {"children": str(error)})
    else:
        set_props(shell_ids.LAUNCH, {"data": [run.id for run in runs]})
