"""The ensemble that the page's choices give, worked out once for all its panels."""

from dataclasses import dataclass
from typing import Any

from dash import Input, State
from srcore.library.models import Library, Pooled

from srcore.analysis.factors import Factor, factors_of, factors_used
from srcore.errors import UserError
from srcore.formulas.tree import columns_used
from srcore.runs.ensembles import ensemble_of, members_from
from srcore.store.ensembles import Ensemble

from ..run.subject import remembered
from . import ids, reading

SIZE = "ensemble-size"
_CHOICES = ((ids.POOL, "data"), (ids.REGION, "data"), (SIZE, "value"))


@dataclass(frozen=True)
class Gathered:
    library: Library
    members: list[Pooled]
    ensemble: Ensemble
    factors: list[Factor]
    """Those that a member uses, the commonest first."""

    @property
    def output_name(self) -> str:
        target, classes = self.library.dataset.target, self.library.encoding.classes
        return f"P({target} = {classes.positive})" if classes else target


def choices(kind: type[Input] | type[State] = Input) -> list[Any]:
    """A callback's argument for `gathered`."""
    return [kind(*each) for each in _CHOICES]


def gathered(chosen: list[Any]) -> Gathered:
    pool, region, size = chosen
    if pool is None:
        raise UserError("Choose some runs to make an ensemble of their models.")
    library, models = reading.narrowed(pool, region)

    # What is remembered must not hold the library, which would then never be freed.
    def gather() -> tuple[list[Pooled], Ensemble, list[Factor]]:
        members = members_from(library, models, int(size))
        ensemble = ensemble_of(library, members)
        factors = factors_used(ensemble.tree, factors_of(library.dataset, library.encoding.features))
        return (
            members,
            ensemble,
            sorted(factors, key=lambda each: (-users_of(each, members), -each.relevance)),
        )

    key = "ensemble", tuple(model.id for model in models), size
    return Gathered(library, *remembered(library.dataset, key, gather))


def users_of(factor: Factor, members: list[Pooled]) -> int:
    return sum(not set(factor.columns).isdisjoint(columns_used(each.tree)) for each in members)


def control_key(factor: Factor) -> str:
    """A control keeps its value for as long as it stands for the same input, whichever runs are pooled."""
    return repr((factor.name, factor.low, factor.high, factor.levels)).encode().hex()
