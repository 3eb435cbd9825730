"""Every model that reached the front, and when. Models are never dropped."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from srcore.expressions.origins import Origin
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.problem.dataset import Dataset
from srcore.problem.fields import names_in
from srcore.problem.model import Model, Scores
from srcore.problem.scoring import Scorer
from srcore.problem.settings import Settings
from srcore.store.shelf import Shelf
from srcore.store.state import State

_PAGE = 128


class Arrival(NamedTuple):
    """A model's arrival on the front."""

    id: str
    time: float
    complexity: int
    train_error: float
    size: int
    origin: int


def add(shelf: Shelf, models: Sequence[Model], start: float, end: float) -> None:
    if not models:
        return
    before = count(shelf)
    number = before // _PAGE
    arrivals = shelf.get_json(f"arrivals/{number}", [])
    for model in models:
        stored = to_json(model) | {"time": start + float(model.progress) * (end - start)}
        shelf.set_json(f"model/{model.id}", stored)
        arrivals.append([stored[name] for name in Arrival._fields])
    for page, first in enumerate(range(0, len(arrivals), _PAGE), number):
        shelf.set_json(f"arrivals/{page}", arrivals[first : first + _PAGE])
    shelf.set_json("arrivals", before + len(models))


def find(shelf: Shelf, id: str) -> Model | None:
    stored = shelf.get(f"model/{id}")
    return None if stored is None else _parsed(stored)


@lru_cache(512)
def _parsed(stored: bytes) -> Model:
    """Pages ask for the whole front several times a second."""
    return from_json(json.loads(stored))


def count(shelf: Shelf) -> int:
    """Their ids run from m1 up to this number."""
    return shelf.get_json("arrivals", 0)


def as_scored_now(shelf: Shelf, model: Model, dataset: Callable[[], Dataset], settings: Settings) -> Model:
    """A model stays stored as it was scored, and is read under the current loss and complexity."""
    first = State.read(shelf).scored_from
    if not first or (model.id.startswith("m") and int(model.id[1:]) >= first):
        return model
    return Scorer(dataset(), settings).rescored(model)


def to_json(model: Model) -> dict[str, Any]:
    held_out = model.validation_error
    return {
        "id": model.id,
        "tokens": to_tokens(model.tree),
        "size": int(model.size),
        "complexity": int(model.complexity),
        "train_error": float(model.train_error),
        "validation_error": None if held_out is None else float(held_out),
        "origin": int(model.origin),
        "progress": float(model.progress),
    }


def from_json(stored: dict[str, Any]) -> Model:
    scores = Scores(*(stored[name] for name in names_in(Scores)))
    return Model(
        stored["id"], from_tokens(stored["tokens"]), scores, Origin(stored["origin"]), stored["progress"]
    )
