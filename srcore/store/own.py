"""The user's own models and pins. They lie beside the search's results, and never change those."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from srcore.search.rounds import Model
from srcore.store import models
from srcore.store.shelf import Shelf


@dataclass(frozen=True)
class OwnModel(Model):
    """A model that the user typed or edited."""

    parent: str | None
    change: str
    """What was done to the parent, such as "Refitted"."""
    fixed: tuple[int, ...]
    """The places among `nodes(tree)` of constants that a refit leaves alone."""
    all_rows: bool
    """It has seen the validation rows, so its training error is on all rows and it has no other."""


class Pin(NamedTuple):
    model: Model
    note: str


def fixed_in(model: Model) -> tuple[int, ...]:
    return model.fixed if isinstance(model, OwnModel) else ()


def has_seen_all_rows(model: Model) -> bool:
    return isinstance(model, OwnModel) and model.all_rows


def add(shelf: Shelf, model: OwnModel) -> OwnModel:
    """Gives the model its id. One that is listed already is returned instead."""
    with shelf.transact():
        for other in listed(shelf):
            if (other.tree, other.fixed, other.all_rows) == (model.tree, model.fixed, model.all_rows):
                return other
        index = shelf.get_json("own", {"made": 0, "listed": []})
        model = replace(model, id=f"u{index['made'] + 1}")
        more = {name: getattr(model, name) for name in ("parent", "change", "fixed", "all_rows")}
        shelf.set_json(f"own/{model.id}", models.to_json(model) | more)
        shelf.set_json("own", {"made": index["made"] + 1, "listed": [*index["listed"], model.id]})
    return model


def unlist(shelf: Shelf, id: str) -> None:
    """The model stays stored, since links, pins and other models may name it."""
    with shelf.transact():
        if index := shelf.get_json("own"):
            shelf.set_json("own", index | {"listed": [each for each in index["listed"] if each != id]})


def find(shelf: Shelf, id: str) -> OwnModel | None:
    if (stored := shelf.get_json(f"own/{id}")) is None:
        return None
    more = {name: stored[name] for name in ("parent", "change", "all_rows")}
    return OwnModel(**vars(models.from_json(stored)), **more, fixed=tuple(stored["fixed"]))


def listed(shelf: Shelf, made_ever: bool = False) -> list[OwnModel]:
    index = shelf.get_json("own", {"made": 0, "listed": []})
    ids = [f"u{number + 1}" for number in range(index["made"])] if made_ever else index["listed"]
    return [model for id in ids if (model := find(shelf, id))]


def pinned(shelf: Shelf) -> list[str]:
    return shelf.get_json("pins", [])


def set_pinned(shelf: Shelf, id: str, wanted: bool) -> None:
    with shelf.transact():
        ids = pinned(shelf)
        if wanted != (id in ids):
            shelf.set_json("pins", [*ids, id] if wanted else [each for each in ids if each != id])
