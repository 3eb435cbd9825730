"""Simulate the differential equations of a run that was searched with --rates.

Prints CSV: the time and each state. The start, times and drivers are by default those of the data.
"""

import argparse

from srcore.errors import UserError
from srcore.problem.fields import listed_names
from srcore.store.catalog import open_any

from .output import add_output_options, destination, note


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="the run's id, such as brisk-otter")
    add(
        "--start",
        metavar="A=1,B=2",
        action="append",
        default=[],
        help="the states at the first time; a driver that is named here stays at its value",
    )
    add("--until", metavar="T", help="the last time, or a date (default: the end of the data)")
    add("--from", dest="begin", metavar="T", help="the first time (default: that of the data)")
    add("--step", metavar="T", type=float, help="the time between two rows of the output")
    add("--series", metavar="LABEL", help="the series to take the rest from (default: the first)")
    add(
        "--model",
        metavar="ID,ID",
        help="a pick, or a model for each state; they are refitted on the trajectory",
    )
    add_output_options(parser)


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
