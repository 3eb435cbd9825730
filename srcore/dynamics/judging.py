"""The verdict on a system, which speaks of its simulation and never of the smoothed rates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from srcore.dynamics.record import Misses, Record
from srcore.dynamics.simulation import Simulation
from srcore.expressions.printing import short_number, short_text
from srcore.expressions.tree import Tree
from srcore.tables.phrases import listed
from srcore.verdict.record import Verdict

FOLLOWS = 0.8
"""The share of the variation that a simulation must explain, unless what it leaves is noise."""
_ABOVE_NOISE = 0.3
CYCLE = 6.0
"""In the times that the states take to change by their spread: about one cycle of an oscillation."""
_WORSE = 3.0


@dataclass(frozen=True)
class Findings:
    training: Misses
    validation: Misses | None
    is_disturbed: bool
    is_noise: bool
    """Whether the simulation misses by no more than the measurements scatter."""
    horizon: Callable[[], tuple[float, float]]
    """Slow, and only asked of a simulation that loses the rows."""
    accounts_for_held_out: Callable[[], bool]
    """Step by step, for a cycle or more. Slow, and only asked of a forecast that loses those rows."""
    failure: Simulation | None
    beyond: Simulation
    rival: Sequence[Tree | None]
    """The formulas in which another system differs, if the rows support it about as well."""


def judge(record: Record, found: Findings) -> Verdict:
    trusted, reasons = _reasons(record, found)
    return Verdict(trusted, tuple(reasons), tuple(_warnings(record, found, trusted)))


def _reasons(record: Record, found: Findings) -> tuple[bool, list[str]]:
    training, validation = found.training, found.validation
    if found.failure:
        ending = f"Its simulation {found.failure.trouble} at {record.moment(found.failure.reached)}"
        return False, [f"{ending}, before the data end."]
    explains = f"explains {_percent(training.explained)} of the variation"
    if training.explained < (_ABOVE_NOISE if found.is_noise else FOLLOWS):
        horizon, change = found.horizon()
        keeps = f"From a point on the way, it keeps to them for about {record.duration(horizon)}."
        if found.is_disturbed or found.is_noise or horizon < CYCLE * change:
            lacks = "A term, a state or a driver may be missing, or chance may drive the series."
            return False, [f"Its simulation does not follow the data: it {explains}.", keeps, lacks]
        chaos = "Then the least error has grown, as it does in chaos, so no simulation follows them all."
        return True, ["Step by step, the equations account for the data down to the noise.", keeps, chaos]
    reasons = [f"Its simulation follows the data (it {explains}), and misses {_errors(record, training)}."]
    reasons += ["That is no more than the noise."] * found.is_noise
    if validation is None:
        return True, reasons
    if max(validation.errors) == float("inf"):
        return False, ["Its simulation breaks down on the held-out rows.", *reasons]
    held_out = f"On the held-out rows it misses {_errors(record, validation)}."
    if 1 - validation.explained > max(1 - FOLLOWS, _WORSE * (1 - training.explained)):
        if found.accounts_for_held_out():
            steps = "Step by step, the equations account for the held-out rows down to the noise."
            chaos = "But the least error grows, as in chaos, so a forecast of them misses"
            return True, [*reasons, steps, f"{chaos} {_errors(record, validation)}."]
        return False, ["Its simulation follows the rows that it was fitted to, but not the others.", held_out]
    return True, [*reasons, held_out]


def _warnings(record: Record, found: Findings, trusted: bool) -> Iterator[str]:
    if found.beyond.trouble and not found.failure:
        yield f"Beyond the data, it {found.beyond.trouble} at {record.moment(found.beyond.reached)}."
    if not trusted:
        return
    if found.is_disturbed and not found.is_noise:
        yield "The data stray from the equations by more than noise, so these leave something out."
    names = record.names
    if others := [
        f"{short_text(other, names.inputs, 3)} as the rate of {state}"
        for state, other in zip(names.states[len(names.velocities) :], found.rival, strict=False)
        if other is not None
    ]:
        yield (
            f"The data fit about as well with {listed(others)}. "
            "From other starts the two may part: measure a series from there."
        )


def _errors(record: Record, misses: Misses) -> str:
    pairs = zip(record.names.measured, misses.errors, strict=True)
    return listed((f"{name} by {short_number(error, 2)}" for name, error in pairs), 12) + " (RMSE)"


def _percent(share: float) -> str:
    return "over 99.9%" if share > 0.999 else f"{share:.1%}" if share > 0.99 else f"{share:.0%}"
