"""The dialog that resumes or changes a run, or adds time. Its fields exist only while it is open."""

import time
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from srcore.errors import UserError
from srcore.problem.settings import Settings
from srcore.runs import steering, systems
from srcore.store.catalog import open_run
from srcore.store.run import Run
from srcore.store.system import System, runs_of

from ...views import wording
from ...views.parent import whole_of
from .. import ids as shell_ids
from ..new.fields import number_from, worded
from . import change_form, ids

_DIALOG, _PURPOSE, _FIELDS, _PROBLEM = "steer-dialog", "steer-purpose", "steer-fields", "steer-problem"
_TIME, _AMOUNT, _UNIT, _TIME_HINT = "steer-time", "steer-amount", "steer-unit", "steer-time-hint"
_CANCEL, _APPLY, _CONFIRM = "steer-cancel", "steer-apply", "steer-confirm"
_FORECAST = "steer-forecast"
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600}
_WORDS = {
    ids.ADD_TIME: ("Add time", "Add"),
    ids.CHANGE: ("Change this search", "Apply and go on"),
    ids.RESUME: ("Resume this search", "Resume"),
}
"""The dialog's title and its main button."""


def dialog() -> Component:
    # Debounced, the field sends its text with the Enter key. Otherwise the last digits can come later.
    aria: dict[str, Any] = {"aria-label": "How much longer", "data-autofocus": True}
    amount = dmc.TextInput(id=_AMOUNT, debounce=True, autoComplete="off", **aria)
    unit = dmc.SegmentedControl(id=_UNIT, data=list(_UNITS), value="minutes")
    how_long = [
        html.Div("How much longer", className="steer-label"),
        html.Div([amount, unit], className="steer-time"),
        html.Div(id=_TIME_HINT, className="hint"),
    ]
    choices = [
        html.Button("Cancel", id=_CANCEL, className="button quiet"),
        html.Button("Apply", id=_APPLY, className="button", title="Make the changes, and stay paused"),
        html.Button(id=_CONFIRM, className="button primary"),
    ]
    foot = [
        html.Div(id=_FORECAST, className="notice warning", role="status"),
        html.Div(id=_PROBLEM, className="notice error", role="alert"),
        html.Div(choices, className="choices"),
    ]
    body = [html.Div(how_long, id=_TIME), html.Div(id=_FIELDS), html.Div(foot, className="steer-foot")]
    modal = dmc.Modal(body, id=_DIALOG, closeOnClickOutside=False)
    return html.Div([modal, dcc.Store(id=_PURPOSE), dcc.Store(id=ids.STEERED)], hidden=True)


def _in_the_dialog(error: Exception) -> None:
    if not isinstance(error, UserError):
        raise error
    set_props(_PROBLEM, {"children": worded(error)})


def _instead_of_the_dialog(error: Exception) -> None:
    """The run cannot be read, which the page says once it has looked."""
    if not isinstance(error, UserError):
        raise error
    _look_again()


@callback(
    Input(_PURPOSE, "data"),
    prevent_initial_call=True,
    on_error=_instead_of_the_dialog,
)
def open_dialog(asked: dict[str, Any]) -> None:
    run, purpose = open_run(asked["run"]), asked["purpose"]
    settings, (title, verb) = _settings(run), _WORDS[purpose]
    fields: list[Component] = []
    if purpose != ids.ADD_TIME:
        fields = change_form.layout(settings, has_ended=purpose == ids.RESUME)
    if purpose == ids.RESUME:
        summary = html.Summary("Change the search first")
        fields = [html.Details([summary, *fields], className="steer-more")]
    seconds, hint = _suggestion(run, settings, purpose)
    unit = next((name for name in ("hours", "minutes") if seconds and seconds >= _UNITS[name]), "seconds")
    set_props(_AMOUNT, {"value": f"{seconds / _UNITS[unit]:.3g}" if seconds else ""})
    set_props(_UNIT, {"value": unit})
    set_props(_TIME_HINT, {"children": hint})
    set_props(_TIME, {"hidden": purpose == ids.CHANGE})
    set_props(_FIELDS, {"children": fields})
    set_props(_PROBLEM, {"children": None})
    set_props(_FORECAST, {"children": None})
    set_props(_APPLY, {"hidden": purpose != ids.CHANGE})
    set_props(_CONFIRM, {"children": verb})
    set_props(_DIALOG, {"opened": True, "title": title, "size": 420 if purpose == ids.ADD_TIME else 720})


