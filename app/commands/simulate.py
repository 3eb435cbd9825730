"""`paretoscope simulate`."""

import argparse

from srcore.errors import UserError
from srcore.problem.fields import listed_names
from srcore.store.catalog import open_any

from .output import destination, note


def main(options: argparse.Namespace) -> None:
    # --help loads every command, and need not wait for SciPy.
    from srcore.dynamics.scenario import Scenario
    from srcore.dynamics.simulation import PATIENCE
    from srcore.workbench.simulating import simulator_of

    whole = open_any(options.run)
    simulator = simulator_of(whole)
    until, begin = (
        None if text is None else simulator.record.time_from(text) for text in (options.until, options.begin)
    )
    start = dict(_setting(part) for text in options.start for part in listed_names(text))
    start = {simulator.column_named(name): value for name, value in start.items()}
    scenario, solution = (
        Scenario(start, until, begin, options.step, options.series),
        simulator.solution(options.model),
    )
    simulation = simulator.simulate(solution, scenario, PATIENCE)
    for line in simulator.notes(solution, scenario, simulation):
        note(line)
    with destination(options.output, options.force) as file:
        file.write(simulator.csv(simulation).encode())
    if simulation.trouble:
        moment = simulator.record.moment(simulation.reached)
        raise UserError(f"The simulation {simulation.trouble} at {moment}, so its rows end there.")


def _setting(text: str) -> tuple[str, float]:
    name, equals, value = text.rpartition("=")
    try:
        return name.strip(), float(value if equals else "")
    except ValueError:
        raise UserError(f"--start takes names and numbers, as in x=1,y=2.5, not {text[:60]!r}.") from None
