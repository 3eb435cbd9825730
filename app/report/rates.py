"""What the report says of a system of differential equations."""

from dataclasses import replace
from typing import Any

from srcore.dynamics.notation import notation_of
from srcore.dynamics.scenario import Scenario
from srcore.dynamics.simulation import CARE
from srcore.exports.motion import as_text
from srcore.expressions.printing import short_number
from srcore.problem.rows import some_rows
from srcore.store.system import System
from srcore.workbench.simulating import simulator_of

from ..figures.formula import rate_html
from ..figures.simulation import simulation_figure
from ..figures.theme import LIGHT
from ..views import wording
from ..views.model import in_a_line
from ..views.scales import digits

_POINTS = 1000


def rates_part(system: System, choice: str | None, with_rows: bool) -> dict[str, Any]:
    simulator, symbols, summary = simulator_of(system), system.members[0].symbols(), system.summary()
    record, names, solution = simulator.record, simulator.names, simulator.solution(choice)
    notation = notation_of(record, symbols, solution.trees)
    simulation = simulator.simulate(solution, Scenario(), CARE)
    flow = simulator.flow(solution, Scenario(), simulation.time[-1])
    rows = record.observations.rows(simulator.study.series[solution.series])
    rows = rows.rows(some_rows(len(rows.time), _POINTS))
    verdict = solution.verdict
    reasons, warnings = (tuple(map(symbols.in_words, each)) for each in (verdict.reasons, verdict.warnings))
    held = ", ".join(f"{name} = {short_number(value)}" for name, value in flow.driving.items())
    return {
        "summary": summary,
        "title": system.outline.title,
        "guesses": wording.count(summary.state.guesses),
        "formulas": [
            rate_html(tree, notation.names, left, digits(run, tree))
            for run, left, tree in zip(system.members, notation.left_sides, solution.trees, strict=True)
        ],
        "legend": notation.legend,
        "verdict": replace(verdict, reasons=reasons, warnings=warnings),
        "series": record.labels[solution.series],
        "figures": [
            simulation_figure(
                simulation, at, rows if with_rows else None, (names.time, symbol.title), LIGHT, record.dates
            )
            for at, symbol in enumerate(symbols.inputs[: len(names.measured)])
        ],
        "full_text": as_text(simulator.motion(choice)).rstrip(),
        "states": notation.names[: len(names.states)],
        "held": held,
        "fixed_points": [
            (point.kind, *map(short_number, point.states), short_number(point.period) if point.period else "")
            for point in flow.fixed_points
        ],
        "fronts": [
            (left, list(zip(member.front, in_a_line(run, member.front), strict=True)))
            for run, member, left in zip(system.members, summary.members, notation.left_sides, strict=True)
        ],
        "error": wording.error,
        "notes": system.outline.notes,
        "settings": wording.settings(summary.about.settings),
    }
