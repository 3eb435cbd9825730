"""What a fitted estimator keeps of one search. It needs neither the data nor the kernels to predict."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from srcore.errors import UserError
from srcore.estimators.migration import migrated
from srcore.problem.dataset import Dataset
from srcore.problem.fields import names_in
from srcore.problem.model import Model
from srcore.problem.settings import Budget, OwnLossSettings, Settings
from srcore.runs.verdicts import verdict_on
from srcore.search.checkpoint import Checkpoint
from srcore.selection.pick_names import PICKS, picked_as
from srcore.store.catalog import open_run
from srcore.tables.phrases import named
from srcore.verdict.record import Verdict

LIMITS = (*names_in(Budget), "workers")
"""The settings that may change while a search goes on as it was."""
FORMER_MODELS = 200
"""How many of the latest models are kept, beside the front."""


@dataclass(frozen=True, eq=False)
class Outcome:
    checkpoint: Checkpoint
    models: dict[str, Model]
    """By id: the front, and some that it has dropped."""
    picks: dict[str, str]
    """The id of each pick."""
    error_name: str
    fingerprint: str | None
    run_id: str | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    """By id, on the picks. They are made while the rows are at hand."""

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(migrated(pickled))

    @property
    def front(self) -> tuple[Model, ...]:
        return self.checkpoint.front

    def picked_as(self, model: Model) -> str:
        return picked_as(self.picks, model.id)

    def chosen(self, choice: str) -> Model:
        """A pick or an id. A stored run also has the models that were clicked or edited in the dashboard."""
        id = self.picks.get(choice, choice)
        if id not in self.models:
            if self.run_id is None:
                raise UserError(
                    f"There is no model {choice!r}. Choose among {named(PICKS)}, or an id from front_."
                )
            self.models[id] = open_run(self.run_id).model(id)
        return self.models[id]

    def verdict(self, model: Model) -> Verdict:
        if model.id not in self.verdicts:
            if self.run_id is None:
                raise UserError(
                    f"There is no verdict on {model.id}. A fit keeps those on its picks. "
                    "For any other model, fit with a run_name, which stores the rows."
                )
            run = open_run(self.run_id)
            self.verdicts[model.id] = verdict_on(run, run.summary(), model)
        return self.verdicts[model.id]


def fingerprint(dataset: Dataset, settings: Settings) -> str | None:
    """Equal where errors and complexities mean the same. A user's function may have changed unseen."""
    if isinstance(settings, OwnLossSettings):
        return None
    lasting = {name: value for name, value in settings.to_json().items() if name not in (*LIMITS, "symbol")}
    digest = hashlib.sha256(repr((dataset.inputs, lasting)).encode())
    for array in (dataset.x, dataset.y, dataset.weights, dataset.held_out):
        digest.update(array.data)
    return digest.hexdigest()
