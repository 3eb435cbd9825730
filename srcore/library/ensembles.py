"""Making an ensemble of a library's models, and saving and reopening it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from srcore.diagnostics.digits import digits_needed
from srcore.diagnostics.ensembles import choose_members
from srcore.diagnostics.factors import Factor, factors_of, factors_used
from srcore.expressions.origins import Origin
from srcore.expressions.outputs import median, members_of
from srcore.expressions.printing import short_text
from srcore.expressions.tree import size
from srcore.library.models import Library, Pooled
from srcore.problem.dataset import Dataset
from srcore.problem.rows import predictions
from srcore.problem.scoring import Scorer
from srcore.store import damage, ensembles, saved_ensembles
from srcore.store.catalog import open_run
from srcore.store.ensembles import Ensemble, Source
from srcore.store.run import Run
from srcore.store.saved_ensembles import SavedEnsemble
from srcore.workbench.exporting import training_ranges

_LONGEST_SHOWN = 150


@dataclass(frozen=True)
class Gathering:
    members: list[Pooled]
    """The best first."""
    ensemble: Ensemble
    """It has no id until it is saved."""
    factors: list[Factor]
    """Those that a member uses."""
    doubt: str


def gather(library: Library, models: Sequence[Pooled], count: int) -> Gathering:
    factors = factors_of(library.dataset, library.encoding.features)
    positions, doubt = choose_members(models, library.dataset, library.settings.objective, factors, count)
    members = [models[each] for each in positions]
    ensemble = _ensemble_of(library, members)
    return Gathering(members, ensemble, factors_used(ensemble.tree, factors), doubt)


def _ensemble_of(library: Library, members: Sequence[Pooled]) -> Ensemble:
    data, tree = library.dataset, median([member.tree for member in members])
    # A median has errors of its own, but no complexity besides its members'.
    scores = Scorer(data, library.settings).scores(members[0].tree, predictions(tree, data))
    return Ensemble(
        "",
        tree,
        replace(scores, size=size(tree), complexity=sum(member.complexity for member in members)),
        Origin.TYPED,
        0.0,
        tuple(Source(member.run, member.id_in_run) for member in members),
        library.settings.objective.name,
        data.inputs,
        library.encoding,
        training_ranges(tree, data),
    )


def member_text(library: Library, member: Pooled) -> str:
    """With as many digits as its fit needs."""
    if member.size > _LONGEST_SHOWN:
        return f"A formula of {member.size:,} nodes"
    digits = digits_needed(member.tree, library.dataset, library.settings)
    return short_text(member.tree, library.symbols.names, digits)


def save(library: Library, found: Gathering, name: str = "") -> tuple[SavedEnsemble, Ensemble]:
    """Returns it as saved, and the copy that the library's first run keeps."""
    run, ensemble, doubts = open_run(library.base), found.ensemble, (found.doubt,) if found.doubt else ()
    about = replace(run.about, source=library.source, settings=library.settings, notes=doubts)
    kept = saved_ensembles.save(ensemble, about, library.dataset, name)
    with damage.reported(run.folder):
        run.upgrade()
        return kept, ensembles.add(run.user, ensemble)


def reopened(kept: SavedEnsemble) -> tuple[Library, Gathering]:
    """A library of its members alone. Without its rows, only their formulas and ranges mean anything."""
    ensemble, settings = kept.model, kept.about.settings
    data = kept.dataset or _spanning(ensemble, kept.about.target)
    scorer = Scorer(data, settings)
    members = [
        Pooled(f"{run}/{id}", tree, scorer.scores(tree), Origin.TYPED, 0.0, run, id, (run,))
        for (run, id), tree in zip(ensemble.sources, members_of(ensemble.tree), strict=True)
    ]
    terms = kept.id, data, data.held_out, ensemble.encoding, settings, kept.about.source
    library = Library(*terms, written_out={}, notes=(), runs=(), models=tuple(members))
    factors = factors_used(ensemble.tree, factors_of(data, ensemble.encoding.features))
    return library, Gathering(members, ensemble, factors, " ".join(kept.about.notes))


def _spanning(ensemble: Ensemble, target: str) -> Dataset:
    """Three settings, at the ends and the middle of the training ranges."""
    x = np.zeros((len(ensemble.inputs), 3))
    for position, ends in ensemble.ranges.items():
        x[position] = np.linspace(*ends, 3)
    return Dataset(ensemble.inputs, target, x, np.ones(3), np.ones(3), np.zeros(3, bool), np.arange(3))


def saved(run: Run) -> list[Ensemble]:
    """The copies that a run keeps."""
    with damage.reported(run.folder):
        return ensembles.listed(run.user)
