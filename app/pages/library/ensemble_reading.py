"""The ensemble that the page's choices give, worked out once for all its panels."""

from typing import Any

from dash import Input, State

from srcore.analysis.factors import Factor
from srcore.errors import UserError
from srcore.library.models import Library
from srcore.runs.ensembles import Gathering, gather

from ..run.subject import remembered
from . import ids, reading

SIZE = "ensemble-size"
_CHOICES = ((ids.POOL, "data"), (ids.REGION, "data"), (SIZE, "value"))


def choices(kind: type[Input] | type[State] = Input) -> list[Any]:
    """A callback's argument for `gathered`."""
    return [kind(*each) for each in _CHOICES]


def gathered(chosen: list[Any]) -> tuple[Library, Gathering]:
    pool, region, size = chosen
    if pool is None:
        raise UserError("Choose some runs to make an ensemble of their models.")
    library, models = reading.narrowed(pool, region)
    key = "ensemble", tuple(model.id for model in models), size
    return library, remembered(library.dataset, key, lambda: gather(library, models, int(size)))


def output_name(library: Library) -> str:
    target, classes = library.dataset.target, library.encoding.classes
    return f"P({target} = {classes.positive})" if classes else target


def control_key(factor: Factor) -> str:
    """A control keeps its value for as long as it stands for the same input, whichever runs are pooled."""
    return repr((factor.name, factor.low, factor.high, factor.levels)).encode().hex()
