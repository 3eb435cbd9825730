"""Estimators that were pickled by 0.3.1 or before. A pickle names each class by its module at the time."""

import sys
from dataclasses import replace
from typing import Any

from srcore.expressions import operators, origins, tree
from srcore.expressions.tokens import by_its_digits
from srcore.problem.fields import names_in
from srcore.problem.model import Model, Scores
from srcore.search.checkpoint import Checkpoint
from srcore.selection.pick_names import accurate_by_scores

Past = Checkpoint
sys.modules |= {
    "srcore.formulas.operators": operators,
    "srcore.formulas.origins": origins,
    "srcore.formulas.tree": tree,
    "srcore.search.past": sys.modules[__name__],
}


def migrated(outcome: dict[str, Any]) -> dict[str, Any]:
    """The fields of a pickled `Outcome`, as they are now."""
    if "past" not in outcome:
        return outcome
    models = {id: _model(vars(old)) for id, old in outcome["models"].items()}
    checkpoint = replace(outcome["past"], front=tuple(models[old.id] for old in outcome["past"].front))
    kept = {name: value for name, value in outcome.items() if name not in ("past", "typical")}
    picks = outcome["picks"] | {
        "accurate": accurate_by_scores(checkpoint.front, outcome["picks"]["recommended"])
    }
    return kept | {"checkpoint": checkpoint, "models": models, "picks": picks, "verdicts": {}}


def _model(old: dict[str, Any]) -> Model:
    scores = Scores(*(old[name] for name in names_in(Scores)))
    return Model(
        old["id"], tree.with_constants(old["tree"], by_its_digits), scores, old["origin"], old["progress"]
    )
