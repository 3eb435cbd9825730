"""Which inputs the models use, at what complexity, and with which others. Every run has one vote."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from srcore.expressions.tree import columns_used
from srcore.library.models import Library, Pooled, runs_of, votes

_COMMON = 0.25
_MOST_BANDS = 20


@dataclass(frozen=True, eq=False)
class Usage:
    """Arrays run over the inputs from the most used to the least."""

    names: tuple[str, ...]
    shares: np.ndarray
    runs: np.ndarray
    """How many runs have a model with it."""
    bands: tuple[tuple[int, int], ...]
    """The least and most complexity of each column of `presence`."""
    presence: np.ndarray
    """Inputs by bands: the share among the models of that band, or NaN where it has none."""
    uses: np.ndarray
    """Inputs by models."""
    votes: np.ndarray

    def together(self, most: int) -> np.ndarray:
        """For each two of the most used inputs, the share of models that have both."""
        uses = self.uses[: min(most, np.count_nonzero(self.shares))]
        return (uses * self.votes) @ uses.T

    def sets(self, most: int) -> list[tuple[tuple[str, ...], float]]:
        """The commonest sets of inputs, each with the share of models that use just those."""
        shares = Counter[tuple[str, ...]]()
        for used, vote in zip(self.uses.T, self.votes, strict=True):
            if used.any():
                shares[tuple(self.names[place] for place in np.flatnonzero(used))] += vote
        return [(names, float(share)) for names, share in shares.most_common(most)]


def usage(models: Sequence[Pooled], inputs: Sequence[str]) -> Usage:
    uses = np.zeros((len(inputs), len(models)), bool)
    for position, model in enumerate(models):
        uses[columns_used(model.tree), position] = True
    weights = votes(models)
    shares = (uses @ weights).round(12)
    order = np.argsort(-shares, kind="stable")
    uses = uses[order]
    runs = np.array([len(runs_of([models[at] for at in np.flatnonzero(row).tolist()])) for row in uses])
    complexities = np.array([model.complexity for model in models], int)
    bands = _bands(complexities)
    presence = np.full((len(inputs), len(bands)), np.nan)
    for column, (least, most) in enumerate(bands):
        if (inside := np.flatnonzero((complexities >= least) & (complexities <= most))).size:
            presence[:, column] = uses[:, inside] @ votes([models[at] for at in inside.tolist()])
    return Usage(tuple(inputs[at] for at in order), shares[order], runs, bands, presence, uses, weights)


def suggested(library: Library, used: Usage) -> list[str]:
    """For the next search: the common inputs that some run's recommended model has too."""
    picks = [run.recommended.tree for run in library.runs if run.recommended]
    trusted = {library.dataset.inputs[column] for tree in picks for column in columns_used(tree)}
    common = [name for name, share in zip(used.names, used.shares, strict=True) if share >= _COMMON]
    return [name for name in common if name in trusted] or list(used.names[:1])


def _bands(complexities: np.ndarray) -> tuple[tuple[int, int], ...]:
    if not complexities.size:
        return ()
    least, most = int(complexities.min()), int(complexities.max())
    width = math.ceil((most - least + 1) / _MOST_BANDS)
    return tuple((first, min(first + width - 1, most)) for first in range(least, most + 1, width))
