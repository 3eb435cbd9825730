"""What other settings do to a run's front: the models that they set aside, and those that they bring back."""

from dataclasses import dataclass

from srcore.problem.fields import names_in
from srcore.problem.model import Model
from srcore.problem.objective import ObjectiveSettings
from srcore.problem.settings import SearchSpace, Settings, Strategy
from srcore.problem.shape_settings import ShapeSettings
from srcore.search.checkpoint import Checkpoint
from srcore.search.rescoring import admission, carried_over, scores_alike
from srcore.store import models
from srcore.store.run import Run
from srcore.store.state import State
from srcore.tables.phrases import counted

_RESCORED_CELLS = 20_000_000
"""Models that the front had dropped compete again, the latest first, as far as this many predictions go."""
_MOST_RESCORED = 3000
_SHAPE = (*names_in(SearchSpace), *names_in(ShapeSettings))
SHAPING = (*_SHAPE, "without_rows", *names_in(ObjectiveSettings))
"""The settings that can change which models are on the front."""


@dataclass(frozen=True)
class Renewal:
    before: tuple[Model, ...]
    after: tuple[Model, ...]
    """Scored under the new settings, and with new ids."""
    set_aside: tuple[Model, ...]
    """Of `before`: those that the limits or the rules bar, or that others now beat."""
    brought_back: tuple[Model, ...]
    """Of `after`: those that an earlier change had set aside."""
    recommended: str | None
    """An id in `before`."""

    def sentences(self) -> list[str]:
        said = []
        if self.brought_back:
            said.append(f"This brings back {counted(len(self.brought_back), 'model')} set aside before.")
        if self.set_aside:
            among = ", including the recommended one" * any(m.id == self.recommended for m in self.set_aside)
            said.append(
                f"{'It' if said else 'This'} sets aside {len(self.set_aside):,} of the front's "
                f"{counted(len(self.before), 'model')}{among}. Undoing the change brings them back."
            )
        return said


def renewal(run: Run, after: Settings) -> Renewal | None:
    """None if the front stays as it is. Every front that a change has ended competes again, however old."""
    with run.snapshot():
        before, state = run.about.settings, State.read(run.results)
        is_rescored = not scores_alike(before, after)
        is_reshaped = any(getattr(before, name) != getattr(after, name) for name in _SHAPE)
        if before.strategy == Strategy.BOOSTING or not (is_rescored or is_reshaped):
            return None
        front, made = tuple(map(run.model, state.front)), models.count(run.results)
        count = min(_RESCORED_CELLS // len(run.dataset.y), _MOST_RESCORED)
        latest = [f"m{number}" for number in range(max(made - count, 0) + 1, made + 1)]
        ended, others = (
            [model for id in ids if (model := models.find(run.results, id))]
            for ids in (run.ended_fronts(), latest)
        )
    dataset = run.dataset_under(after)
    is_allowed = admission(dataset, after)
    barred = {model.tree for model in front if not is_allowed(model.tree)}
    if not (is_rescored or barred or ended):
        return None
    up_to_date = {id for id in latest if int(id[1:]) >= state.scored_from and not is_rescored}
    renewed = carried_over(
        Checkpoint(front, models=made), dataset, after, [*ended, *others], up_to_date
    ).front
    old, new, earlier = ({model.tree for model in each} for each in (front, renewed, ended))
    brought_back = tuple(model for model in renewed if model.tree in earlier and model.tree not in old)
    if not (is_rescored or barred or brought_back):
        return None
    # A model that only gives way to a better one under the same scores is not lost by the change.
    set_aside = tuple(
        model for model in front if model.tree not in new and (is_rescored or model.tree in barred)
    )
    return Renewal(front, renewed, set_aside, brought_back, state.recommended)
