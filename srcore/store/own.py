"""The user's own models and pins. They lie beside the search's results, and never change those."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from srcore.expressions.literals import is_simple
from srcore.expressions.tree import Constant, Literal, Parameter, Tree, constants_of, rebuilt
from srcore.problem.model import Model
from srcore.store import models
from srcore.store.shelf import Shelf


@dataclass(frozen=True)
class OwnModel(Model):
    """A model that the user typed or edited."""

    parent: str | None
    change: str
    """What was done to the parent, such as "Refitted"."""
    all_rows: bool
    """It has seen the validation rows, so its training error is on all rows and it has no other."""


class Pin(NamedTuple):
    model: Model
    note: str


def has_seen_all_rows(model: Model) -> bool:
    return isinstance(model, OwnModel) and model.all_rows


def add(shelf: Shelf, model: OwnModel) -> OwnModel:
    """Gives the model its id. One that is listed already is returned instead."""
    with shelf.transact():
        for other in listed(shelf):
            if (other.tree, other.all_rows) == (model.tree, model.all_rows):
                return other
        index = shelf.get_json("own", {"made": 0, "listed": []})
        model = replace(model, id=f"u{index['made'] + 1}")
        _write(shelf, model)
        shelf.set_json("own", {"made": index["made"] + 1, "listed": [*index["listed"], model.id]})
    return model


def add_passing(shelf: Shelf, model: OwnModel) -> OwnModel:
    """One that a search puts forward for the moment. It can be opened by its id, and is not listed."""
    with shelf.transact():
        model = replace(model, id=f"s{len(shelf.all_keys('own/s')) + 1}")
        _write(shelf, model)
    return model


def _write(shelf: Shelf, model: OwnModel) -> None:
    more = {name: getattr(model, name) for name in ("parent", "change", "all_rows")}
    shelf.set_json(f"own/{model.id}", models.to_json(model) | more)


def unlist(shelf: Shelf, id: str) -> None:
    """The model stays stored, since links, pins and other models may name it."""
    with shelf.transact():
        if index := shelf.get_json("own"):
            shelf.set_json("own", index | {"listed": [each for each in index["listed"] if each != id]})


def find(shelf: Shelf, id: str) -> OwnModel | None:
    if (stored := shelf.get_json(f"own/{id}")) is None:
        return None
    more = {name: stored[name] for name in ("parent", "change", "all_rows")}
    model = OwnModel(**vars(models.from_json(stored)), **more)
    return replace(model, tree=_with_kinds(model.tree, stored["fixed"])) if "fixed" in stored else model


def _with_kinds(tree: Tree, fixed: list[int]) -> Tree:
    """Formats 1 and 2 list the places of literals. A fitted value that stands twice is one parameter."""
    free = [each.value for place, each in constants_of(tree).items() if place not in fixed]

    def with_kind(place: int, node: Tree) -> Tree:
        if not isinstance(node, Constant):
            return node
        if place in fixed:
            return Literal(node.value)
        is_tied = free.count(node.value) > 1 and not is_simple(node.value)
        return Parameter(node.value, f"k{free.index(node.value) + 1}" * is_tied)

    return rebuilt(tree, with_kind)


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
