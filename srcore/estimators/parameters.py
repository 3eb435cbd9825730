"""From an estimator's parameters to the one record of settings."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field, fields
from enum import StrEnum
from numbers import Integral, Real
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.utils import check_random_state

from srcore.errors import UserError
from srcore.problem.fields import listed_names
from srcore.problem.settings import OwnLossSettings, Settings

FIELDS = {entry.name: entry for entry in fields(Settings)}
RENAMED = {"workers": "n_jobs", "seed": "random_state"}
"""The settings for which scikit-learn has names of its own."""


@contextmanager
def as_value_errors() -> Iterator[None]:
    """scikit-learn's tools, and those who use them, expect a mistake to be a `ValueError`."""
    try:
        yield
    except UserError as problem:
        raise ValueError(str(problem)) from None


def settings_from(parameters: Mapping[str, Any], fixed: Mapping[str, Any], seed: int) -> Settings:
    """A parameter that has a setting's name sets it, and the parameter `settings` holds any others."""
    more = parameters["settings"] or {}
    if not isinstance(more, Mapping):
        raise UserError(f"settings must be a dict, such as {{'max_nesting': 2}}, not {more!r}.")
    free = [name for name in FIELDS if RENAMED.get(name, name) not in parameters and name not in fixed]
    for name in more:
        if RENAMED.get(name, name) in parameters:
            raise UserError(f"Give {RENAMED.get(name, name)} as a parameter of its own, not in settings.")
        if name not in free:
            raise UserError(f"settings cannot hold {name!r}. Choose from: {', '.join(free)}.")
    values = {name: value for name, value in {**parameters, **more}.items() if name in FIELDS}
    function = values.pop("loss") if callable(values.get("loss")) else None
    values = {**fixed, **values, "workers": _workers(parameters["n_jobs"]), "seed": seed}
    values = {name: _typed(FIELDS[name], value) for name, value in values.items() if value is not None}
    return (OwnLossSettings(**values, function=function) if function else Settings(**values)).resolved()


def parameters_from(settings: Settings, names: list[str]) -> dict[str, Any]:
    """Parameters, among those named, under which an estimator searches as a stored run did."""
    values = {
        name: str(value) if isinstance(value, StrEnum) else value
        for name, value in settings.to_json().items()
        if value != FIELDS[name].default and name not in ("workers", "scheduler")
    }
    values["random_state"] = values.pop("seed")
    own = {name: values.pop(name) for name in names if name in values}
    return own | {"settings": values or None}


def seed_from(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(1_000_000))


def check_takes_weights(settings: OwnLossSettings) -> None:
    try:
        inspect.signature(settings.function).bind(None, None, sample_weight=None)
    except TypeError:
        raise UserError("To use these weights, your loss must take an argument sample_weight.") from None


def _workers(n_jobs: Any) -> int:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise UserError(f"n_jobs must be a number of cores, or -1 for all, not {n_jobs!r}.")
    return 1 if n_jobs is None else int(n_jobs) if int(n_jobs) > 0 else effective_n_jobs(n_jobs)


def _typed(entry: Field[Any], value: Any) -> Any:
    """Grids hand over NumPy's numbers, and people write 1e6 guesses."""
    name, default = RENAMED.get(entry.name, entry.name), entry.default
    if isinstance(default, StrEnum):
        if value not in list(type(default)):
            raise UserError(f"{name} must be one of {', '.join(type(default))}, not {value!r}.")
        return type(default)(value)
    if isinstance(default, bool):
        if not isinstance(value, bool | np.bool_):
            raise UserError(f"{name} must be True or False, not {value!r}.")
        return bool(value)
    if entry.metadata["within"]:
        whole = entry.type in (int, int | None)
        if not isinstance(value, Real) or (whole and not float(value).is_integer()):
            raise UserError(f"{name} must be a {'whole ' * whole}number, not {value!r}.")
        return int(float(value)) if whole else float(value)
    if isinstance(value, Mapping):
        pairs = value.items()
        return (
            tuple(f"{key}={_as_typed(each)}" for key, each in pairs)
            if entry.metadata["repeated"]
            else tuple(pairs)
        )
    if entry.metadata["typed_as"] == "LOW..HIGH":
        return _as_typed(value)
    if isinstance(default, tuple) and isinstance(value, str):
        return (value,) if entry.metadata["repeated"] else listed_names(value)
    return tuple(value) if isinstance(default, tuple) else value


def _as_typed(value: Any) -> str:
    """A pair is a range, with None for an open end."""
    is_range = isinstance(value, tuple | list)
    return "..".join("" if end is None else str(end) for end in value) if is_range else str(value)
