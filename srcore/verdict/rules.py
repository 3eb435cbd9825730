"""What to say of a model and the user's rules."""

from collections.abc import Sequence

import numpy as np

from srcore.diagnostics.rules import Proof, Standing
from srcore.expressions.tree import Tree, columns_used
from srcore.problem.dataset import Dataset
from srcore.tables.phrases import listed
from srcore.verdict.wording import place


def obedience(found: Sequence[Standing]) -> str | None:
    if not found:
        return None
    proven = sum(each.proof == Proof.PROVEN for each in found)
    how = f"{proven} {Proof.PROVEN}, {len(found) - proven} only {Proof.CHECKED}"
    how = {0: f"{Proof.CHECKED}, not proven", len(found): Proof.PROVEN.value}.get(proven, how)
    return f"It obeys your {'rule' if len(found) == 1 else f'{len(found)} rules'}: {how}."


def objection(found: Sequence[Standing], tree: Tree, dataset: Dataset) -> str | None:
    broken = next((each.breach for each in found if each.breach), None)
    if not broken:
        return None
    columns = () if broken.rule.rule.far else dict.fromkeys([*broken.rule.columns, *columns_used(tree)])
    places = [
        f"{dataset.inputs[at]} = {place(broken.points[at, 0], np.ptp(dataset.x[at]))}" for at in columns
    ]
    return f"it breaks your rule '{broken.rule.rule.words}'" + f", as at {listed(places, 5)}" * bool(places)
