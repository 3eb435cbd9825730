"""Symbolic regression by ParetoGP: everything but the screens.

The estimators load on first use, since scikit-learn takes a second to import and most commands never need it.
"""

import gc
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
    # Modules are many objects and no garbage, and the collector would go through them again and again.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return getattr(import_module(f"srcore.estimators.{_MODULES[name]}"), name)
    finally:
        if was_collecting:
            gc.enable()


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
