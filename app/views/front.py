"""The front, as a list and as a plot, and narrowed to the models that behave as the user wishes."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from srcore.problem.front import front_of
from srcore.problem.model import Model
from srcore.selection.pick_names import pick_labels
from srcore.store.own import OwnModel, has_seen_all_rows
from srcore.store.rates import FITTED
from srcore.store.run import Run, Summary
from srcore.store.spots import Spot
from srcore.store.stream import Span
from srcore.workbench.choosing import Direction, near_misses, traits

from ..figures.errors import ErrorScale
from ..figures.front import ROWS, Extras, front_figure
from ..figures.theme import Figure, Theme
from . import wording
from .model import in_a_line
from .scales import error_scale

_MOST_DECADES_ABOVE = 1


class Role(StrEnum):
    """What an input does in a formula. The value reads before its name."""

    USED = "uses"
    UNUSED = "without"
    RISES = "rises with"
    FALLS = "falls with"


@dataclass(frozen=True)
class Wishes:
    safe: bool = False
    roles: Mapping[int, Role] = field(default_factory=dict)
    """By the input's position."""

    def __bool__(self) -> bool:
        return self.safe or bool(self.roles)

    def unmet(self, run: Run, model: Model) -> str:
        """The first that a model does not meet, in a few words. Empty if it meets all."""
        found = traits(run, model.tree)
        for column, role in self.roles.items():
            name, direction = run.symbols().names[column], found.directions.get(column)
            if (column in found.inputs) == (role == Role.UNUSED):
                return f"{'uses' if role == Role.UNUSED else 'lacks'} {name}"
            if role == Role.RISES and direction != Direction.RISES:
                return f"does not always rise with {name}"
            if role == Role.FALLS and direction != Direction.FALLS:
                return f"does not always fall with {name}"
        return "not safe beyond the data" * (self.safe and not found.safe)


@dataclass(frozen=True)
class Offer:
    """The models to choose from."""

    front: Sequence[Model]
    own: Sequence[Model] = ()
    stand_ins: Sequence[Model] = ()
    """Near misses, which come forward where models of the front are barred."""
    barred: Mapping[str, str] = field(default_factory=dict)
    """Why, by id. These are greyed."""
    tested: Mapping[str, float] = field(default_factory=dict)
    """Errors on another file, by id."""
    broken: Collection[str] = ()
    """The ids of those that break a new mark. These are greyed too, and stay in the list."""

    @property
    def models(self) -> list[Model]:
        return sorted([*self.front, *self.stand_ins, *self.own], key=lambda model: model.complexity)

    def narrowed(self, run: Run, wishes: Wishes) -> "Offer":
        if not wishes:
            return self
        barred = {each.id: why for each in (*self.front, *self.own) if (why := wishes.unmet(run, each))}
        kept = [each for each in self.front if each.id not in barred]
        # Only one that nothing kept dominates could come forward, and behaviour takes time to work out.
        hopeful = [each for each in near_misses(run) if each in front_of([*kept, each])]
        best = front_of([*kept, *(each for each in hopeful if not wishes.unmet(run, each))])
        return replace(self, barred=barred, stand_ins=[each for each in best if each not in kept])


@dataclass(frozen=True)
class Row:
    id: str
    complexity: int
    formula: str
    labels: list[str]
    errors: list[str]
    barred: str


def error_headings(run: Run, offer: Offer) -> list[str]:
    return ["Training", *["Validation"] * bool(run.about.validation_rows), *["Test"] * bool(offer.tested)]


def rows_of(run: Run, summary: Summary, offer: Offer) -> list[Row]:
    """A barred model is listed only if it has a label, such as that of a pick."""
    picks, pinned, rows = pick_labels(summary.state.picks), run.pinned(), []
    for model, formula in zip(offer.models, in_a_line(run, offer.models), strict=True):
        labels = [
            *filter(None, picks.get(model.id, "").split(", ")),
            *[_whose(model)] * (model in offer.own and model.id not in picks),
            *["near miss"] * (model in offer.stand_ins),
            *["pinned"] * (model.id in pinned),
        ]
        if labels or model.id not in offer.barred:
            errors = wording.errors(model, bool(summary.about.validation_rows))
            errors += [wording.error(offer.tested.get(model.id))] * bool(offer.tested)
            barred = offer.barred.get(model.id, "breaks a mark" * (model.id in offer.broken))
            rows.append(Row(model.id, model.complexity, formula, labels, errors, barred))
    return rows


def _whose(model: Model) -> str:
    if isinstance(model, OwnModel) and model.change == FITTED:
        return "recommended earlier"
    return "yours, on all rows" if has_seen_all_rows(model) else "yours"


def front_picture(
    run: Run,
    summary: Summary,
    offer: Offer,
    theme: Theme,
    zoom: Span | None = None,
    spots: Sequence[Spot] = (),
    width: float = 420,
) -> Figure | None:
    """None before the first guess."""
    if not (scale := error_scale(run, summary, zoom, for_front=True)):
        return None
    others = [each.train_error for each in offer.own] + list(offer.tested.values())
    if (others := list(filter(math.isfinite, others))) and not zoom:
        scale = _with_room_for(others, scale)
    cloud, labels = run.stream.over_complexity(scale.span, rows=ROWS), pick_labels(summary.state.picks)
    extras = Extras(offer.own, offer.stand_ins, {*offer.barred, *offer.broken}, offer.tested, spots)
    return front_figure(
        offer.front, labels, cloud, scale, run.about.settings.complexity, theme, extras, width
    )


def _with_room_for(errors: Sequence[float], scale: ErrorScale) -> ErrorScale:
    """One far above the front would squash it, and is drawn at the top edge instead."""
    logs = [math.log10(max(error, scale.floor)) for error in errors]
    low, high = scale.span
    least, most = min(logs), min(max(logs), high + _MOST_DECADES_ABOVE)
    growth = max(low - least, 0) + max(most - high, 0)
    room = 0.06 * (high - low + growth)
    return replace(scale, span=(min(low - 0.2 * growth, least - room), max(high, most + room)))
