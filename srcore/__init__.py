"""Symbolic regression by ParetoGP: everything but the screens.

The estimators load on first use, since scikit-learn takes a second to import and most commands never need it.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "ParetoGPRegressor": "regressor",
    "ParetoGPClassifier": "classifier",
    "ParetoGPTransformer": "transformer",
    "ParetoGPDynamics": "dynamics",
    "BoostedGPRegressor": "boosted",
    "BoostedGPClassifier": "boosted",
    "load_run": "loading",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"srcore.estimators.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
