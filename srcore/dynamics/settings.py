"""The settings of the search for one rate, from those given for the whole system."""

from dataclasses import replace

from srcore.dynamics.record import Record
from srcore.errors import UserError
from srcore.problem.losses import Loss
from srcore.problem.own_settings import own_settings
from srcore.problem.settings import Settings, Strategy
from srcore.units.columns import line_for, stated


def for_rate(settings: Settings, record: Record, column: int, rate: str) -> Settings:
    """`rate` is what the search for that measured column calls its target."""
    names = record.names
    settings = own_settings(settings, names.measured[column], names.measured)
    obstacles = {
        "boosting": settings.strategy == Strategy.BOOSTING,
        "--per, since all series share one law (--series)": settings.per is not None,
        "classes": settings.classifies,
        "--log-target, since a rate may be negative": settings.log_target,
        "--without-rows. Leave rows out by a range of the time (--leave-out)": settings.without_rows,
    }
    for obstacle in (name for name, stands in obstacles.items() if stands):
        raise UserError(f"Differential equations (--rates) cannot be combined with {obstacle}.")
    units = stated(settings.unit)
    if units and record.dates:
        units[names.time] = record.dates.unit.removesuffix("s")
    if time := units.get(names.time):
        for name, velocity in zip(names.measured, names.velocities, strict=False):
            if name in units:
                units.setdefault(velocity, _per(units[name], time, 1))
        if own := units.get(names.measured[column]):
            units.setdefault(rate, _per(own, time, names.order))
    # The weights hold the noise already, and what a smoothed rate leaves is no noise to choose a model by.
    loss = Loss.SQUARED if settings.loss == Loss.AUTO else settings.loss
    return replace(settings, loss=loss, unit=tuple(line_for(*each) for each in units.items()))


def _per(unit: str, time: str, order: int) -> str:
    above, below = (text if text.isalnum() else f"({text})" for text in (unit, time))
    return f"{above}/{below}" + "^2" * (order == 2)
