"""The fields that turn one search into several: replicates, and strategies to race against."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, clientside_callback, html
from dash.development.base_component import Component

from srcore.problem.settings import Strategy

from . import ids
from .fields import HELP_BELOW, number_field, number_from

PROPS = {ids.REPLICATES: "value", ids.RIVALS: "value"}
STATES = {"replicates": State(ids.REPLICATES, "value"), "rivals": State(ids.RIVALS, "value")}


def layout(typed: Mapping[str, Any]) -> Component:
    replicates = number_field(
        ids.REPLICATES,
        "Replicates",
        None,
        placeholder="1",
        description="One run is an anecdote. Several show what turns up every time.",
    )
    chips = [dmc.Chip(str(strategy), value=str(strategy), size="xs") for strategy in Strategy]
    group = dmc.ChipGroup(chips, id=ids.RIVALS, value=[], multiple=True)
    rivals = dmc.InputWrapper(
        dmc.Group(group, gap=5, className="operators"),
        label="Race against",
        description="Other strategies, with as many replicates each. Runs take turns, on the same rows.",
        **HELP_BELOW,
    )
    return html.Details(
        [html.Summary("Replicates and races"), replicates, rivals],
        id="race-fields",
        className="race-fields",
        open=any(map(typed.get, PROPS)),
    )


def race_from(typed: Mapping[str, Any]) -> tuple[int, list[Strategy]]:
    replicates = number_from(typed["replicates"], "Replicates", whole=True)
    return 1 if replicates is None else int(replicates), list(map(Strategy, typed["rivals"]))


clientside_callback(
    ClientsideFunction("races", "startLabel"),
    Output(ids.START, "children"),
    Input(ids.REPLICATES, "value"),
    Input(ids.RIVALS, "value"),
    Input(ids.setting("strategy"), "value"),
)
