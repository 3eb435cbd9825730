"""The one record of a search's settings. The form, the command line and stored runs derive from it."""

import math
import os
import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from srcore.errors import UserError
from srcore.formulas.operators import OPERATORS, operator_named

DEFAULT_SECONDS = 60.0
LARGEST_SIZE = 100
MOST_SEED_FORMULAS = 20
_LINE = r"(?:`[^`]*`|[^\n])+"
"""A column's name in backticks may hold a line break."""


class Loss(StrEnum):
    SQUARED = "squared"
    ABSOLUTE = "absolute"
    RELATIVE = "relative"


class Complexity(StrEnum):
    NODES = "nodes"
    EXPRESSIONAL = "expressional"
    CHARACTERS = "characters"
    VARIABLES = "variables"
    NONLINEARITY = "nonlinearity"
    COSTS = "costs"


class Initialisation(StrEnum):
    RAMPED = "ramped"
    FULL = "full"
    GROW = "grow"


def setting(
    default: Any, label: str, help: str, *, within: tuple[float, float] | None = None, advanced: bool = True
) -> Any:
    return field(
        default=default, metadata={"label": label, "help": help, "within": within, "advanced": advanced}
    )


@dataclass(frozen=True)
class Settings:
    seconds: float | None = setting(
        None,
        "Seconds",
        f"How long to search, start-up aside. {DEFAULT_SECONDS:.0f} unless a number of guesses is given.",
        within=(0.01, 1e8),
        advanced=False,
    )
    operators: tuple[str, ...] = setting(
        tuple(operator.name for operator in OPERATORS if operator.default),
        "Operators",
        "What formulas are built from. Scaling and adding terms is always allowed; "
        "exp with log also allows fitted exponents, as in x**0.8.",
        advanced=False,
    )
    seed_formulas: tuple[str, ...] = setting(
        (),
        "Start from formulas",
        "Your own first guesses, one a line, such as a*exp(-b*x). Names that are not inputs are fitted.",
    )
    log_target: bool = setting(
        False,
        "Search on the logarithm",
        "Fit the logarithm of a target that spans decades. Formulas still give the target's own units.",
    )
    loss: Loss = setting(
        Loss.SQUARED,
        "Error",
        "squared: root mean squared error. absolute: mean absolute error, which outliers sway less. "
        "relative: mean absolute error as a share of the observed value.",
    )
    complexity: Complexity = setting(
        Complexity.NODES,
        "Complexity",
        "nodes: operators, inputs and constants. expressional: the sum of subtree sizes. characters: "
        "printed length. variables: distinct inputs. nonlinearity: its order. costs: your own.",
    )
    costs: tuple[tuple[str, int], ...] = setting(
        (),
        "Costs",
        "Your own whole-number costs, such as sin=4,constant=2,variable=1. Anything else costs 1.",
    )
    max_size: int = setting(
        40, "Largest size", "The most nodes that a formula may have.", within=(1, LARGEST_SIZE)
    )
    max_height: int = setting(
        16, "Largest height", "The most levels that a formula's tree may have.", within=(1, LARGEST_SIZE)
    )
    max_nesting: int = setting(
        1,
        "Nesting",
        "How deep functions of one kind may nest. 1 allows no sine in a sine and no exp in an exp.",
        within=(1, 10),
    )
    fit_constants: bool = setting(
        True, "Fit constants", "Fit every constant in a guess. When off, only its scale and offset are."
    )
    initialisation: Initialisation = setting(
        Initialisation.RAMPED,
        "First guesses",
        "The shape of random formulas. full: bushy. grow: ragged. ramped: half of each.",
    )
    tournament: int = setting(
        8,
        "Tournament",
        "How many formulas compete to be varied. More is greedier; fewer keeps more variety.",
        within=(1, 100),
    )
    guesses: int | None = setting(None, "Guesses", "Stop after this many guesses.", within=(1, 1e15))
    workers: int | None = setting(None, "Workers", "Cores to search on. All by default.", within=(1, 256))
    seed: int | None = setting(
        None,
        "Seed",
        "The same seed, workers and guesses give the same front. Random by default.",
        within=(0, 2**53),
    )
    disk_budget: float = setting(
        1000.0,
        "Disk budget (MB)",
        "Beyond this, the oldest single guesses fold into counts. Models are never dropped.",
        within=(20, 1e9),
    )

    def __post_init__(self) -> None:
        for entry in fields(self):
            value, within = getattr(self, entry.name), entry.metadata["within"]
            if (
                within
                and value is not None
                and not (math.isfinite(value) and within[0] <= value <= within[1])
            ):
                raise UserError(
                    f"{entry.metadata['label']} must be from {within[0]:,.16g} to {within[1]:,.16g}, "
                    f"not {value}."
                )
        lines = (line for each in self.seed_formulas for line in re.findall(_LINE, each))
        object.__setattr__(self, "seed_formulas", tuple(dict.fromkeys(filter(None, map(str.strip, lines)))))
        if len(self.seed_formulas) > MOST_SEED_FORMULAS:
            raise UserError(f"A search can start from up to {MOST_SEED_FORMULAS} formulas.")
        if not self.operators:
            raise UserError("Choose at least one operator.")
        chosen = {operator_named(name) for name in self.operators}
        object.__setattr__(self, "operators", tuple(each.name for each in OPERATORS if each in chosen))
        object.__setattr__(self, "costs", tuple(_checked_cost(name, cost) for name, cost in self.costs))
        if self.costs and self.complexity == Complexity.NODES:
            object.__setattr__(self, "complexity", Complexity.COSTS)
        if self.costs and self.complexity != Complexity.COSTS:
            raise UserError(f"Costs cannot be combined with the complexity '{self.complexity}'.")
        if self.log_target and self.loss == Loss.RELATIVE:
            raise UserError("The error of a logarithm is already relative. Choose squared or absolute error.")

    def resolved(self) -> "Settings":
        """These settings with the time, workers and seed that a run will use."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return replace(
            self,
            seconds=DEFAULT_SECONDS if self.seconds is None and self.guesses is None else self.seconds,
            workers=self.workers or min(cores or 1, 256),
            seed=secrets.randbelow(1_000_000) if self.seed is None else self.seed,
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Settings":
        choices = {
            entry.name: type(entry.default) for entry in fields(cls) if isinstance(entry.default, StrEnum)
        }
        values = dict(stored)
        for name in choices.keys() & values.keys():
            values[name] = choices[name](values[name])
        return cls(**values)


def parse_costs(text: str) -> tuple[tuple[str, int], ...]:
    """Costs as a user types them: `sin=4, constant=2`."""
    pairs = [part.partition("=") for part in text.split(",") if part.strip()]
    for name, _, cost in pairs:
        if not cost.strip().isdecimal():
            raise UserError(f"The cost of {name.strip()!r} must be a whole number, as in sin=4.")
    return tuple((name.strip(), int(cost)) for name, _, cost in pairs)


def _checked_cost(name: str, cost: int) -> tuple[str, int]:
    if not 0 <= cost <= 40:
        raise UserError(f"The cost of {name!r} must be from 0 to 40, not {cost}.")
    return name if name in ("constant", "variable") else operator_named(name).name, cost
