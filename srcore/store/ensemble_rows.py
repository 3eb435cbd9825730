"""The rows of an ensemble that only a run holds. Its copy there has none, but its runs may."""

from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from srcore.errors import UserError
from srcore.expressions.tree import columns_used
from srcore.problem.dataset import Dataset
from srcore.problem.rows import subset
from srcore.store import damage, ids
from srcore.store.ensembles import Ensemble
from srcore.store.home import home
from srcore.store.run import Run
from srcore.tables.encoding import Encoding
from srcore.tables.features import key_of


def recovered_rows(ensemble: Ensemble, holder: Run) -> Dataset | None:
    """The rows that its remaining runs share. None if they lack an input that it uses."""
    try:
        base = holder.dataset
    except UserError:
        return None
    positions = {key_of(feature): position for position, feature in enumerate(ensemble.encoding.features)}
    x, held_out = np.zeros((len(ensemble.inputs), len(base.y))), base.held_out.copy()
    shared, missing = np.ones(len(base.y), bool), set(positions.values())
    for id in dict.fromkeys([holder.id, *(source.run for source in ensemble.sources)]):
        folder = home() / "runs" / ids.place_of(id)
        with suppress(UserError), damage.reported(folder), closing(Run(folder)) as run:
            data, features = run.dataset, Encoding.from_json(run.first.source.encoding).features
            _, here, there = np.intersect1d(base.row_numbers, data.row_numbers, return_indices=True)
            if not here.size or not np.allclose(base.y[here], data.y[there], rtol=1e-12, atol=0):
                continue  # another run has its id now
            shared &= np.isin(base.row_numbers, data.row_numbers)
            held_out[here] &= data.held_out[there]
            for feature, values in zip(features, data.x, strict=True):
                if (position := positions.get(key_of(feature))) in missing:
                    x[position, here] = values[there]
                    missing.remove(position)
    if missing.intersection(columns_used(ensemble.tree)) or held_out[shared].all():
        return None
    whole = replace(base, inputs=ensemble.inputs, x=x, held_out=held_out, notes=())
    return subset(whole, np.flatnonzero(shared))