def _settings(run: Run) -> Settings:
    """Of a parent, the form begins with those of the member on show. What is changed there holds for all."""
    return systems.in_all(whole_of(run), steering.wanted_settings(run))


def _suggestion(run: Run, settings: Settings, purpose: str) -> tuple[float | None, str]:
    """The seconds to offer, and a line about them."""
    done, at_first = whole_of(run).summary().state.seconds, run.first.settings.seconds
    if purpose == ids.ADD_TIME:
        if settings.guesses:
            return at_first or 60, f"It will then end on time, and not at {settings.guesses:,} guesses."
        return at_first or 60, f"As it stands, it ends after {wording.duration(settings.seconds or 0)}."
    so_far = f"It has searched for {wording.duration(done)}, and goes on from there."
    if settings.guesses or not settings.seconds:
        return None, f"{so_far} Left empty, it makes the guesses that it has left, or as many again."
    left = settings.seconds - done
    return left if left >= 1 else at_first, so_far


@callback(
    Output(_FORECAST, "children"),
    inputs={"_": change_form.ABOUT_THE_FRONT},
    state={"asked": State(_PURPOSE, "data"), "form": change_form.STATES},
    prevent_initial_call=True,
)
def forecast(_: Any, asked: dict[str, Any], form: list[Any]) -> str | None:
    try:
        run = open_run(asked["run"])
        changes, _ = change_form.changes_from(change_form.typed_in(*form), _settings(run))
        said = [(each.first.target, steering.forecast(each, changes)) for each in runs_of(whole_of(run))]
        return " ".join(f"{name}: " * bool(said[1:]) + text for name, text in said if text) or None
    except UserError:
        return None  # a field may be half typed, and the answer says what is wrong


@callback(
    Input(_CANCEL, "n_clicks"),
    Input(_APPLY, "n_clicks"),
    Input(_CONFIRM, "n_clicks"),
    Input(_AMOUNT, "n_submit"),
    State(_PURPOSE, "data"),
    State(_AMOUNT, "value"),
    State(_UNIT, "value"),
    *change_form.STATES,
    prevent_initial_call=True,
    on_error=_in_the_dialog,
    running=[(Output(id, "disabled"), True, False) for id in (_APPLY, _CONFIRM)],
)
def answer(*arguments: Any) -> None:
    asked, amount, unit, *form = arguments[4:]
    if asked and ctx.triggered_id != _CANCEL:
        run, purpose = open_run(asked["run"]), asked["purpose"]
        changes, formulas = change_form.changes_from(change_form.typed_in(*form), _settings(run))
        whole = whole_of(run)
        if purpose == ids.ADD_TIME:
            systems.add_time(whole, _seconds(amount or "0", unit) or 0)
        elif purpose == ids.RESUME:
            _go_on(whole, _seconds(amount, unit), changes, formulas, run.id)
        else:
            systems.change(whole, changes, formulas, run.id)
            if ctx.triggered_id == _CONFIRM:
                _go_on(whole)
        _look_again()
    set_props(_DIALOG, {"opened": False})
    set_props(_FIELDS, {"children": None})


def _seconds(amount: str | None, unit: str) -> float | None:
    number = number_from(amount, "The time")
    if number is not None and not number > 0:
        raise UserError("The time must be more than 0.")
    return number and number * _UNITS[unit]


def _go_on(whole: Run | System, *how: Any) -> None:
    if systems.resume(whole, *how):
        set_props(shell_ids.LAUNCH, {"data": whole.id})


def _look_again() -> None:
    set_props(ids.STEERED, {"data": time.time()})
