"""The picks by name, as the store, the commands, the pages and the estimators know them."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Self

from srcore.problem.dataset import Dataset
from srcore.problem.model import Model
from srcore.problem.settings import Settings
from srcore.selection import picks


class Pick(StrEnum):
    """Each has its name, what the pages call it, and its help."""

    ELBOW = "elbow", "elbow", "The bend of the front, where more complexity starts to gain little"
    RECOMMENDED = "recommended", "recommended", "The formula to read and defend"
    ACCURATE = "accurate", "most accurate", "The formula to predict with, however long"

    label: str
    help: str

    def __new__(cls, name: str, label: str = "", help: str = "") -> Self:
        pick = str.__new__(cls, name)
        pick._value_, pick.label, pick.help = name, label, help
        return pick


PICKS = tuple(pick.value for pick in Pick)


def picked(front: Sequence[Model], dataset: Dataset, settings: Settings) -> dict[str, str]:
    """The id of each pick."""
    if not front:
        return {}
    return ids_of(front, picks.choose(front, dataset, settings), settings.objective.floor(dataset))


def ids_of(front: Sequence[Model], choice: picks.Choice, floor: float) -> dict[str, str]:
    models = {Pick.ELBOW.value: picks.elbow(front, floor), **choice._asdict()}
    return {name: model.id for name, model in models.items()}


def picked_as(ids: Mapping[str, str | None], id: str) -> str:
    """Such as "elbow, recommended"."""
    return ", ".join(name for name in PICKS if ids.get(name) == id)


def pick_labels(ids: Mapping[str, str | None]) -> dict[str, str]:
    """By id, what the pages call each model that is a pick."""
    return {id: ", ".join(pick.label for pick in Pick if ids.get(pick) == id) for id in ids.values() if id}


def accurate_by_scores(front: Sequence[Model], recommended: str) -> str:
    """For a front that was kept without this pick: the least error on the validation rows, if it has any."""
    checked = [model for model in front if model.finite_errors["validation_error"] is not None]
    best = min(checked, key=lambda model: (model.validation_error, model.id != recommended), default=None)
    return best.id if best else recommended
