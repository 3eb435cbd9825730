"""The one record of a search's settings. The form, the command line and stored runs derive from it."""

import math
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from srcore.cores import usable_cores
from srcore.errors import UserError
from srcore.expressions.operators import OPERATORS, operator_named
from srcore.expressions.tree import UNBOUNDED
from srcore.problem.dataset import Dataset
from srcore.problem.fields import lines_of, names_in, setting
from srcore.problem.form_settings import FormSettings
from srcore.problem.left_out import RowSettings
from srcore.problem.losses import Loss
from srcore.problem.objective import Objective, ObjectiveSettings
from srcore.problem.rules import Claim, Rule, rules_of
from srcore.problem.shape_settings import ShapeSettings
from srcore.units.columns import ColumnUnits, column_units, stated

DEFAULT_SECONDS = 60.0
LARGEST_SIZE = 100
MOST_SEED_FORMULAS = 20


class Strategy(StrEnum):
    PARETO = "pareto"
    RANDOM = "random"
    HILL_CLIMB = "hill-climb"
    CLASSIC = "classic"
    BOOSTING = "boosting"


class Variety(StrEnum):
    NONE = "none"
    AGE = "age"
    CROWDING = "crowding"


class Complexity(StrEnum):
    PRICE = "price"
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


@dataclass(frozen=True, kw_only=True)
class SearchSpace:
    """Which formulas may be tried, how complex each counts, and how they are shown."""

    operators: tuple[str, ...] = setting(
        tuple(operator.name for operator in OPERATORS if operator.default),
        "Operators",
        "What formulas are built from. Scaling and adding terms is always allowed; "
        "exp with log also allows fitted exponents, as in x**0.8.",
        advanced=False,
    )
    complexity: Complexity = setting(
        Complexity.PRICE,
        "Complexity",
        "price: what a reader must take in, whatever the units; waves, corners and steps cost more. "
        "nodes: operators, inputs and constants. expressional: the sum of subtree sizes. characters: "
        "printed length. variables: distinct inputs. nonlinearity: its order. costs: your own.",
    )
    costs: tuple[tuple[str, int], ...] = setting(
        (),
        "Costs",
        "Your own whole-number costs, such as sin=4,constant=2,variable=1. Anything else costs 1.",
    )
    max_size: int = setting(
        LARGEST_SIZE, "Largest size", "The most nodes that a formula may have.", within=(1, LARGEST_SIZE)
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
    symbol: tuple[str, ...] = setting(
        (),
        "Symbols",
        "A short name to show for a column, such as Age (day)=t. Long headers get one by default.",
        typed_as="COLUMN=NAME",
        repeated=True,
    )
    unit: tuple[str, ...] = setting(
        (),
        "Units",
        "A column's unit, such as rho=kg/m^3, or 1 for none. Formulas whose units agree are then found "
        "sooner, and preferred. A column without one may have any.",
        typed_as="COLUMN=UNIT",
        repeated=True,
    )


@dataclass(frozen=True, kw_only=True)
class EngineSettings:
    """How the search goes about it."""

    seed_formulas: tuple[str, ...] = setting(
        (),
        "Start from formulas",
        "Your own first guesses, one a line, such as a*exp(-b*x). Names that are not inputs are fitted.",
        repeated=True,
    )
    for_target: tuple[str, ...] = setting(
        (),
        "For one target",
        "With several targets, a shape, form or loss for one of them, such as flow:increasing=head.",
        typed_as="TARGET:SETTING=VALUE",
        repeated=True,
    )
    fit_constants: bool = setting(
        True, "Fit constants", "Fit every constant in a guess. When off, only its scale and offset are."
    )
    strategy: Strategy = setting(
        Strategy.PARETO,
        "Strategy",
        "pareto: breeds the whole trade-off. boosting: sums many small formulas. To race against: "
        "random guessing, a hill-climb from one formula, and classic genetic programming.",
    )
    variety: Variety = setting(
        Variety.NONE,
        "Keep variety by",
        "A third objective. age: favours young lines of descent. crowding: favours unusual predictions.",
        only=Strategy.PARETO,
    )
    parsimony: float = setting(
        0.001,
        "Parsimony",
        "What each unit of complexity adds to a formula's error, as a share of a constant's error.",
        within=(0, 1),
        only=Strategy.CLASSIC,
    )
    learning_rate: float = setting(
        0.7,
        "Learning rate",
        "The share of each term's best step that is taken. Less is more careful, and needs more terms.",
        within=(0.001, 1),
        only=Strategy.BOOSTING,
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
    workers: int | None = setting(None, "Workers", "Cores to search on. All by default.", within=(1, 256))
    scheduler: str | None = setting(
        None, "Dask scheduler", "Search on a cluster that you trust, such as tcp://10.0.0.5:8786."
    )
    seed: int | None = setting(
        None,
        "Seed",
        "The same seed, workers and guesses give the same front. Random by default.",
        within=(0, 2**53),
    )


@dataclass(frozen=True, kw_only=True)
class Budget:
    """When to stop and what to keep, but nothing of how to search."""

    seconds: float | None = setting(
        None,
        "Seconds",
        f"How long to search, start-up aside. {DEFAULT_SECONDS:.0f} unless a number of guesses is given.",
        within=(0.01, 1e8),
        advanced=False,
    )
    guesses: int | None = setting(None, "Guesses", "Stop after this many guesses.", within=(1, 1e15))
    target_error: float | None = setting(
        None, "Target error", "Stop once a model's training error is this low.", within=(0, 1e300)
    )
    stall: float | None = setting(
        None, "Stall (s)", "Stop once the front has not improved for this many seconds.", within=(0.01, 1e8)
    )
    disk_budget: float = setting(
        1000.0,
        "Disk budget (MB)",
        "Beyond this, the oldest single guesses fold into counts. Models are never dropped.",
        within=(20, 1e9),
    )


@dataclass(frozen=True, kw_only=True)
class Settings(
    FormSettings, EngineSettings, RowSettings, ShapeSettings, SearchSpace, ObjectiveSettings, Budget
):
    def __post_init__(self) -> None:
        for entry in fields(Settings):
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
            if isinstance(entry.default, tuple):
                object.__setattr__(
                    self, entry.name, (lines_of if entry.metadata["repeated"] else tuple)(value)
                )
        object.__setattr__(self, "loss", Loss(self.loss))
        self._check_form()
        if len(self.seed_formulas) > MOST_SEED_FORMULAS:
            raise UserError(f"A search can start from up to {MOST_SEED_FORMULAS} formulas.")
        if not self.operators:
            raise UserError("Choose at least one operator.")
        chosen = {operator_named(name) for name in self.operators}
        object.__setattr__(self, "operators", tuple(each.name for each in OPERATORS if each in chosen))
        object.__setattr__(self, "costs", tuple(_checked_cost(name, cost) for name, cost in self.costs))
        if self.costs and self.complexity in (Complexity.PRICE, Complexity.NODES):
            object.__setattr__(self, "complexity", Complexity.COSTS)
        if self.costs and self.complexity != Complexity.COSTS:
            raise UserError(f"Costs cannot be combined with the complexity '{self.complexity}'.")
        if self.log_target and self.loss in (Loss.RELATIVE, Loss.PROPORTIONAL):
            raise UserError("The error of a logarithm is already relative. Choose squared or absolute error.")
        if self.log_target and self.classifies:
            raise UserError("Classes have no logarithm. Search on the target itself.")
        if stated(self.unit) and (self.classifies or self.strategy == Strategy.BOOSTING):
            kind = "A search for classes" if self.classifies else "Boosting"
            raise UserError(f"{kind} takes no units. Leave them out (--unit).")
        if self.seed_formulas and self.strategy == Strategy.RANDOM:
            raise UserError(
                "Random guessing starts from nothing. Choose another strategy, or give no formulas."
            )
        if self.strategy == Strategy.BOOSTING and self.complexity in (
            Complexity.VARIABLES,
            Complexity.NONLINEARITY,
        ):
            raise UserError(
                f"Boosting needs a complexity that grows with each term, which '{self.complexity}' does not. "
                "Choose price or nodes."
            )
        if self.rules and self.strategy == Strategy.BOOSTING:
            raise UserError(f"Boosting cannot hold its sum to the rule '{self.rules[0].words}'. Use pareto.")
        for rule in self.rules if self.classifies else ():
            if rule.claim.order == 2 or rule.claim == Claim.ODD or rule.limits != UNBOUNDED:
                raise UserError(
                    f"The rule '{rule.words}' is for a number. A class's probability can be told to rise, "
                    "to fall, or to be even or symmetric."
                )

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return rules_of(self)

    def _check_form(self) -> None:
        for name in ("form", "per"):
            if (text := getattr(self, name)) is not None and not isinstance(text, str):
                raise UserError(f"{name} must be a text, not {text!r}.")
        _ = self.limits, self.confinements
        option = "--form" if self.form is not None else "--per" if self.per is not None else None
        obstacles = {
            f"the strategy '{self.strategy}'": self.strategy not in (Strategy.PARETO, Strategy.RANDOM),
            "classes": self.classifies,
            "--variety crowding": self.variety == Variety.CROWDING,
            "--no-fit-constants": not self.fit_constants,
            f"the error '{self.loss}'": self.per is not None and self.loss.measure is not None,
        }
        for obstacle in (name for name, stands in obstacles.items() if stands and option):
            raise UserError(f"{option} cannot be combined with {obstacle}.")
        if self.strategy == Strategy.BOOSTING and (self.require or self.only_in):
            raise UserError("Boosting takes neither --require nor --only-in.")

    @cached_property
    def objective(self) -> Objective:
        return Objective(**{name: getattr(self, name) for name in names_in(ObjectiveSettings)})

    @property
    def admitted_operators(self) -> set[str]:
        """Scaling and adding terms is always allowed."""
        return {"add", "mul", *self.operators}

    @property
    def fits_exponents(self) -> bool:
        """Whether a formula may hold a power such as x**0.8."""
        return "pow" in self.operators or {"exp", "log"} <= set(self.operators)

    def units_of(self, dataset: Dataset) -> ColumnUnits | None:
        """None if no units are given."""
        return column_units(dataset.inputs, dataset.target, self.unit)

    def resolved(self) -> "Settings":
        """These settings with the time, workers and seed that a run will use."""
        return replace(
            self,
            seconds=DEFAULT_SECONDS if self.seconds is None and self.guesses is None else self.seconds,
            workers=self.workers or (None if self.scheduler else min(usable_cores(), 256)),
            seed=secrets.randbelow(1_000_000) if self.seed is None else self.seed,
        )

    def to_json(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(Settings)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Settings":
        choices = {
            entry.name: type(entry.default) for entry in fields(cls) if isinstance(entry.default, StrEnum)
        }
        values = dict(stored)
        for name in choices.keys() & values.keys():
            values[name] = choices[name](values[name])
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class OwnLossSettings(Settings):
    """Formulas are fitted under `loss` and judged by a Python function. Such a search cannot be stored."""

    function: Callable[..., float]
    weighted: bool = False

    @cached_property
    def objective(self) -> Objective:
        return Objective(**{name: getattr(self, name) for name in names_in(Objective)})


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
