"""The panels of differential equations: all of them together, the verdict on them, and their simulation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite
from typing import Any
from urllib.parse import urlencode

from srcore.dynamics.observations import Observations
from srcore.dynamics.scenario import Scenario
from srcore.dynamics.simulation import Simulation
from srcore.errors import UserError
from srcore.expressions.printing import short_number

from ...figures.portrait import MARKS, portrait_figure
from ...figures.simulation import in_reach, simulation_figure, stacked
from ...figures.theme import Figure
from ...views import wording
from ...views.model import Formula
from ...views.motion import Motion, motion_of
from .screen import Screen

TAB = "Simulation"
_UNTIL = "sim.until"
_TOO_MANY_STEPS = "The equations are stiff, or the time is long. 'paretoscope simulate' has more patience."


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    text: str
    usual: str
    """What holds while it is blank."""


def selected(screen: Screen) -> Motion:
    screen.follow("selection")
    assert screen.parent
    return motion_of(screen.parent)


def together(screen: Screen) -> dict[str, Any]:
    """What the formula's panel has in place of one model's own."""
    motion, symbols = selected(screen), screen.run.symbols()
    equations, used = motion.equations(symbols), motion.symbols_used(symbols)
    is_recommended = screen.parent and screen.parent.is_recommended
    why = "As fitted to the smoothed rates" if motion.problem else "Fitted on the trajectory"
    legend = [each for each in used if each.unit or each.label != each.name]
    # Each state numbers its own models.
    ids = (f"{state.name} ({id})" for state, id in zip(used, motion.choice.split(","), strict=False))
    return {
        "title": f"Equations of {', '.join(ids)}" if equations[1:] else f"Equation {motion.choice}",
        "label": "recommended" if is_recommended else "",
        "why": why + (f", with time in {dates.unit}" if (dates := motion.record.dates) else ""),
        "formula": Formula("", "; ".join(each.spoken for each in equations), legend, "", "", ""),
        "equations": equations,
        "symbols": used,
    }


def views(_: Screen) -> dict[str, Callable[[Screen], str]]:
    return {TAB: _simulation}


def verdict(screen: Screen) -> str:
    motion, model, error = selected(screen), screen.judged.model, screen.summary.about.settings.objective.name
    scores = {
        f"{error} of the marked equation alone, on the smoothed rate": wording.error(model.train_error),
        "complexity": str(model.complexity),
    }
    return screen.render("motion/verdict", verdict=motion.verdict(screen.run.symbols()), scores=scores)


def _simulation(screen: Screen) -> str:
    """A field that cannot be read is passed over, so the plots stay while the user types."""
    motion = selected(screen)
    if motion.problem:
        raise UserError("There is nothing to simulate. Choose another model, or press Recommended.")
    record, symbols = motion.record, screen.run.symbols()
    labels = _series(motion)
    series = int(screen.choice("sim.series", motion.solution.series))
    fields = _fields(screen, motion, series)
    scenario, problems = _scenario(motion, series, fields)
    played, titles = motion.simulate(scenario, series), motion.titles(symbols)
    rows, notes = (
        motion.rows(series, played.time[-1]),
        list(motion.simulator.notes(motion.solution, scenario, played)),
    )
    if motion.is_cut_short(series) and played.time[-1] < rows.time[-1]:
        notes.append(f"The data go on to {record.moment(rows.time[-1])}: type a later end to see more.")
    over_time = stacked(
        [
            simulation_figure(played, at, rows, (record.names.time, title), screen.theme, record.dates)
            for at, title in enumerate(titles[: len(motion.trees)])
        ]
    )
    over_time["layout"]["uirevision"] = f"{series} {scenario.until}"
    start = {f"start.{name}": value for name, value in scenario.start.items()}
    query = {"model": motion.choice, "series": scenario.series, "until": scenario.until} | start
    return screen.render(
        "motion/simulation",
        fields=list(fields.values()),
        labels=labels,
        series=str(series),
        warnings=[*problems, *_trouble(motion, played, rows)],
        notes=list(map(symbols.in_words, notes)),
        over_time=over_time,
        count=len(motion.trees),
        held_out=rows.held_out[rows.time <= played.time[-1]].any(),
        query=urlencode(query),
        plane=_plane(screen, motion, scenario, series, played),
    )


@dataclass(frozen=True)
class Plane:
    figure: Figure
    states: dict[str, str]
    axes: list[str]
    fixed_points: list[tuple[str, str, str]]
    """A mark, a kind and a place."""
    held: list[str]


def _plane(screen: Screen, motion: Motion, scenario: Scenario, series: int, played: Simulation) -> Plane:
    record, symbols = motion.record, screen.run.symbols()
    notation, titles = motion.notation(symbols), motion.titles(symbols)
    states = {str(at): name for at, name in enumerate(notation.names[: len(titles)])}
    axes = [screen.one_of("sim.across", states)]
    if others := [each for each in states if each not in axes]:
        axes.append(screen.one_of("sim.up", others))
    flow = motion.flow(scenario, series, played, list(map(int, axes)))
    along = titles[int(axes[0])], titles[int(axes[1])] if others else notation.left_sides[0]
    figure = portrait_figure(
        flow.portrait, flow.fixed_points, played, motion.rows(series, played.time[-1]), along, screen.theme
    )
    figure["layout"]["uirevision"] = " ".join(axes)
    fixed_points = [
        (
            MARKS[each.stability][1],
            each.kind,
            ", ".join(
                f"{name} = {short_number(at, 3)}"
                for name, at in zip(states.values(), each.states, strict=True)
            )
            + (f"; period {record.duration(each.period)}" if each.period else ""),
        )
        for each in flow.fixed_points
    ]
    held = [
        f"{notation.names[at]} = {short_number(flow.driving[record.names.inputs[at]])}"
        for at in motion.drivers
    ]
    return Plane(
        figure, states, axes, fixed_points, held + ["the other states at their medians"] * bool(others[1:])
    )


def _series(motion: Motion) -> dict[str, str]:
    rows, parts = motion.record.observations, motion.simulator.study.series
    return {
        str(at): label + " (held out)" * bool(rows.held_out[part.start])
        for at, (label, part) in enumerate(zip(motion.record.labels, parts, strict=True))
    }


def _fields(screen: Screen, motion: Motion, series: int) -> dict[str, Field]:
    """By column: the start of each state, a value for each driver, and the end."""
    record, shown = motion.record, motion.notation(screen.run.symbols()).names
    names, end = record.names, motion.usual_end(series)

    def field(name: str, label: str, usual: str) -> Field:
        return Field(name, label, screen.choice(name), usual)

    fields = {
        names.inputs[at]: field(f"sim.{at}", f"Start {shown[at]}", short_number(value))
        for at, value in enumerate(motion.fitted_start(series))
    }
    fields |= {
        names.inputs[at]: field(f"sim.{at}", f"Hold {shown[at]} at", "as in data") for at in motion.drivers
    }
    fields.pop(names.time, None)
    return fields | {names.time: field(_UNTIL, "Until", record.date(end) if record.dates else f"{end:.12g}")}


def _scenario(motion: Motion, series: int, fields: dict[str, Field]) -> tuple[Scenario, list[str]]:
    """And what is wrong with the fields."""
    start, until, problems = {}, None, []
    for column, field in fields.items():
        if not (text := field.text.strip().replace("−", "-")):
            continue
        try:
            if field.name == _UNTIL:
                until = motion.scenario(series, {}, motion.record.time_from(text)).until
            else:
                start[column] = _number(text, field.label)
        except UserError as error:
            problems.append(str(error))
    return motion.scenario(series, start, until), problems


def _number(text: str, label: str) -> float:
    with suppress(ValueError):
        if isfinite(value := float(text)):
            return value
    raise UserError(f"{label} needs a number such as 2.5, not {text[:40]!r}.")


def _trouble(motion: Motion, played: Simulation, rows: Observations) -> Iterator[str]:
    if played.trouble:
        ending = (
            f"This simulation {played.trouble} at {motion.record.moment(played.reached)}, and ends there."
        )
        yield ending + f" {_TOO_MANY_STEPS}" * ("steps" in played.trouble)
        return
    for name, values, seen in zip(motion.record.names.measured, played.states, rows.values, strict=False):
        if (in_reach(values, seen) != values).any():
            yield f"{name} runs off the plot, as far as {short_number(max(values, key=abs), 2)}."
