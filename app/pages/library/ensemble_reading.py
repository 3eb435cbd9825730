"""The ensemble that the page's choices give, worked out once for all its panels."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from dash import Input, State

from srcore.diagnostics.factors import Factor
from srcore.errors import UserError
from srcore.library.ensembles import Gathering, gather, reopened
from srcore.library.models import Library
from srcore.store.saved_ensembles import open_ensemble

from ...views.subject import remembered
from . import ids, reading

SIZE, REOPENED = "ensemble-size", "ensemble-reopened"
_CHOICES = ((ids.POOL, "data"), (ids.REGION, "data"), (SIZE, "value"), (REOPENED, "data"))
"""A saved ensemble's page has only the last."""


def choices(kind: type[Input] | type[State] = Input) -> list[Any]:
    """A callback's argument for `gathered`."""
    return [kind(*each, allow_optional=True) for each in _CHOICES]


def gathered(chosen: list[Any]) -> tuple[Library, Gathering]:
    pool, region, size, saved_id = chosen
    if saved_id:
        return _reopened(open_ensemble(saved_id).folder)
    if pool is None:
        raise UserError("Choose some runs to make an ensemble of their models.")
    library, models = reading.narrowed(pool, region)
    key = "ensemble", tuple(model.id for model in models), size
    return library, remembered(library.dataset, key, lambda: gather(library, models, int(size)))


@lru_cache(maxsize=2)
def _reopened(folder: Path) -> tuple[Library, Gathering]:
    return reopened(open_ensemble(folder.name))


def has_rows(chosen: list[Any]) -> bool:
    return not chosen[-1] or open_ensemble(chosen[-1]).about.train_rows > 0


def output_name(library: Library) -> str:
    target, classes = library.dataset.target, library.encoding.classes
    return f"P({target} = {classes.positive})" if classes else target


def control_key(factor: Factor) -> str:
    """A control keeps its value for as long as it stands for the same input, whichever runs are pooled."""
    return repr((factor.name, factor.low, factor.high, factor.levels)).encode().hex()
