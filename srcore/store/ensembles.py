"""An ensemble as it is stored, and the copies that a run keeps as `e1`, `e2` and so on."""

import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from srcore.expressions.origins import Origin
from srcore.expressions.outputs import median, members_of
from srcore.expressions.tokens import from_tokens, to_tokens
from srcore.expressions.tree import size
from srcore.problem.model import Model, Scores
from srcore.store.shelf import Shelf
from srcore.tables.encoding import Encoding


class Source(NamedTuple):
    run: str
    model: str


@dataclass(frozen=True)
class Ensemble(Model):
    """Its tree is the median of its members. Its inputs and errors are its library's, not one run's."""

    sources: tuple[Source, ...]
    """One for each member."""
    error_name: str
    inputs: tuple[str, ...]
    encoding: Encoding
    ranges: dict[int, tuple[float, float]]
    """Of the inputs that it uses, over the training rows."""


def is_id(text: str) -> bool:
    return re.fullmatch("e[0-9]{1,9}", text) is not None


def alike(one: Ensemble, other: Ensemble) -> bool:
    """The same members of the same runs, scored on the same rows."""
    return (one.tree, one.sources, one.train_error) == (other.tree, other.sources, other.train_error)


def add(shelf: Shelf, ensemble: Ensemble) -> Ensemble:
    """Gives the ensemble its id. One that was saved before is returned instead."""
    with shelf.transact():
        for other in listed(shelf):
            if alike(other, ensemble):
                return other
        ensemble = replace(ensemble, id=f"e{_made(shelf) + 1}")
        shelf.set_json(f"ensemble/{ensemble.id}", to_json(ensemble))
    return ensemble


def remove(shelf: Shelf, id: str) -> None:
    """Its id is not given again."""
    with shelf.transact():
        shelf.set_json("ensembles", _made(shelf))
        shelf.delete(f"ensemble/{id}")


def listed(shelf: Shelf) -> list[Ensemble]:
    """The oldest first."""
    return [found for number in _numbers(shelf) if (found := find(shelf, f"e{number}"))]


def _numbers(shelf: Shelf) -> list[int]:
    return sorted(int(key.removeprefix("ensemble/e")) for key in shelf.all_keys("ensemble/"))


def _made(shelf: Shelf) -> int:
    return max([int(shelf.get_json("ensembles", 0)), *_numbers(shelf)])


def find(shelf: Shelf, id: str) -> Ensemble | None:
    stored = shelf.get_json(f"ensemble/{id}")
    return None if stored is None else from_json(id, stored)


def from_json(id: str, stored: dict[str, Any]) -> Ensemble:
    # The run may have come from elsewhere, and exports write the error's name into code.
    if len(stored["members"]) < 2 or not re.fullmatch(r"[\w −]+", stored["error_name"]):
        raise ValueError(f"{id} is not an ensemble")
    tree = median([from_tokens(member["tokens"]) for member in stored["members"]])
    return Ensemble(
        id,
        tree,
        Scores(size(tree), stored["complexity"], stored["train_error"], stored["validation_error"]),
        Origin.TYPED,
        0.0,
        tuple(Source(member["run"], member["model"]) for member in stored["members"]),
        stored["error_name"],
        tuple(stored["inputs"]),
        Encoding.from_json(stored["encoding"]),
        {position: (low, high) for position, low, high in stored["ranges"]},
    )


def to_json(ensemble: Ensemble) -> dict[str, Any]:
    members = zip(ensemble.sources, members_of(ensemble.tree), strict=True)
    plain = ("complexity", "train_error", "validation_error", "error_name", "inputs")
    return {
        "members": [source._asdict() | {"tokens": to_tokens(tree)} for source, tree in members],
        **{name: getattr(ensemble, name) for name in plain},
        "encoding": ensemble.encoding.to_json(),
        "ranges": [[position, *ends] for position, ends in ensemble.ranges.items()],
    }
